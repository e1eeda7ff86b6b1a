package rules

import (
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// A new entry for nodes names its role in a way that EKS does not accept.
var entryRefused = rule{id: "entry-refused", check: func(r *review) {
	for _, c := range r.change.Entries {
		role := c.Principal()
		if c.Action == identity.Remove || c.Action == identity.Keep || c.Entry.Type == identity.Standard || !role.IsRole() {
			continue
		}
		name := identity.LastSegment(c.Entry.ARN)
		f := Finding{Severity: Warning, Role: name, Location: c.Entry.Source}
		if r.isForeign(role) {
			f.Message = fmt.Sprintf("The %s access entry of role %s names account %s, and EKS makes entries for nodes only in the cluster's own.", c.Entry.Type, name, role.Account)
			f.Fix.Text = "Use a role of account " + r.after.Account() + "."
		} else if stored := r.after.AskRole(role); stored.State == identity.Known && !r.policy.NewCluster && pathOf(stored.Value.ARN) != pathOf(c.Entry.ARN) {
			f.Message = fmt.Sprintf("The %s access entry of role %s does not have the role's path, so EKS may refuse it as an invalid principal.", c.Entry.Type, name)
			f.Fix.Text = "Write the ARN as " + stored.Value.ARN + "; only aws-auth leaves the path out."
		} else {
			continue
		}
		f.Message += " The role would then have no entry."
		r.report(f)
	}
}}

// isForeign reports whether a role is known to be of another account than the cluster's.
func (r *review) isForeign(role identity.Principal) bool {
	own := r.after.Account()
	return !r.policy.NewCluster && own != identity.UnknownAccount && role.Account != identity.UnknownAccount && role.Account != own
}

func pathOf(arn string) string {
	return arn[strings.IndexByte(arn, '/')+1 : strings.LastIndexByte(arn, '/')+1]
}
