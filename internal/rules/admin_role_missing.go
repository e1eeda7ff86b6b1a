package rules

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// An administrator's mapping names a role that no longer exists. Single sign-on roles get a new suffix when they are made anew.
var adminRoleMissing = rule{id: "admin-role-missing", check: func(r *review) {
	mode := r.after.Info.Value.Mode
	if !r.audit || mode == "" {
		return
	}
	if mode != identity.ModeConfigMap {
		r.checkAdminEntries()
	}
	for _, m := range r.after.AskAWSAuth().Value.Mappings() {
		if mode == identity.ModeAPI || !m.Target.IsRole() || !slices.Contains(m.Groups, identity.GroupMasters) || r.after.AskRole(m.Target.Principal).State != identity.Absent {
			continue
		}
		f := Finding{
			Severity: Warning, Role: m.Target.Spelled, Location: m.Source(),
			Message: fmt.Sprintf("aws-auth %s: administrator role %s does not exist, so no one gets in through it, and whoever creates a role of that name becomes an administrator.",
				m.Place(), m.Target.Spelled),
			Fix: Fix{Text: "Remove the item, or correct its ARN."},
		}
		if strings.HasPrefix(m.Target.Name, "awsreservedsso_") {
			f.Fix = Fix{
				Text:     "A single sign-on role gets a new suffix when it is made anew. Remove the item, or put in it the present name, which this lists:",
				Commands: []string{r.aws("iam", "list-roles", "--path-prefix", "/aws-reserved/sso.amazonaws.com/", "--query", "Roles[].RoleName")},
			}
		}
		r.report(f)
	}
}}

func (r *review) checkAdminEntries() {
	for _, p := range identity.AdminEntriesFact.Ask(r.after.View).Value {
		arn := r.after.AskEntryList().Value[p]
		if arn == "" || r.broken[p] {
			continue
		}
		name, remove := identity.LastSegment(arn), r.entryCommand("delete-access-entry", shellescape.Quote(arn))
		f := Finding{Severity: Warning, Role: name, Subject: "entry", Location: identity.Source{Address: "access entry " + arn}}
		switch role := r.after.AskRole(p); {
		case role.State == identity.Absent:
			f.Message = fmt.Sprintf("Administrator role %s has an access entry but does not exist, so no one gets in through it.", name)
			f.Fix = Fix{Text: "Give the role that has replaced it an entry (a single sign-on role gets a new suffix), and delete this one:", Commands: []string{remove}}
		case role.State == identity.Known && r.after.Resolve(p).Stale:
			present := shellescape.Quote(role.Value.ARN)
			f.Message = fmt.Sprintf("Administrator role %s was re-created after its access entry, which is still bound to the old role, so no one gets in through it.", name)
			f.Fix = Fix{
				Text:     "If the new role is an administrator's too, make the entry again. This keeps none of the old one's groups or other policies.",
				Commands: []string{remove, r.entryCommand("create-access-entry", present), r.associateCommand(present, identity.AdminPolicy)},
			}
		default:
			continue
		}
		r.report(f)
	}
}
