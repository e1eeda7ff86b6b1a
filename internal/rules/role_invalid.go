package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// A node class's spec.role is not something that Karpenter can turn into a role.
var roleInvalid = rule{id: string(identity.RoleInvalid),
	cause: func(_ *review, b *breakage) string {
		switch a := b.lead(); {
		case a.Class.Role == "":
			return "neither spec.role nor spec.instanceProfile is set"
		case !a.Role.IsZero():
			return "spec.role is " + phrase.Quote(a.Class.Role) + ", and Karpenter releases that serve v1beta1 accept only a bare name there"
		case HasVariable(a.Class.Role):
			return "spec.role is " + phrase.Quote(a.Class.Role) + ", which holds a variable that was never expanded"
		default:
			return "spec.role is " + phrase.Quote(a.Class.Role) + ", and a role's name is 1 to 64 letters, digits and +=,.@_-"
		}
	},
	fix: func(_ *review, b *breakage) Fix {
		a := b.lead()
		if a.Role.IsZero() {
			return Fix{Text: "Set spec.role to the node role's name; if the file is a template, render it first (envsubst, helm template)."}
		}
		class := *a.Class
		class.Role = a.RoleName
		return Fix{Text: "Set spec.role to " + a.RoleName + ".", Change: &identity.Change{Classes: []identity.ClassChange{{Class: class}}}}
	},
}
