package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var mappingOverridden = Rule{
	ID:      string(identity.MappingOverridden),
	Summary: "A role is in aws-auth twice, and the item that wins is not the one that its nodes need.",
	doors:   everyDoor,
	check:   eachBreakage(identity.MappingOverridden, fix.GiveIdentity),
	cause:   whichMappingWins,
}

func whichMappingWins(_ evidence, b compare.Breakage) string {
	return fmt.Sprintf("%s is in aws-auth more than once, and %s overrides its node mapping at %s; the two are not merged",
		explain.Role(b.Lead()), b.Lead().Identity.Mapping.Place(), b.Mapping.Place())
}
