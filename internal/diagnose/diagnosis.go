// Package diagnose leads from the signs of nodes in trouble to their causes, and shows how each role gets its identity.
// It serves the audit, and is pure.
package diagnose

import (
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Kind is a kind of symptom.
type Kind int

// The kinds of symptom.
const (
	// CSRFromOtherIdentity is a serving request that came from someone other than the node that it names.
	CSRFromOtherIdentity Kind = iota
	// CSRWaiting is one from the right node that has not been issued.
	CSRWaiting
	// WrongNodeName is a node whose name is not its instance's private DNS name.
	WrongNodeName
	// ClaimNotJoining is a NodeClaim that does not launch or does not register.
	ClaimNotJoining
	// GroupUnhealthy is a managed node group that reports health issues.
	GroupUnhealthy
)

// Symptom is a sign of nodes in trouble.
type Symptom struct {
	Kind Kind
	// Consumer is what the nodes run as. It is nil if they cannot be traced.
	Consumer *identity.Assessment
	// Object names what shows the symptom, and Sign says what is seen of it.
	Object, Sign string
	// Grave is set if the nodes will not recover by themselves.
	Grave bool
	// Node is the node that a CSR is for.
	Node   string
	Launch Launch

	// urgent is set if it needs a finding of its own where no breakage explains it.
	urgent bool
	// causes has the faults that it can follow from.
	causes identity.Faults
}

// Launch is what became of the instances of a claim or a group.
type Launch int

// The ways that a launch can go.
const (
	NothingKnown Launch = iota
	NotLaunched
	// FailedToLaunchOrJoin is all that a node group's health tells.
	FailedToLaunchOrJoin
	// EndedByEC2 is an instance that EC2 ended of its own accord, for no reason or for one that may be a key.
	EndedByEC2
	// EndedForOtherReason is one that it ended for a reason that does not point to a key.
	EndedForOtherReason
)

// Diagnosis lays symptoms to breakages. The zero value has no symptoms.
type Diagnosis struct {
	explained   map[compare.BreakageKey][]Symptom
	unexplained []Symptom
}

// Diagnose finds the symptoms of an audited cluster. Nodes that are seen only through their symptoms may have faults
// too, so it returns a comparison that includes those.
func Diagnose(c *compare.Comparison) (*compare.Comparison, Diagnosis) {
	consumers := map[string]*identity.Assessment{}
	for p := range c.Pairs() {
		consumers[p.After.ID] = p.After
	}
	d := Diagnosis{explained: map[compare.BreakageKey][]Symptom{}}
	for _, s := range slices.Concat(csrSymptoms(c), claimSymptoms(c.After(), consumers), groupSymptoms(c.After(), consumers)) {
		cause, found := causeOf(c, s)
		if !found && s.urgent && s.hasFaultThatFits() {
			c = c.Including(s.Consumer)
			cause, found = causeOf(c, s)
		}
		switch {
		case found:
			d.explained[cause] = append(d.explained[cause], s)
		case s.urgent:
			d.unexplained = append(d.unexplained, s)
		}
	}
	d.unexplained = append(d.unexplained, nodeNameSymptoms(c)...)
	return c, d
}

func (s Symptom) hasFaultThatFits() bool { return s.Consumer != nil && s.Consumer.Faults&s.causes != 0 }

// causeOf returns the breakage that a symptom follows from.
func causeOf(c *compare.Comparison, s Symptom) (cause compare.BreakageKey, found bool) {
	if !s.hasFaultThatFits() {
		return cause, false
	}
	isTheConsumer := func(p compare.Pair) bool { return p.After == s.Consumer }
	for b := range c.Breakages() {
		bothOfIdentity := b.Faults&identity.IdentityFaults != 0 && s.Consumer.Faults&identity.IdentityFaults != 0
		sameRole := bothOfIdentity && b.Lead().Role == s.Consumer.Role
		if b.Faults&s.causes != 0 && (sameRole || slices.ContainsFunc(b.Pairs, isTheConsumer)) {
			return b.ID(), true
		}
	}
	return cause, false
}

// ExplainedBy returns the symptoms that follow from a breakage.
func (d Diagnosis) ExplainedBy(b compare.Breakage) []Symptom { return slices.Clip(d.explained[b.ID()]) }

// Outbreak is the symptoms of one kind that one consumer has, and that no breakage explains.
type Outbreak struct {
	// Subject tells the consumer from others. It is empty for nodes that cannot be traced.
	Subject string
	// Symptoms has a grave one first, if there is one.
	Symptoms []Symptom
}

// Role returns the name of the consumer's role, or "".
func (o *Outbreak) Role() string {
	if consumer := o.Symptoms[0].Consumer; consumer != nil {
		return consumer.RoleName
	}
	return ""
}

// Unexplained returns the outbreaks of one kind of symptom.
func (d Diagnosis) Unexplained(kind Kind) []Outbreak {
	var outbreaks []Outbreak
	at := map[string]int{}
	for _, s := range d.unexplained {
		if s.Kind != kind {
			continue
		}
		subject := s.subject()
		if _, seen := at[subject]; !seen {
			at[subject] = len(outbreaks)
			outbreaks = append(outbreaks, Outbreak{Subject: subject})
		}
		outbreaks[at[subject]].add(s)
	}
	return outbreaks
}

func (o *Outbreak) add(s Symptom) {
	o.Symptoms = append(o.Symptoms, s)
	if s.Grave && !o.Symptoms[0].Grave {
		last := len(o.Symptoms) - 1
		o.Symptoms[0], o.Symptoms[last] = o.Symptoms[last], o.Symptoms[0]
	}
}

// subject goes by the role for single nodes, which come and go.
func (s Symptom) subject() string {
	switch {
	case s.Consumer == nil:
		return ""
	case s.Consumer.Kind == identity.KindNode:
		return s.Consumer.Role.String()
	}
	return s.Consumer.ID
}

// assessInstance returns what an instance that may not be a Node yet runs as, or nil.
func assessInstance(v identity.View, id, node string) *identity.Assessment {
	instance := identity.InstanceFact.Ask(v, id)
	if instance.State != identity.Known || instance.Value.Profile == "" {
		return nil
	}
	return v.Assess(v.InstanceConsumer(id, node, instance.Value))
}

func isTraced(consumer *identity.Assessment) bool { return consumer != nil && !consumer.Role.IsZero() }
