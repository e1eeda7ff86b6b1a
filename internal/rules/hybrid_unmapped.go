package rules

import (
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// maxHybridSearch is the most entries that are described to find those that hybrid nodes may use.
const maxHybridSearch = 200

// Hybrid Nodes are there, and no role at all logs in under its session's name, as theirs must.
var hybridUnmapped = rule{id: "hybrid-unmapped", check: func(r *review) {
	if !r.audit {
		return
	}
	hybrid, entries := r.inventoryAfter().Hybrid(), r.after.AskEntryList()
	if hybrid == nil || hybrid.Leaving || entries.State != identity.Known || len(entries.Value) > maxHybridSearch ||
		!r.after.AskAWSAuth().Decided() || slices.ContainsFunc(r.touched, r.mayServeHybrid) {
		return
	}
	r.report(Finding{
		Severity: Error, Location: hybrid.Where(),
		Message: hybrid.String() + ": no role has a HYBRID_LINUX access entry, or a mapping in effect with the username " + identity.SessionUsername +
			". Hybrid nodes are refused as Unauthorized, and turn NotReady.",
		Fix: r.withEntriesEnabled(Fix{
			Text:     "Give the role that these nodes assume a HYBRID_LINUX access entry, with its ARN in place of NODE_ROLE_ARN. This needs iam:PassRole.",
			Commands: []string{r.entryCommand("create-access-entry", "NODE_ROLE_ARN", "--type", string(identity.HybridLinux))},
		}),
	})
}}

// mayServeHybrid leaves out Fargate's roles, which are named by their sessions too.
func (r *review) mayServeHybrid(role identity.Principal) bool {
	id := r.after.Resolve(role)
	naming := identity.NamingOf(id.Username)
	return id.Via == identity.Undecided || (naming == identity.ByInstanceID || naming == identity.ByPattern) && !id.In(identity.GroupProxier)
}
