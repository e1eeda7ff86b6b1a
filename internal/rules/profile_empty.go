package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// The instance profile that nodes are to run under holds no role.
var profileEmpty = rule{id: string(identity.ProfileEmpty),
	cause: func(_ *review, b *breakage) string {
		return "instance profile " + b.lead().Profile + " holds no role, so its instances get no credentials"
	},
	fix: func(r *review, b *breakage) Fix {
		return Fix{
			Text:     "Add a node role that is mapped, with its name in place of NODE_ROLE:",
			Commands: []string{r.aws("iam", "add-role-to-instance-profile", "--instance-profile-name", b.lead().Profile, "--role-name", "NODE_ROLE")},
		}
	},
}
