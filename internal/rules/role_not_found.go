package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// The role that nodes are to run under does not exist.
var roleNotFound = rule{id: string(identity.RoleNotFound),
	cause: func(r *review, b *breakage) string {
		a := b.lead()
		if r.deletesRole(a.Role) {
			return roleOf(a) + " would be deleted"
		}
		if a.Role.Account == identity.UnknownAccount {
			return roleOf(a) + " does not exist"
		}
		return roleOf(a) + " does not exist in account " + a.Role.Account
	},
	fix: func(r *review, b *breakage) Fix {
		if r.deletesRole(b.lead().Role) {
			return Fix{Text: "Keep the role until its nodes have moved to another, and the last of them is gone."}
		}
		return Fix{Text: "Correct the role's name, or create the role and map it first."}
	},
}

// deletesRole reports whether a role that is absent after the change is so by the change's doing.
func (r *review) deletesRole(role identity.Principal) bool {
	return !r.after.AskRole(role).Value.Source.IsZero()
}
