package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// A node class's spec.instanceProfile is not a name. Karpenter puts it in the launch template as it is.
var profileInvalid = rule{id: string(identity.ProfileInvalid),
	cause: func(_ *review, b *breakage) string {
		cause := "spec.instanceProfile is " + phrase.Quote(b.lead().Profile)
		if HasVariable(b.lead().Profile) {
			return cause + ", which holds a variable that was never expanded"
		}
		return cause + ", and it must be a profile's bare name"
	},
	fix: func(_ *review, b *breakage) Fix {
		if name := identity.LastSegment(b.lead().Profile); identity.IsRoleName(name) {
			return Fix{Text: "Set spec.instanceProfile to " + name + "."}
		}
		return Fix{Text: "Set spec.instanceProfile to the profile's name; if the file is a template, render it first."}
	},
}
