package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

var mappingGroups = Rule{
	ID:      string(identity.MappingGroups),
	Summary: "A node role's item in aws-auth lacks a group that its kind of node needs.",
	doors:   everyDoor,
	check:   eachBreakage(identity.MappingGroups, fix.GiveIdentity),
	cause:   whichGroupsAreMissing,
}

func whichGroupsAreMissing(_ evidence, b compare.Breakage) string {
	var missing []string
	for _, p := range b.Pairs {
		missing = append(missing, p.After.Needs.MissingGroups(b.Mapping.Groups)...)
	}
	slices.Sort(missing)
	return fmt.Sprintf("%s lacks %s in aws-auth, where its groups are read as %s",
		explain.Role(b.Lead()), phrase.List(slices.Compact(missing)), phrase.QuotedList(b.Mapping.Groups))
}
