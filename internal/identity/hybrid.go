package identity

import "slices"

// Hybrid returns the hybrid Nodes as a consumer with no role, or nil if there are none.
func (inv *Inventory) Hybrid() *Consumer {
	if len(inv.hybrid) == 0 {
		return nil
	}
	return &Consumer{
		Kind: KindHybridNode, Name: inv.hybrid[0].Name, Nodes: inv.hybrid, Needs: Requirement{Compute: OnHybrid, Naming: ByInstanceID},
		Leaving: !slices.ContainsFunc(inv.hybrid, func(n *Node) bool { return !n.Leaving }),
	}
}

// HybridConsumer returns the hybrid Nodes as a consumer of the role, if they count against it, else nil.
// They cannot be traced, so they count against a session mapping or hybrid entry that nothing else explains.
func (v View) HybridConsumer(inv *Inventory, role Principal) *Consumer {
	if len(inv.byRole[role]) > 0 || slices.ContainsFunc(inv.FailedReads, func(d FailedRead) bool { return d.LastRead.IsZero() }) {
		return nil
	}
	return v.PossibleHybridConsumer(inv, role)
}

// PossibleHybridConsumer returns the hybrid Nodes as a consumer of the role, if its identity suits them, else nil.
func (v View) PossibleHybridConsumer(inv *Inventory, role Principal) *Consumer {
	if len(inv.hybrid) == 0 || !role.IsRole() {
		return nil
	}
	if v.MappingConsumer(role) == nil && !v.HasEntry(role) {
		return nil
	}
	c := inv.Hybrid()
	c.ID, c.Role = "hybrid/"+role.String(), role
	switch id := v.Resolve(role); {
	case id.Via == ViaEntry && id.Entry.Type == HybridLinux:
		c.RoleName = LastSegment(id.Entry.ARN)
	case id.Via == ViaMapping && NamingOf(id.Username) == ByInstanceID && !id.In(GroupProxier): // That group marks Fargate's.
		c.RoleName = id.Mapping.Target.Spelled
	default:
		return nil
	}
	return c
}
