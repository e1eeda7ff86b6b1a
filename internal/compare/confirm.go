package compare

import (
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// consumersToConfirm is how many of a breakage's consumers are confirmed first. One that is still there is enough.
const consumersToConfirm = 3

// confirmLinks asks to read again the remembered links that the verdict rests on. That a role is used rests on
// one of the links that lead to it; that it is not, or not by a certain kind of node, rests on all that there are.
func (c *Comparison) confirmLinks() {
	deniedForAConsumer := map[identity.Principal]bool{}
	for i := range c.breakages {
		b := &c.breakages[i]
		c.confirmSome(b.Pairs)
		if b.Denies() && b.Lead().Kind != identity.KindHybridNode {
			deniedForAConsumer[b.Lead().Role] = true
		}
	}
	if c.repair {
		c.confirmSome(slices.DeleteFunc(slices.Clone(c.pairs), func(p Pair) bool { return !p.isRepaired() }))
	}
	mayHaveUnseenVictims := func(p Pair) bool {
		if p.Before == nil || !c.after.Touched[p.Before.Role] || deniedForAConsumer[p.Before.Role] {
			return false
		}
		after := c.after.Resolve(p.Before.Role)
		return after.Via != identity.Undecided && servesFewerNodes(p.Before.Identity, after)
	}
	// An administrator is a role that no nodes use, so the requester's fate rests on all the links too.
	restsOnAll := c.requester.losesMapping && c.requester.Loss != NoLoss || slices.ContainsFunc(c.pairs, mayHaveUnseenVictims)
	if restsOnAll && !c.inventoryAfter().Incomplete {
		c.after.ConfirmAll(c.inventoryAfter())
	}
}

// confirmSome confirms a few consumers, and all of them once memory has proved wrong.
func (c *Comparison) confirmSome(pairs []Pair) {
	if !c.before.MemoryWasWrong {
		pairs = pairs[:min(len(pairs), consumersToConfirm)]
	}
	for _, p := range pairs {
		c.after.Confirm(p.After.Consumer)
	}
}
