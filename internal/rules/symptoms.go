package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// symptom is a sign of nodes in trouble: a certificate request, a claim or a node group's health issue.
type symptom struct {
	// consumer is what the nodes run as. It is nil if they cannot be traced.
	consumer *identity.Assessment
	// name names the object, and sign says what is seen of it.
	name, sign string
	// urgent is set if it needs a finding of its own where no other explains it. grave makes that an error.
	urgent, grave bool
	rule          string
	// follows has the faults that can cause it.
	follows identity.Faults
	// ended is set if EC2 has ended the instance of its own accord.
	ended bool
	// otherReason is set if EC2 gave a reason for that which does not point to a key.
	otherReason bool
	// node is the node that a request is for.
	node string
}

// findSymptoms lays each symptom to the breakage that explains it, and keeps the others for their own rules.
func (r *review) findSymptoms() {
	assessed := map[string]*identity.Assessment{}
	for _, p := range r.pairs {
		assessed[p.is.ID] = p.is
	}
	for _, s := range slices.Concat(r.requestSymptoms(), r.claimSymptoms(assessed), r.groupSymptoms(assessed)) {
		if b := r.explanation(s); b != nil {
			b.signs = append(b.signs, s.name+" "+s.sign)
		} else if s.urgent {
			r.symptoms = append(r.symptoms, s)
		}
	}
}

// explanation returns the breakage that a symptom follows from, or nil. Nodes that are seen only through
// their symptoms bring their own.
func (r *review) explanation(s symptom) *breakage {
	if s.consumer == nil || s.consumer.Faults&s.follows == 0 {
		return nil
	}
	find := func() *breakage {
		for _, b := range r.breakages {
			sameRole := b.Faults&identity.IdentityFaults != 0 && s.consumer.Faults&identity.IdentityFaults != 0 && b.lead().Role == s.consumer.Role
			if b.Faults&s.follows != 0 && (sameRole || slices.ContainsFunc(b.pairs, func(p pair) bool { return p.is == s.consumer })) {
				return b
			}
		}
		return nil
	}
	if find() == nil && s.urgent {
		p := pair{is: s.consumer}
		r.pairs = append(r.pairs, p)
		r.compare(p)
	}
	return find()
}

// assessInstance returns what an instance that may not be a Node yet runs as, or nil.
func (r *review) assessInstance(id, node string) *identity.Assessment {
	if instance := identity.InstanceFact.Ask(r.after.View, id); instance.State == identity.Known && instance.Value.Profile != "" {
		return r.after.Assess(r.after.InstanceConsumer(id, node, instance.Value))
	}
	return nil
}

// reportSymptoms makes one finding of the running rule's symptoms for each consumer.
func (r *review) reportSymptoms(word func(first symptom, signs string) Finding) {
	var order []string
	grouped := map[string][]symptom{}
	for _, s := range r.symptoms {
		if s.rule != r.running {
			continue
		}
		key := ""
		if s.consumer != nil {
			if key = s.consumer.ID; s.consumer.Kind == identity.KindNode {
				key = s.consumer.Role.String()
			}
		}
		if grouped[key] == nil {
			order = append(order, key)
		}
		grouped[key] = append(grouped[key], s)
	}
	for _, key := range order {
		all := grouped[key]
		if gravest := slices.IndexFunc(all, func(s symptom) bool { return s.grave }); gravest > 0 {
			all[0], all[gravest] = all[gravest], all[0]
		}
		var names []string
		for _, s := range all {
			names = append(names, s.name)
		}
		f := word(all[0], phrase.Sentences(all[0].name+" "+all[0].sign+".", others(names)))
		f.Severity, f.Location = Warning, identity.Source{Address: all[0].name}
		if all[0].grave {
			f.Severity = Error
		}
		if all[0].consumer != nil {
			f.Role = all[0].consumer.RoleName
		}
		f.Subject = key
		r.report(f)
	}
}

// seen words the symptoms that a breakage explains.
func (b *breakage) seen() string {
	switch len(b.signs) {
	case 0:
		return ""
	case 1:
		return "That is why " + b.signs[0] + "."
	}
	shown := b.signs[:min(len(b.signs), 3)]
	text := "That is why " + strings.Join(shown, "; and why ")
	if more := len(b.signs) - len(shown); more > 0 {
		text += fmt.Sprintf("; and so for %d more", more)
	}
	return text + "."
}

// identityVerdict says plainly whether identity can be ruled out, where no breakage explains a symptom.
func identityVerdict(a *identity.Assessment) string {
	switch {
	case a == nil || a.Role.IsZero():
		return "Whether identity is the cause is unknown: the nodes cannot be traced to a role."
	case a.Faults != 0:
		return "Identity is not the cause of this, though role " + a.RoleName + " has a finding of its own."
	case a.Undecided:
		return "Whether identity is the cause is unknown: role " + a.RoleName + " could not be checked."
	case a.Needs.Naming == identity.NamingUnknown:
		return fmt.Sprintf("Identity is not the cause, provided that the nodes' names suit %s: role %s has that username from %s.",
			a.Identity.Username, a.RoleName, origin(a.Identity))
	}
	return fmt.Sprintf("Identity is not the cause: role %s logs in as a node, through %s.", a.RoleName, origin(a.Identity))
}
