package compare

import (
	"iter"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// UnreadableSection is a new text of mapRoles or mapUsers from which the authenticator gets nothing,
// or which the guard will not parse.
type UnreadableSection struct {
	*identity.Section
	Verdict
}

// UnreadableSections yields the texts that the change makes unreadable.
func (c *Comparison) UnreadableSections() iter.Seq[UnreadableSection] {
	return slices.Values(c.unreadable)
}

func (c *Comparison) findUnreadable() {
	if !c.EditsAWSAuth() {
		return
	}
	before, after := c.AWSAuth()
	for i, section := range after.Lists() {
		stored := before.Lists()[i]
		if isUnreadable(section) && section.Text != stored.Text {
			c.unreadable = append(c.unreadable, UnreadableSection{section, c.makesAWSAuthUnreadable(stored)})
		}
	}
}

// isUnreadable leaves out a text that is only unknown until apply.
func isUnreadable(s *identity.Section) bool {
	return s.Unreadable != nil || s.Opaque != nil && s.Opaque.Origin == identity.FromGuard
}
