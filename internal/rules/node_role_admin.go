package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var nodeRoleAdmin = Rule{
	ID:      "node-role-admin",
	Summary: "A node role is in system:masters, and so is every pod that can reach the instance's credentials.",
	doors:   everyDoor,
	check:   checkNodeRoleAdmin,
}

func checkNodeRoleAdmin(e evidence) []finding.Finding {
	var findings []finding.Finding
	reported := map[identity.Principal]bool{}
	for p := range e.Pairs() {
		if !becomesMaster(p) || reported[p.After.Role] || e.IsBroken(p.After.Role) {
			continue
		}
		reported[p.After.Role] = true
		mapping := p.After.Identity.Mapping
		findings = append(findings, e.onAWSAuth(finding.Finding{
			Severity: finding.Warning, Role: p.After.RoleName, Location: mapping.Source(),
			Message: fmt.Sprintf("aws-auth %s: node role %s is in system:masters, "+
				"so any pod that reaches a node's credentials is a cluster administrator.", mapping.Place(), p.After.RoleName),
			Fix: fix.Advice("Take system:masters out of its groups: nodes do not need it. " +
				"Anything else that relies on it needs a separate role first."),
		}))
	}
	return findings
}

func becomesMaster(p compare.Pair) bool {
	was := p.Before != nil && p.Before.Identity.In(identity.GroupMasters)
	is := p.After != nil && p.After.Identity.Via == identity.ViaMapping && p.After.Identity.In(identity.GroupMasters)
	return is && !was
}
