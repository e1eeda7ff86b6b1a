package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// A node role's item in aws-auth lacks a group that its kind of node needs.
var mappingGroups = rule{id: string(identity.MappingGroups), fix: (*review).remedy, cause: func(_ *review, b *breakage) string {
	var missing []string
	for _, p := range b.pairs {
		missing = append(missing, p.is.Needs.MissingGroups(b.Mapping.Groups)...)
	}
	slices.Sort(missing)
	return fmt.Sprintf("%s lacks %s in aws-auth, where its groups are read as %s", roleOf(b.lead()), phrase.List(slices.Compact(missing)), phrase.QuotedList(b.Mapping.Groups))
}}
