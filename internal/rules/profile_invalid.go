package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// Karpenter puts spec.instanceProfile in the launch template as it is.
var profileInvalid = Rule{
	ID:      string(identity.ProfileInvalid),
	Summary: "A node class's spec.instanceProfile is not a bare name.",
	doors:   everyDoor,
	check:   eachBreakage(identity.ProfileInvalid, fixInvalidProfile),
	cause:   whyProfileIsInvalid,
}

func whyProfileIsInvalid(_ evidence, b compare.Breakage) string {
	cause := "spec.instanceProfile is " + phrase.Quote(b.Lead().Profile)
	if identity.HasVariable(b.Lead().Profile) {
		return cause + ", which holds a variable that was never expanded"
	}
	return cause + ", and it must be a profile's bare name"
}

func fixInvalidProfile(_ *compare.Comparison, b compare.Breakage) fix.Fix {
	if name := identity.LastSegment(b.Lead().Profile); identity.IsRoleName(name) {
		return fix.Advice("Set spec.instanceProfile to " + name + ".")
	}
	return fix.Advice("Set spec.instanceProfile to the profile's name; if the file is a template, render it first.")
}
