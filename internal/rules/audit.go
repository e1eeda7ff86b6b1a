package rules

import (
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/diagnose"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// AuditResult is what is wrong with a cluster as it stands.
type AuditResult struct {
	Result
	Rows []diagnose.Row
	// Chain is how the one role that was asked about gets its identity.
	Chain []diagnose.Link
	// NoSuchRole is set if that role does not exist, and nothing in the cluster names it.
	NoSuchRole bool
}

// Audit judges every consumer as if it were new, and ties the signs of trouble to their causes.
// role, if not empty, is the name or ARN of the one role or user to report on.
func Audit(cluster *identity.Cluster, policy Policy, role string) AuditResult {
	var result AuditResult
	c, needs := compare.Audit(cluster, policy.Options)
	if len(needs) > 0 {
		result.Needs = needs
		return result
	}
	c, diagnosis := diagnose.Diagnose(c)
	findings := run(all, AtAudit, evidence{Comparison: c, diagnosis: diagnosis, policy: &policy, causes: causes})
	result.Result = Result{Findings: findings, comparison: c}.WithFixes(len(findings))
	result.Rows = diagnose.Roles(c)
	if role != "" {
		result.narrow(c.After(), role)
	}
	result.Needs = c.Needs()
	return result
}

// narrow keeps what concerns one role, and what concerns no role in particular.
func (r *AuditResult) narrow(v identity.View, role string) {
	who, isARN := identity.ParseARN(role)
	if !isARN {
		who = identity.ARN{Principal: v.RoleNamed(role), Spelled: role}
	}
	mapped := len(v.AskAWSAuth().Value.MappingsOf(who.Principal)) > 0
	ofAnotherAccount := who.IsRole() && v.Info.State == identity.Known && who.Account != v.Account()
	// Findings name a role without its account, so those on its namesake must not pass for its own.
	onlyANamesake := ofAnotherAccount && !mapped
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool {
		return f.Role != "" && (!strings.EqualFold(f.Role, who.Name) || onlyANamesake)
	})
	r.Rows = slices.DeleteFunc(r.Rows, func(row diagnose.Row) bool { return row.Principal != who.Principal })
	r.Chain = diagnose.Chain(v, who, r.Rows)
	named := mapped || len(r.Rows) > 0 || v.Resolve(who.Principal).Entry != nil
	r.NoSuchRole = v.AskRole(who.Principal).State == identity.Absent && !named
}
