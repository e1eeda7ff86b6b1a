package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// The instance profile that nodes are to run under does not exist.
var profileNotFound = rule{id: string(identity.ProfileNotFound),
	cause: func(r *review, b *breakage) string {
		if !r.iamSource(b.lead()).IsZero() {
			return "instance profile " + b.lead().Profile + " would be deleted"
		}
		return "instance profile " + b.lead().Profile + " does not exist"
	},
	fix: func(r *review, b *breakage) Fix {
		if !r.iamSource(b.lead()).IsZero() || b.lead().Class == nil {
			return Fix{Text: "Keep the profile until the last of its nodes is gone; nodes that have lost it must be replaced."}
		}
		return Fix{Text: "Correct the name, or create the profile first. A profile's name need not be its role's: to give a role, use spec.role."}
	},
}
