package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// wanted returns the identity that would serve the broken consumers, and as far as possible the role's others.
func (r *review) wanted(b *breakage) identity.Requirement {
	role := b.lead().Role
	var needs []identity.Requirement
	for _, p := range b.pairs {
		needs = append(needs, p.is.Needs)
	}
	// Of the role's others, those that its present username serves come first, so that they keep it.
	served, present := len(needs), identity.NamingOf(b.lead().Identity.Username)
	for _, c := range r.inventoryAfter().Using(role) {
		if present != identity.NamingUnknown && c.Needs.Naming == present {
			needs, served = slices.Insert(needs, served, c.Needs), served+1
		} else {
			needs = append(needs, c.Needs)
		}
	}
	// Auto Mode takes its own entry and no other, so what it needs is never mixed with what other machines do.
	onAutoMode := func(need identity.Requirement) bool { return need.Compute == identity.OnAutoMode }
	if onAutoMode(needs[0]) {
		return needs[0]
	}
	if others := slices.DeleteFunc(slices.Clone(needs), onAutoMode); slices.ContainsFunc(others, isMachine) {
		needs = others
	}
	// Where nothing else shows what the nodes are, what their mapping tried to say decides.
	for _, m := range slices.Backward(slices.Concat(r.after.AskAWSAuth().Value.MappingsOf(role), b.lead().Mappings)) {
		if m.ForNodes() {
			needs = append(needs, declaredBy(m, !slices.ContainsFunc(needs, isMachine)))
		}
	}
	var want identity.Requirement
	for _, need := range needs {
		want.Compute, want.Windows = cmp.Or(want.Compute, need.Compute), want.Windows || need.Windows
		if want.Naming == identity.NamingUnknown {
			want.Naming, want.Pattern = need.Naming, need.Pattern
		}
	}
	return want
}

func isMachine(need identity.Requirement) bool { return need.Compute != identity.AnyNode }

func declaredBy(m *identity.Mapping, alone bool) identity.Requirement {
	need := identity.Requirement{Naming: identity.NamingOf(m.Username), Windows: alone && slices.Contains(m.Groups, identity.GroupWindows)}
	switch {
	case slices.Contains(m.Groups, identity.GroupProxier) && alone:
		need.Compute, need.Naming = identity.OnFargate, identity.ByInstanceID
	case need.Naming == identity.ByPattern:
		need.Pattern = m.Username
	case need.Naming == identity.NamingUnknown && strings.HasPrefix(m.Username, identity.NodePrefix) && containsFold(m.Username, "session"):
		need.Naming = identity.ByInstanceID
	}
	return need
}
