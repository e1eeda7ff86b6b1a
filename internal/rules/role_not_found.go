package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// The role that nodes are to run under does not exist.
var roleNotFound = rule{id: string(identity.RoleNotFound),
	cause: func(r *review, b *breakage) string {
		a := b.lead()
		if !r.after.AskRole(a.Role).Value.Source.IsZero() {
			return roleOf(a) + " would be deleted"
		}
		if a.Role.Account == identity.UnknownAccount {
			return roleOf(a) + " does not exist"
		}
		return roleOf(a) + " does not exist in account " + a.Role.Account
	},
	fix: func(r *review, b *breakage) Fix {
		if !r.after.AskRole(b.lead().Role).Value.Source.IsZero() {
			return Fix{Text: "Keep the role until its nodes have moved to another, and the last of them is gone."}
		}
		return Fix{Text: "Correct the role's name, or create the role and map it first."}
	},
}
