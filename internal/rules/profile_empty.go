package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var profileEmpty = Rule{
	ID:      string(identity.ProfileEmpty),
	Summary: "The instance profile that nodes are to run under holds no role.",
	doors:   everyDoor,
	check:   eachBreakage(identity.ProfileEmpty, fixEmptyProfile),
	cause:   whichProfileIsEmpty,
}

func whichProfileIsEmpty(_ evidence, b compare.Breakage) string {
	return "instance profile " + b.Lead().Profile + " holds no role, so its instances get no credentials"
}

func fixEmptyProfile(_ *compare.Comparison, b compare.Breakage) fix.Fix {
	return fix.New("Add a node role that is mapped, with its name in place of NODE_ROLE:",
		fix.AddRoleToProfile{Profile: b.Lead().Profile, Role: "NODE_ROLE"})
}
