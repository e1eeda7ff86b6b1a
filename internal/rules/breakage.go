package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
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

// subject is what breakages of one rule must share to be one finding.
func (b *breakage) subject() string {
	switch a := b.lead(); {
	case b.Cause == identity.VolumeKey:
		return b.Key
	case b.Cause == identity.MappingARN:
		return b.Line.ARN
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
		b.Doubts.Add(listing...)
	}
	if p.is.Leaving {
		b.rule, b.severity = leavingNodesID, Warning
	} else if whole := r.wipedBy(b); whole != "" {
		b.rule = whole
	}
	for _, other := range r.breakages {
		if other.rule != b.rule || other.Cause != b.Cause || other.subject() != b.subject() || other.window != b.window {
			continue
		}
		// The gravest consumer sets the weight of the finding.
		if b.severity == Error && (other.severity != Error || b.excuse.Kind == "") {
			other.severity, other.excuse = b.severity, b.excuse
		}
		other.Faults, other.breaks = other.Faults|b.Faults, other.breaks || b.breaks
		other.pairs = append(other.pairs, p)
		other.Doubts.Add(b.Doubts...)
		return
	}
	r.breakages = append(r.breakages, b)
}

// blame finds the part of the change that a breakage is laid to.
func (r *review) blame(b *breakage) {
	p := b.pairs[0]
	a, entry := p.is, r.entryChange(p.is.Role)
	group, unmapped := r.after.Unmapped[a.Role]
	switch {
	case r.audit:
		b.location = a.Where()
	case p.written, a.Kind != identity.KindMapping && p.altered() && !a.Source.IsZero():
		b.location, b.window = a.Source, p.window
	case b.Faults&identity.IdentityFaults == 0 && b.Cause != identity.EntryStale:
		b.location = r.iamSource(a)
	case entry != nil:
		b.location = entry.Entry.Source
	case b.Cause == identity.EntryStale && !r.iamSource(a).IsZero():
		b.location = r.iamSource(a)
	case r.change.Mode != nil && (a.Identity.Mode == identity.ModeAPI || a.Identity.Entry != nil) && r.after.Everyone && !p.altered():
		b.location = r.change.Mode.Source
	case unmapped:
		b.location = group
	case a.Identity.Entry != nil && !a.Identity.Entry.Source.IsZero():
		b.location = a.Identity.Entry.Source
	case b.Faults == identity.NoAutoModePolicy && len(r.change.Policies) > 0:
		at := slices.IndexFunc(r.change.Policies, func(c identity.PolicyChange) bool { return c.Principal == a.Role })
		b.location = r.change.Policies[max(at, 0)].Source
	case r.editsAWSAuth():
		b.location, b.window, b.byAWSAuth = r.awsAuthSource(), r.awsAuthWindow(), true
		if line := cmp.Or(a.Identity.Mapping, b.Line); line != nil {
			b.location = line.Source()
		}
	}
	if b.location.IsZero() {
		b.location = a.Where()
	}
}

// iamSource returns where the change writes the consumer's profile or role.
func (r *review) iamSource(a *identity.Assessment) identity.Source {
	return cmp.Or(r.after.Profiles[strings.ToLower(a.Profile)].Value.Source, r.after.AskRole(a.Role).Value.Source)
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
	case auth.Value.Section(identity.MapRoles).Unreadable != "":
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
			Message: sentences(headline(consumers)+": "+rule.cause(r, b)+".", r.consequence(b), others(consumers), untraced(b), b.seen(), r.asOf(b.Doubts)),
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
	var doubts identity.Doubts
	var whole breakage
	for _, b := range r.ofRule() {
		lost = append(lost, fmt.Sprintf("%s (%s)", b.lead().RoleName, list(b.consumers())))
		doubts.Add(b.Doubts...)
		whole.signs = append(whole.signs, b.signs...)
	}
	if len(lost) == 0 {
		return ""
	}
	return sentences("Nodes "+r.tense("would be", "are")+" refused as Unauthorized, running ones too, under these roles: "+
		strings.Join(lost, "; ")+".", whole.seen(), r.asOf(doubts))
}

// consequence says what becomes of the nodes.
func (r *review) consequence(b *breakage) string {
	a := b.lead()
	switch {
	case b.Faults == 0:
		return "EKS may fall back on the role's line in aws-auth, which is right, but AWS does not promise that."
	case b.Cause == identity.VolumeKey:
		return "EC2 " + r.tense("would end", "ends") + " each new instance before it boots."
	case b.Faults&identity.NoRole != 0 && (a.Class == nil || b.breaks && !b.pairs[0].altered()):
		return "No node can launch or log in with it."
	case a.Faults&identity.NoRole != 0 && b.Cause != identity.RoleNotFound:
		return "The role does not exist, so it has no nodes now, and would have none if it were created."
	case b.Faults&identity.IdentityFaults == 0:
		return "No node " + r.tense("would", "can") + " launch."
	case a.Identity.Via == identity.ViaAccount:
		return "mapAccounts lets its nodes log in, but with no groups, so they " + r.tense("would be", "are") + " refused as Forbidden."
	case b.Faults&identity.NoLogin != 0:
		return "Its nodes " + r.tense("would be", "are") + " refused as Unauthorized: new ones cannot join, and running ones turn NotReady."
	case b.Faults&identity.WrongUsername != 0:
		return fmt.Sprintf("Its nodes %s in as %s, not as %s, so %s.", r.tense("would log", "log"), example(a.Identity.Username),
			example(r.wanted(b).Username()), r.wrongNameEffect(a.Identity))
	case b.Faults&identity.NoNodesGroup != 0:
		return "Kubernetes " + r.tense("would", "does") + " not treat its kubelets as nodes, so they cannot register or get serving certificates."
	case b.Faults&identity.NoWindowsGroup != 0:
		return "Without " + identity.GroupWindows + ", kube-proxy on Windows " + r.tense("would be", "is") + " refused, so DNS and Services fail on its nodes."
	case b.Faults&identity.NoProxierGroup != 0:
		return "Without " + identity.GroupProxier + ", Fargate " + r.tense("would", "does") + " not start its pods."
	}
	return "EKS Auto Mode " + r.tense("would", "does") + " not let its nodes join."
}

func (r *review) wrongNameEffect(id identity.Identity) string {
	if strings.HasPrefix(id.Username, identity.NodePrefix) && id.In(identity.GroupNodes) {
		return "Kubernetes " + r.tense("would refuse", "refuses") + " them their own Node objects"
	}
	return "their serving certificates " + r.tense("would never be", "are never") + " approved, and kubectl logs and exec fail"
}
