package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// lockedOutIn returns the consumers that log in as things stand, and not after a step of the change, unless they are reported already.
func (r *review) lockedOutIn(step identity.Outcome) []*identity.Consumer {
	var lost []*identity.Consumer
	inventory := step.Inventory()
	for _, role := range slices.SortedFunc(maps.Keys(step.Touched), identity.Principal.Compare) {
		for _, c := range inventory.Using(role) {
			if was := r.before.Assess(c); !r.broken[role] && !c.Leaving && !was.Undecided && step.Assess(c).Faults&^was.Faults&identity.NoLogin != 0 {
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
	return phrase.List(names)
}
