package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// JudgeWith is Judge at the webhook, with another list of rules.
func JudgeWith(list []Rule, cluster *identity.Cluster, change *identity.Change, policy Policy) Result {
	c := compare.Change(cluster, change, policy.Options)
	findings := run(list, AtWebhook, evidence{Comparison: c, policy: &policy, causes: causes})
	return Result{Findings: findings, comparison: c}.WithFixes(len(findings))
}
