package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var profileNotFound = Rule{
	ID:      string(identity.ProfileNotFound),
	Summary: "The instance profile that nodes are to run under does not exist.",
	doors:   everyDoor,
	check:   eachBreakage(identity.ProfileNotFound, fixMissingProfile),
	cause:   whyProfileIsMissing,
}

func whyProfileIsMissing(e evidence, b compare.Breakage) string {
	if !e.IAMSource(b.Lead()).IsZero() {
		return "instance profile " + b.Lead().Profile + " would be deleted"
	}
	return "instance profile " + b.Lead().Profile + " does not exist"
}

func fixMissingProfile(c *compare.Comparison, b compare.Breakage) fix.Fix {
	if !c.IAMSource(b.Lead()).IsZero() || b.Lead().Class == nil {
		return fix.Advice("Keep the profile until the last of its nodes is gone; nodes that have lost it must be replaced.")
	}
	return fix.Advice("Correct the name, or create the profile first. A profile's name need not be its role's: to give a role, use spec.role.")
}
