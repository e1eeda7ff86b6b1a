package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// lockedOutIn returns the consumers that log in before a step of the change, and not after it, unless they are reported already.
func (r *review) lockedOutIn(from identity.View, step identity.Outcome) []*identity.Consumer {
	var lost []*identity.Consumer
	inventory := step.Inventory()
	for _, role := range slices.SortedFunc(maps.Keys(step.Touched), identity.Principal.Compare) {
		for _, c := range inventory.Using(role) {
			if was := from.Assess(c); !r.broken[role] && !c.Leaving && !was.Undecided && step.Assess(c).Faults&^was.Faults&identity.NoLogin != 0 {
				lost = append(lost, c)
			}
		}
	}
	return lost
}

func consumersOf(consumers []*identity.Consumer) string {
	names := make([]string, len(consumers))
	for i, c := range consumers {
		names[i] = fmt.Sprintf("%s (role %s)", c, c.RoleName)
	}
	return list(names)
}
