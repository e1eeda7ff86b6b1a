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
	for _, p := range r.after.AskAdminEntries().Value {
		if arn := r.after.AskEntryList().Value[p]; arn != "" && r.after.AskRole(p).State == identity.Absent {
			r.report(Finding{
				Severity: Warning, Role: identity.LastSegment(arn), Subject: "entry", Location: identity.Source{Address: "access entry " + arn},
				Message: fmt.Sprintf("Administrator role %s has an access entry but does not exist, so no one gets in through it.", identity.LastSegment(arn)),
				Fix: Fix{
					Text:     "Give the role that has replaced it an entry (a single sign-on role gets a new suffix), and delete this one:",
					Commands: []string{r.entryCommand("delete-access-entry", shellescape.Quote(arn))},
				},
			})
		}
	}
}
