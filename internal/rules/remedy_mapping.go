package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

func mappingFix(role identity.Principal, m *identity.Mapping) Fix {
	return Fix{Mapping: m, Change: &identity.Change{AWSAuth: []identity.AWSAuthEdit{{Op: identity.Unmap, Role: role}, {Op: identity.Append, Mapping: m}}}}
}

func (r *review) mappingRemedy(b *breakage, want identity.Requirement) Fix {
	a := b.lead()
	if broken := r.after.AskAWSAuth().Value.Section(identity.MapRoles); broken.Unreadable != nil {
		return Fix{Text: "Repair the YAML of mapRoles first (" + editAWSAuth + "), and see that it maps this role."}
	}
	groups, where := want.Groups(), ""
	switch {
	case b.byAWSAuth || r.policy.NewCluster:
	case r.after.AWSAuth.State == identity.Absent:
		where = " (first create that ConfigMap in kube-system)"
	case len(r.change.AWSAuth) > 0:
		where = " (in the text that this change writes)"
	default:
		where = " (" + editAWSAuth + ")"
	}
	text := "Add this to mapRoles in aws-auth" + where + ":"
	if _, unmapped := r.after.Unmapped[a.Role]; unmapped {
		return Fix{Text: "Move these nodes to a separate role before you delete the node group, or keep another managed node group on this role."}
	}
	line := cmp.Or(a.Identity.Mapping, b.Mapping)
	if line != nil {
		text = fmt.Sprintf("Replace the role's item at %s%s with this:", line.Place(), where)
		if len(r.after.AWSAuth.Value.MappingsOf(a.Role)) > 1 {
			text = fmt.Sprintf("Replace all the role's items in aws-auth%s with this one:", where)
		}
		// A node mapping keeps the groups that it has; a person's gives them up.
		if line.ForNodes() {
			kept := slices.DeleteFunc(slices.Clone(line.Groups), isUnusableGroup)
			groups = slices.Concat(kept, want.MissingGroups(kept))
		} else if len(line.Groups) > 0 {
			text = phrase.Sentences("This takes "+phrase.List(line.Groups)+" from the role.", text)
		}
		if a.Kind == identity.KindMapping && !containsFold(line.Username, "node") {
			text = phrase.Sentences("If the role is a person's, take "+identity.GroupNodes+" out of its groups. If it is for nodes:", text)
		}
	}
	fix := mappingFix(a.Role, identity.NewMapping(a.Role.ARN(a.RoleName), want.Username(), groups, identity.Source{}))
	if b.Mapping != nil && b.Mapping.Target.IsZero() {
		fix.Change.AWSAuth[0].Mapping = b.Mapping
	}
	if fix.Text = text; line != nil {
		fix.Mapping.ARNField = line.ARNField
	}
	return fix
}

func isUnusableGroup(group string) bool { return group == "" || strings.ContainsAny(group, "{, ") }
