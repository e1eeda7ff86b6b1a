package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// A node role has no access entry and no line in aws-auth.
var roleNotMapped = rule{id: string(identity.RoleNotMapped), cause: whyNotMapped, fix: (*review).remedy}

func whyNotMapped(r *review, b *breakage) string {
	a, auth := b.lead(), r.after.AskAWSAuth().Value
	role := roleOf(a)
	was := identity.Identity{}
	if p := b.pairs[0]; !p.altered() {
		was = p.was.Identity
	}
	_, withGroup := r.after.Unmapped[a.Role]
	switch {
	case was.Entry != nil && a.Identity.Mode == identity.ModeAPI:
		return role + " would lose its access entry, and in API mode nothing else maps it"
	case was.Entry != nil:
		return role + " would lose its access entry, and aws-auth does not map it"
	case withGroup:
		return role + " would lose its last managed node group, and EKS then removes the role from aws-auth"
	case a.Identity.Mode == identity.ModeAPI:
		return role + " has no access entry, and in API mode aws-auth cannot map it"
	case auth.Section(identity.MapRoles).Unreadable != nil:
		return role + " is not mapped, because mapRoles in aws-auth is unreadable (" + auth.Section(identity.MapRoles).Unreadable.Error() + ")"
	}
	cause := role + " is not in aws-auth"
	if was.Mapping != nil {
		cause = role + " would no longer be in aws-auth"
	}
	if a.Identity.Mode == identity.ModeBoth {
		cause += ", and has no access entry"
	}
	for _, m := range auth.Section(identity.MapRoles).Mappings {
		if m.Target.Name == a.Role.Name && m.Target.Account != a.Role.Account {
			return cause + fmt.Sprintf(" (%s names account %s, not %s)", m.Place(), m.Target.Account, a.Role.Account)
		}
	}
	return cause
}

// roleOf names a consumer's role, and the instance profile through which a class reaches it.
func roleOf(a *identity.Assessment) string {
	if a.Class != nil && a.Profile != "" {
		return "role " + a.RoleName + " (of instance profile " + a.Profile + ")"
	}
	return "role " + a.RoleName
}
