package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// breakage is one cause and all the consumers that it keeps from working. It becomes one finding.
type breakage struct {
	identity.Problem
	rule     string
	severity Severity
	excuse   Excuse
	// breaks is set if the change makes things worse for a consumer that remains.
	breaks bool
	pairs  []pair

	location identity.Source
	window   Excuse
	// byAWSAuth is set if the edit of aws-auth is to blame.
	byAWSAuth bool
	// signs are the symptoms that it explains.
	signs []string
}

// lead returns the consumer that the message speaks of.
func (b *breakage) lead() *identity.Assessment { return b.pairs[0].is }

// sameCause is what breakages must share to be one finding.
type sameCause struct {
	rule, subject string
	cause         identity.Cause
	window        Excuse
}

// subject is the role, or else whatever the cause lies in.
func (b *breakage) subject() string {
	switch a := b.lead(); {
	case b.Cause == identity.VolumeKey:
		return b.Key
	case b.Cause == identity.MappingARN:
		return b.Mapping.ARN
	case b.Cause == identity.RoleInvalid:
		return a.Class.Role
	case a.Role.IsZero():
		return a.Profile
	default:
		return a.Role.String()
	}
}

func (r *review) addBreakage(b *breakage) {
	p := b.pairs[0]
	r.blame(b)
	r.broken[p.is.Role] = true
	if p.is.Kind == identity.KindNodeGroup || p.is.Kind == identity.KindFargateProfile {
		_, listing := r.before.AskGroups()
		b.FailedReads.Add(listing...)
	}
	if p.is.Leaving {
		b.rule, b.severity = leavingNodesID, Warning
	} else if whole := r.wipedBy(b); whole != "" {
		b.rule = whole
	}
	key := sameCause{b.rule, b.subject(), b.Cause, b.window}
	other := r.byCause[key]
	if other == nil {
		r.breakages, r.byCause[key] = append(r.breakages, b), b
		return
	}
	// The gravest consumer sets the weight of the finding, and one that breaks leads those that are only at risk.
	if other.Faults == 0 && b.Faults != 0 {
		other.pairs, other.location = slices.Insert(other.pairs, 0, p), b.location
	} else {
		other.pairs = append(other.pairs, p)
	}
	if b.severity == Error && (other.severity != Error || b.excuse.Kind == "") {
		other.severity, other.excuse = b.severity, b.excuse
	}
	other.Faults, other.breaks = other.Faults|b.Faults, other.breaks || b.breaks
	other.FailedReads.Add(b.FailedReads...)
}

// wipedBy returns the rule that speaks for a role which is lost along with the whole of mapRoles, or "".
func (r *review) wipedBy(b *breakage) string {
	if b.Cause != identity.RoleNotMapped || !r.audit && (!b.breaks || !b.byAWSAuth) {
		return ""
	}
	switch auth := r.after.AskAWSAuth(); {
	case auth.State == identity.Absent && !r.audit:
		return awsAuthDeletedID
	case b.lead().Identity.Mode == identity.ModeAPI:
	case auth.Value.Section(identity.MapRoles).Unreadable != nil:
		return awsAuthUnreadableID
	case len(auth.Value.Section(identity.MapRoles).Mappings) == 0 && auth.Value.Misspelled(identity.MapRoles) != nil:
		return awsAuthKeyID
	}
	return ""
}

// ofRule returns the breakages that the running rule speaks for.
func (r *review) ofRule() []*breakage {
	return slices.DeleteFunc(slices.Clone(r.breakages), func(b *breakage) bool { return b.rule != r.running })
}

// causeOf says what is wrong, in the words of the rule for that cause.
func (r *review) causeOf(b *breakage) string {
	at := slices.IndexFunc(r.rules, func(rule rule) bool { return rule.id == string(b.Cause) })
	return r.rules[at].cause(r, b)
}

func (r *review) reportBreakages(rule rule) {
	for _, b := range r.ofRule() {
		consumers := b.consumers()
		r.report(Finding{
			Severity: b.severity, Excuse: b.excuse, window: b.window, Role: b.lead().RoleName, Location: b.location, Subject: b.subject(),
			Message: phrase.Sentences(headline(consumers)+": "+rule.cause(r, b)+".", r.consequence(b), others(consumers), untraced(b), b.seen(), r.asOf(b.FailedReads)),
			Fix:     rule.fix(r, b),
		})
	}
}

func untraced(b *breakage) string {
	if b.lead().Kind != identity.KindHybridNode {
		return ""
	}
	return "Hybrid nodes cannot be traced to a role; this one suits them, and nothing else is seen to use it."
}

// consumers names the consumers. A mapping is named only if nothing is seen to use it.
func (b *breakage) consumers() []string {
	var named, mappings []string
	for _, p := range b.pairs {
		if p.is.Kind == identity.KindMapping {
			mappings = append(mappings, p.is.String())
		} else {
			named = append(named, p.is.String())
		}
	}
	if len(named) == 0 {
		return mappings
	}
	return named
}

// losses lists the roles that the running rule speaks for, each with its consumers.
func (r *review) losses() string {
	var lost []string
	var failedReads identity.FailedReads
	var whole breakage
	for _, b := range r.ofRule() {
		lost = append(lost, fmt.Sprintf("%s (%s)", b.lead().RoleName, phrase.List(b.consumers())))
		failedReads.Add(b.FailedReads...)
		whole.signs = append(whole.signs, b.signs...)
	}
	if len(lost) == 0 {
		return ""
	}
	return phrase.Sentences("Nodes "+r.tense("would be", "are")+" refused as Unauthorized, running ones too, under these roles: "+
		strings.Join(lost, "; ")+".", whole.seen(), r.asOf(failedReads))
}
