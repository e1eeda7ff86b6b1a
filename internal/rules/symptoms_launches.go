package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

const (
	// Linux nodes register within a minute or two of their launch, and Windows ones within several.
	slowLinuxJoin   = 3 * time.Minute
	slowWindowsJoin = 10 * time.Minute

	// The faults that keep an instance from launching, and those that keep one from registering.
	stopsLaunch = identity.BadRoleName | identity.NoRole | identity.BadProfileName | identity.NoProfile | identity.BadKey
	stopsJoin   = ^(identity.NoWindowsGroup | identity.NoProxierGroup | identity.WrongEntry | identity.DeadEntry)
)

func (r *review) claimSymptoms(assessed map[string]*identity.Assessment) []symptom {
	var symptoms []symptom
	for _, claim := range identity.NodeClaimsFact.Ask(r.after.View).Value {
		class := identity.NodeClass{Name: claim.Class, AutoMode: claim.AutoMode}
		s := symptom{consumer: assessed[class.Kind()+"/"+class.Name], name: claim.Kind + " " + claim.Name, rule: NodesNotJoining, follows: stopsJoin}
		age, patience := r.after.ReadAt.Sub(claim.Since), slowLinuxJoin
		if !claim.Launched {
			s.sign, s.urgent = "has not launched ("+strings.TrimSuffix(claim.LaunchError, ".")+")", age >= slowApproval
			if s.follows = stopsLaunch; claim.LaunchError != "" {
				symptoms = append(symptoms, s)
			}
			continue
		}
		s.sign = fmt.Sprintf("launched %s ago and has not registered", phrase.Duration(age))
		var instance identity.Instance
		if claim.Instance != "" {
			instance = identity.InstanceFact.Ask(r.after.View, claim.Instance).Value
			// The instance may run under another role than the class has now.
			if launched := r.assessInstance(claim.Instance, ""); launched != nil && !launched.Role.IsZero() && (s.consumer == nil || launched.Role != s.consumer.Role) {
				s.consumer = launched
			}
		}
		if s.consumer != nil && s.consumer.Needs.Windows {
			patience = slowWindowsJoin
		}
		if s.urgent = age >= patience; instance.Ended {
			s.sign += fmt.Sprintf(", and EC2 ended %s (%s)", claim.Instance, cmp.Or(instance.EndReason, "no reason given"))
			if !strings.Contains(instance.EndReason, "Spot") && !strings.Contains(instance.EndReason, "UserInitiated") {
				s.ended, s.urgent, s.grave, s.follows = true, true, true, identity.BadKey
				s.otherReason = instance.EndReason != "" && !aboutKey.MatchString(instance.EndReason)
			}
		}
		symptoms = append(symptoms, s)
	}
	return symptoms
}

// EC2 often gives only an internal error for a key that it may not use.
var aboutKey = regexp.MustCompile(`KMS|InternalError`)

var aboutJoining = regexp.MustCompile(`NodeCreationFailure|AccessDenied|ClusterUnreachable|Iam`)

func (r *review) groupSymptoms(assessed map[string]*identity.Assessment) []symptom {
	var symptoms []symptom
	groups, _ := r.after.AskGroups()
	for _, group := range groups {
		if len(group.Issues) > 0 && !group.Deleting {
			follows := stopsLaunch
			if aboutJoining.MatchString(strings.Join(group.Issues, " ")) {
				follows = stopsJoin
			}
			symptoms = append(symptoms, symptom{
				consumer: assessed[string(identity.KindNodeGroup)+"/"+group.Name], name: "node group " + group.Name, rule: nodeGroupHealthID, urgent: true, follows: follows,
				sign: "reports " + strings.TrimSuffix(strings.Join(group.Issues, "; "), "."),
			})
		}
	}
	return symptoms
}
