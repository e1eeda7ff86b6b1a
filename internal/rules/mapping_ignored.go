package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var mappingIgnored = Rule{
	ID:      string(identity.MappingIgnored),
	Summary: "A node role is only in aws-auth, which EKS does not read in API mode.",
	doors:   everyDoor,
	check:   eachBreakage(identity.MappingIgnored, fix.GiveIdentity),
	cause:   whyMappingIsIgnored,
}

func whyMappingIsIgnored(e evidence, b compare.Breakage) string {
	role, p := explain.Role(b.Lead()), b.Pairs[0]
	switch {
	case !p.Altered && p.Before.Identity.Entry != nil:
		return role + " would lose its access entry, and API mode ignores its line in aws-auth"
	case e.Change().FinalMode() != nil:
		return role + " has no access entry, and API mode would ignore its line in aws-auth"
	}
	return role + " has no access entry, and the cluster is in API mode, which ignores aws-auth"
}
