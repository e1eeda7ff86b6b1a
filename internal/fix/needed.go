package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// NeededIdentity returns the identity that would serve the broken consumers, and as far as possible the role's others.
func NeededIdentity(c *compare.Comparison, b compare.Breakage) identity.Requirement {
	needs := needsOfConsumers(c, b)
	// Auto Mode takes its own entry and no other, so what it needs is never mixed with what other machines do.
	if onAutoMode(needs[0]) {
		return needs[0]
	}
	others := slices.DeleteFunc(slices.Clone(needs), onAutoMode)
	if slices.ContainsFunc(others, isMachine) {
		needs = others
	}
	// Where nothing else shows what the nodes are, what their mapping tried to say decides.
	mappings := slices.Concat(c.After().AskAWSAuth().Value.MappingsOf(b.Lead().Role), b.Lead().Mappings)
	for _, m := range slices.Backward(mappings) {
		if m.ForNodes() {
			needs = append(needs, declaredBy(m, !slices.ContainsFunc(needs, isMachine)))
		}
	}
	var all identity.Requirement
	for _, need := range needs {
		all.Compute, all.Windows = cmp.Or(all.Compute, need.Compute), all.Windows || need.Windows
		if all.Naming == identity.NamingUnknown {
			all.Naming, all.Pattern = need.Naming, need.Pattern
		}
	}
	return all
}

// needsOfConsumers lists the broken consumers first. Of the role's others, those that its present username serves
// come next, so that they keep it.
func needsOfConsumers(c *compare.Comparison, b compare.Breakage) []identity.Requirement {
	var broken, served, others []identity.Requirement
	for _, p := range b.Pairs {
		broken = append(broken, p.After.Needs)
	}
	present := identity.NamingOf(b.Lead().Identity.Username)
	for _, consumer := range c.InventoryAfter().Using(b.Lead().Role) {
		if present != identity.NamingUnknown && consumer.Needs.Naming == present {
			served = append(served, consumer.Needs)
		} else {
			others = append(others, consumer.Needs)
		}
	}
	return slices.Concat(broken, served, others)
}

func onAutoMode(need identity.Requirement) bool { return need.Compute == identity.OnAutoMode }
func isMachine(need identity.Requirement) bool  { return need.Compute != identity.AnyNode }

// declaredBy returns what a node mapping says of its nodes. Its groups count only if it is alone in showing what they are.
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
