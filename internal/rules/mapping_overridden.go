package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// A role is in aws-auth twice, and the item that wins is not the one that its nodes need.
var mappingOverridden = rule{id: string(identity.MappingOverridden), fix: (*review).remedy, cause: func(_ *review, b *breakage) string {
	return fmt.Sprintf("%s is in aws-auth more than once, and %s overrides its node mapping at %s; the two are not merged",
		roleOf(b.lead()), b.lead().Identity.Mapping.Place(), b.Mapping.Place())
}}
