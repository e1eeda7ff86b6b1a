package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var hybridUnmapped = Rule{
	ID:      "hybrid-unmapped",
	Summary: "There are hybrid Nodes, and no role at all logs in under its session's name, as theirs must.",
	doors:   AtAudit,
	check:   checkHybridUnmapped,
}

func checkHybridUnmapped(e evidence) []finding.Finding {
	hybrid, entries := e.InventoryAfter().Hybrid(), e.After().AskEntryList()
	if hybrid == nil || hybrid.Leaving {
		return nil
	}
	sawEveryRole := entries.State == identity.Known && len(entries.Value) <= compare.MaxHybridSearch && e.After().AskAWSAuth().Decided()
	if !sawEveryRole {
		return nil
	}
	for role := range e.Touched() {
		if mayServeHybrid(e.After().Resolve(role)) {
			return nil
		}
	}
	create := fix.CreateEntry{Principal: fix.Principal{ARN: "NODE_ROLE_ARN"}, Type: identity.HybridLinux}
	return []finding.Finding{{
		Severity: finding.Error, Location: hybrid.Where(),
		Message: fmt.Sprintf("%s: no role has a HYBRID_LINUX access entry, or a mapping in effect with the username %s. "+
			"Hybrid nodes are refused as Unauthorized, and turn NotReady.", hybrid, identity.SessionUsername),
		Fix: fix.WithEntriesEnabled(e.Comparison, fix.New("Give the role that these nodes assume a HYBRID_LINUX access entry, "+
			"with its ARN in place of NODE_ROLE_ARN. This needs iam:PassRole.", create)),
	}}
}

// mayServeHybrid leaves out Fargate's roles, which are named by their sessions too.
func mayServeHybrid(id identity.Identity) bool {
	naming := identity.NamingOf(id.Username)
	bySession := naming == identity.ByInstanceID || naming == identity.ByPattern
	return id.Via == identity.Undecided || bySession && !id.In(identity.GroupProxier)
}
