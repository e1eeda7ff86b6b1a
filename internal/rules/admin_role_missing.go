package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// An administrator's mapping names a role that no longer exists. Single sign-on roles get a new suffix when they are made anew.
var adminRoleMissing = rule{id: "admin-role-missing", check: func(r *review) {
	if !r.audit || r.after.AskInfo().Value.Mode == identity.ModeAPI {
		return
	}
	for _, m := range r.after.AskAWSAuth().Value.Mappings() {
		if !m.Target.IsRole() || !slices.Contains(m.Groups, identity.GroupMasters) || r.after.AskRole(m.Target.Principal).State != identity.Absent {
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
