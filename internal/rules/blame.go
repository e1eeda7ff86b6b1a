package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// blame finds the part of the change that a breakage is laid to.
func (r *review) blame(b *breakage) {
	p := b.pairs[0]
	a, entry := p.is, r.entryChange(p.is.Role)
	group, unmapped := r.after.Unmapped[a.Role]
	switch {
	case r.audit:
		b.location = a.Where()
	case p.written, a.Kind != identity.KindMapping && p.altered() && !a.Source.IsZero():
		b.location, b.window = a.Source, p.window
	case b.Faults&identity.IdentityFaults == 0 && b.Cause != identity.EntryStale:
		b.location = r.iamSource(a)
	case entry != nil:
		b.location = entry.Entry.Source
	case b.Cause == identity.EntryStale && !r.iamSource(a).IsZero():
		b.location = r.iamSource(a)
	case r.change.Mode != nil && (a.Identity.Mode == identity.ModeAPI || a.Identity.Entry != nil) && r.after.Everyone && !p.altered():
		b.location = r.change.Mode.Source
	case unmapped:
		b.location = group
	case a.Identity.Entry != nil && !a.Identity.Entry.Source.IsZero():
		b.location = a.Identity.Entry.Source
	case b.Faults == identity.NoAutoModePolicy && len(r.change.Policies) > 0:
		at := slices.IndexFunc(r.change.Policies, func(c identity.PolicyChange) bool { return c.Principal == a.Role })
		b.location = r.change.Policies[max(at, 0)].Source
	case r.editsAWSAuth():
		b.location, b.window, b.byAWSAuth = r.awsAuthSource(), r.awsAuthWindow(), true
		if line := cmp.Or(a.Identity.Mapping, b.Mapping); line != nil {
			b.location = line.Source()
		}
	}
	if b.location.IsZero() {
		b.location = a.Where()
	}
}

// iamSource returns where the change writes the consumer's profile or role.
func (r *review) iamSource(a *identity.Assessment) identity.Source {
	return cmp.Or(r.after.Profiles[strings.ToLower(a.Profile)].Value.Source, r.after.AskRole(a.Role).Value.Source)
}
