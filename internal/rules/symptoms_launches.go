package rules

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const (
	// Linux nodes register within a minute or two of their launch, and Windows ones within several.
	slowLinuxJoin   = 3 * time.Minute
	slowWindowsJoin = 10 * time.Minute
)

func (r *review) claimSymptoms(assessed map[string]*identity.Assessment) []symptom {
	var symptoms []symptom
	for _, claim := range r.after.AskClaims().Value {
		class := identity.NodeClass{Name: claim.Class, AutoMode: claim.AutoMode}
		s := symptom{consumer: assessed[class.Kind()+"/"+class.Name], name: claim.Kind + " " + claim.Name, rule: nodesNotJoiningID}
		age, patience := r.after.ReadAt.Sub(claim.Since), slowLinuxJoin
		if !claim.Launched {
			s.sign, s.urgent = "has not launched ("+strings.TrimSuffix(claim.LaunchError, ".")+")", age >= slowApproval
			if claim.LaunchError != "" {
				symptoms = append(symptoms, s)
			}
			continue
		}
		s.sign = fmt.Sprintf("launched %s ago and has not registered", roughly(age))
		var instance identity.Instance
		if claim.Instance != "" {
			instance = r.after.AskInstance(claim.Instance).Value
			// The instance may run under another role than the class has now.
			if launched := r.assessInstance(claim.Instance, ""); launched != nil && !launched.Role.IsZero() && (s.consumer == nil || launched.Role != s.consumer.Role) {
				s.consumer = launched
			}
		}
		if s.consumer != nil && s.consumer.Needs.Windows {
			patience = slowWindowsJoin
		}
		if s.urgent = age >= patience || instance.Ended; instance.Ended {
			s.sign += fmt.Sprintf(", and EC2 ended %s (%s)", claim.Instance, cmp.Or(instance.EndReason, "no reason given"))
			s.grave = !strings.Contains(instance.EndReason, "Spot") && !strings.Contains(instance.EndReason, "UserInitiated")
		}
		symptoms = append(symptoms, s)
	}
	return symptoms
}

func (r *review) groupSymptoms(assessed map[string]*identity.Assessment) []symptom {
	var symptoms []symptom
	groups, _ := r.after.AskGroups()
	for _, group := range groups {
		if len(group.Issues) > 0 && !group.Deleting {
			symptoms = append(symptoms, symptom{
				consumer: assessed[string(identity.KindNodeGroup)+"/"+group.Name], name: "node group " + group.Name, rule: nodeGroupHealthID, urgent: true,
				sign: "reports " + strings.TrimSuffix(strings.Join(group.Issues, "; "), "."),
			})
		}
	}
	return symptoms
}

// keySuspect names the customer-managed keys that a consumer's volumes are encrypted with, and says what their
// launcher needs. Whether it has that cannot be read in general, so a key is only ever a suspect.
func (r *review) keySuspect(a *identity.Assessment) (evidence, fix string) {
	var names []string
	if a != nil && a.Class != nil {
		names = a.Class.Keys
	}
	whose := "the class's volume key"
	if len(names) == 0 {
		defaultKey := r.after.AskDefaultKey()
		if defaultKey.Failure != nil {
			return "The account's default EBS key is unknown: " + defaultKey.Failure.Reason + ".", ""
		}
		names, whose = []string{cmp.Or(defaultKey.Value, "alias/aws/ebs")}, "the account's default EBS key"
	}
	var suspects []string
	for _, name := range names {
		switch key := r.after.AskKey(name); {
		case key.Failure != nil:
			evidence = sentences(evidence, fmt.Sprintf("Nothing is known of %s %s: %s.", whose, name, key.Failure.Reason))
		case key.State == identity.Absent:
			evidence = sentences(evidence, fmt.Sprintf("A suspect is %s %s, which does not exist.", whose, name))
		case key.Value.CustomerManaged:
			suspects = append(suspects, key.Value.ARN)
			evidence = sentences(evidence, fmt.Sprintf("A suspect is %s %s (%s): it is customer-managed, and EC2 ends an instance at once if its launcher may not use it.",
				whose, key.Value.ARN, key.Value.State))
		}
	}
	if len(suspects) == 0 {
		return evidence, ""
	}
	statement := `{"Effect": "Allow", "Action": ["kms:CreateGrant", "kms:Decrypt", "kms:DescribeKey", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncrypt*"], "Resource": ` + yamlList(suspects) + "}"
	switch {
	case a != nil && a.Kind == identity.KindNodeGroup:
		return evidence, "See that the key's policy lets the service-linked role AWSServiceRoleForAutoScaling use it and create grants."
	case a != nil && a.Needs.Compute == identity.OnAutoMode:
		return evidence, "See that the cluster's IAM role (not the node role) has this statement, and that the key's policy lets IAM grant it: " + statement
	}
	return evidence, "See that Karpenter's controller role (not the node role) has this statement, and that the key's policy lets IAM grant it: " + statement
}
