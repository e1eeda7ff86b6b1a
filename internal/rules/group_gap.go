package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var groupGap = Rule{
	ID:      "group-gap",
	Summary: "A role's last node group is deleted before its replacement is made, and other nodes rest on its mapping.",
	doors:   AtCheck,
	check:   checkGroupGap,
}

func checkGroupGap(e evidence) []finding.Finding {
	deletions := deletionsThatComeFirst(e.Change())
	if len(deletions) == 0 {
		return nil
	}
	between := e.AtWorstAfter(deletions...)
	lockedOut := e.LockedOutIn(between)
	if len(lockedOut) == 0 {
		return nil
	}
	group := between.Unmapped[lockedOut[0].Role]
	return []finding.Finding{{
		Severity: finding.Warning, Role: lockedOut[0].RoleName, Location: group,
		Message: fmt.Sprintf("%s would be deleted before it is made again, and EKS takes a role out of aws-auth with its last node group. "+
			"Until the new group maps it, nodes would be refused as Unauthorized: %s.", group.Address, explain.WithRoles(lockedOut)),
		Fix: fix.Advice("Give the group create_before_destroy and a node_group_name_prefix, or move the other nodes to a role of their own."),
	}}
}

// deletionsThatComeFirst returns the deletions of groups that the creation of a group waits for.
func deletionsThatComeFirst(change *identity.Change) []identity.Step {
	var creations, deletions []identity.Step
	for _, group := range change.Groups {
		if group.Action == identity.Remove {
			deletions = append(deletions, group.Step())
		} else {
			creations = append(creations, group.Step())
		}
	}
	first := change.Order.Prerequisites(creations...)
	return slices.DeleteFunc(deletions, func(deletion identity.Step) bool { return !first.Has(deletion) })
}
