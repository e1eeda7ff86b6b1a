package compare

import (
	"maps"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// AtWorstAfter returns the cluster at a moment when some steps of the change, all on one kind of resource, have just run.
// What they wait for has run too, and what waits for them has not. Of the rest, mayHaveRun decides.
func (c *Comparison) AtWorstAfter(steps ...identity.Step) identity.Outcome {
	done, given := slices.Clone(steps), identity.NewStepSet(steps...)
	for _, other := range c.change.Steps() {
		if mayHaveRun(other, steps[0].Resource) && !given.HasAny(c.change.Order.Prerequisites(other)) {
			done = append(done, other)
		}
	}
	return c.before.AfterSteps(c.change, done...)
}

// mayHaveRun says which steps are taken to have run beside one on a kind of resource, where nothing orders the two.
func mayHaveRun(other identity.Step, beside identity.Resource) bool {
	if beside != identity.ModeResource {
		return other.Resource == beside
	}
	// The switch strands a role whose entry is still to come, or has been killed by a change to the role.
	givesEntry := other.Action == identity.Create || other.Action == identity.Update
	return other.Resource == identity.RoleResource || other.Resource == identity.EntryResource && !givesEntry
}

// IfLast returns the cluster as the change leaves it if one of its steps runs after all the others.
func (c *Comparison) IfLast(step identity.Step) identity.Outcome { return c.after.Then(c.change, step) }

// LockedOutIn returns the consumers that log in now, and do not in a state on the way. It leaves out those that are broken anyway.
func (c *Comparison) LockedOutIn(state identity.Outcome) []*identity.Consumer {
	var lockedOut []*identity.Consumer
	inventory := state.Inventory()
	for _, role := range slices.SortedFunc(maps.Keys(state.Touched), identity.Principal.Compare) {
		for _, consumer := range inventory.Using(role) {
			now := c.before.Assess(consumer)
			if c.broken[role] || consumer.Leaving || now.Undecided {
				continue
			}
			if state.Assess(consumer).Faults&^now.Faults&identity.NoLogin != 0 {
				lockedOut = append(lockedOut, consumer)
			}
		}
	}
	return lockedOut
}
