package rules

import (
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var entryRefused = Rule{
	ID:      "entry-refused",
	Summary: "A new access entry for nodes names its role in a way that EKS does not accept.",
	doors:   AtCheck,
	check:   checkEntriesRefused,
}

func checkEntriesRefused(e evidence) []finding.Finding {
	var findings []finding.Finding
	for _, change := range e.Change().Entries {
		entry, role := change.Entry, change.Principal()
		if !change.Writes() || entry.Type == identity.Standard || !role.IsRole() {
			continue
		}
		name, stored := identity.LastSegment(entry.ARN), e.After().AskRole(role)
		var fault, advice string
		switch {
		case e.IsOfAnotherAccount(role):
			fault = "names account " + role.Account + ", and EKS makes entries for nodes only in the cluster's own"
			advice = "Use a role of account " + e.After().Account() + "."
		case stored.State == identity.Known && !e.Options().NewCluster && pathOf(stored.Value.ARN) != pathOf(entry.ARN):
			fault = "does not have the role's path, so EKS may refuse it as an invalid principal"
			advice = "Write the ARN as " + stored.Value.ARN + "; only aws-auth leaves the path out."
		default:
			continue
		}
		findings = append(findings, finding.Finding{
			Severity: finding.Warning, Role: name, Location: entry.Source, Fix: fix.Advice(advice),
			Message: fmt.Sprintf("The %s access entry of role %s %s. The role would then have no entry.", entry.Type, name, fault),
		})
	}
	return findings
}

func pathOf(arn string) string {
	return arn[strings.IndexByte(arn, '/')+1 : strings.LastIndexByte(arn, '/')+1]
}
