package fix

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// harmedBy tries a fix, and returns a consumer that it would give a new fault or fail to mend, or nil.
func (r remedy) harmedBy(f Fix) *identity.Consumer {
	if len(f.Steps) == 0 {
		return nil
	}
	change := f.Change()
	now, after := r.c.Current().Only(r.role, r.c.InventoryBefore()), r.c.After().Only(r.role, r.c.InventoryAfter())
	fixed := after.With(change).View
	for _, p := range r.b.Pairs {
		if p.After.Kind != identity.KindMapping && fixed.Assess(p.After.Consumer).Faults&identity.IdentityFaults != 0 {
			return p.After.Consumer
		}
	}
	hybrid := now.PossibleHybridConsumer(r.c.InventoryBefore(), r.role)
	if hybrid != nil && gainsFault(hybrid, now, fixed) {
		return hybrid
	}
	victim := firstToGainFault(r.c.InventoryAfter().Using(r.role), after, fixed)
	if victim != nil || r.c.IsAudit() {
		return victim
	}
	// The fix is made before the change is tried again, so it must suit the cluster as it stands too.
	return firstToGainFault(r.c.InventoryBefore().Using(r.role), now, now.With(change).View)
}

func gainsFault(consumer *identity.Consumer, from, to identity.View) bool {
	return to.Assess(consumer).Faults&^from.Assess(consumer).Faults != 0
}

func firstToGainFault(consumers []*identity.Consumer, from, to identity.View) *identity.Consumer {
	for _, consumer := range consumers {
		if gainsFault(consumer, from, to) {
			return consumer
		}
	}
	return nil
}
