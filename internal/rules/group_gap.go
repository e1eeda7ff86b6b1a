package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// A role's last node group is deleted before its replacement is made, and other nodes rest on the mapping that goes with it.
var groupGap = rule{id: "group-gap", check: func(r *review) {
	between := slices.DeleteFunc(slices.Clone(r.change.Groups), func(c identity.GroupChange) bool { return c.DeletedFirst && c.Action != identity.Remove })
	if len(between) == len(r.change.Groups) {
		return
	}
	halfway := r.before.With(&identity.Change{Groups: between})
	if lost := r.lockedOutIn(halfway); len(lost) > 0 {
		source := halfway.Unmapped[lost[0].Role]
		r.report(Finding{
			Severity: Warning, Role: lost[0].RoleName, Location: source,
			Message: fmt.Sprintf("%s would be deleted before it is made again, and EKS takes a role out of aws-auth with its last node group. "+
				"Until the new group maps it, nodes would be refused as Unauthorized: %s.", source.Address, consumersOf(lost)),
			Fix: Fix{Text: "Give the group create_before_destroy and a node_group_name_prefix, or move the other nodes to a role of their own."},
		})
	}
}}
