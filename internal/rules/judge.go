package rules

import (
	"cmp"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Result is the outcome of judging on the facts at hand.
type Result struct {
	Findings []finding.Finding
	// Needs are the facts to read before asking again.
	Needs []identity.Need
	// Fresh is set if the change may alter a node's identity or lock its requester out,
	// so that it must be judged on facts read after it arrived.
	Fresh bool
	// Roles are the node roles in question.
	Roles []identity.Principal
}

// Judge gives the verdict on a change that came in at the webhook or at check.
func Judge(door Doors, cluster *identity.Cluster, change *identity.Change, policy Policy) Result {
	if change.DestroysCluster {
		return Result{}
	}
	c := compare.Change(cluster, change, policy.Options)
	findings := run(all, door, evidence{Comparison: c, policy: &policy, causes: causes})
	return Result{Findings: findings, Needs: c.Needs(), Fresh: c.NeedsFreshFacts(), Roles: c.Roles()}
}

var causes = causesOf(all)

func causesOf(rules []Rule) map[identity.Cause]func(evidence, compare.Breakage) string {
	byID := map[identity.Cause]func(evidence, compare.Breakage) string{}
	for _, rule := range rules {
		if rule.cause != nil {
			byID[identity.Cause(rule.ID)] = rule.cause
		}
	}
	return byID
}

// run returns the findings of the rules at a door: errors first, and otherwise in the order of the rules.
func run(rules []Rule, door Doors, e evidence) []finding.Finding {
	r := runner{rules: rules, door: door, evidence: e, found: map[string][]finding.Finding{}}
	var findings []finding.Finding
	for i := range rules {
		findings = append(findings, r.findingsOf(&rules[i])...)
	}
	denied := slices.ContainsFunc(findings, deniesOnTheFacts)
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.OnlyBesideDenial && !denied })
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return findings
}

func deniesOnTheFacts(f finding.Finding) bool {
	return f.Severity == finding.Error && f.Failure == nil && !f.OnlyBesideDenial
}

// runner runs each rule after those that may supersede it, wherever they stand in the list.
type runner struct {
	rules    []Rule
	door     Doors
	evidence evidence
	// found has the findings of the rules that have given any. The others are cheap to run again.
	found map[string][]finding.Finding
}

func (r *runner) findingsOf(rule *Rule) []finding.Finding {
	if findings, done := r.found[rule.ID]; done || rule.doors&r.door == 0 {
		return findings
	}
	var exceptions []func(finding.Finding) bool
	for _, s := range rule.supersededBy {
		switch {
		case !r.holds(s):
		case s.except == nil:
			return nil // Not even run, so that no fact is read for it.
		default:
			exceptions = append(exceptions, s.except)
		}
	}
	findings := r.check(rule)
	for _, stands := range exceptions {
		findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return !stands(f) })
	}
	if len(findings) > 0 {
		r.found[rule.ID] = findings
	}
	return findings
}

func (r *runner) holds(s supersession) bool {
	at := slices.IndexFunc(r.rules, func(rule Rule) bool { return rule.ID == s.rule })
	findings := r.findingsOf(&r.rules[at])
	if s.onlyDenial {
		return r.door != AtAudit && finding.VerdictOf(findings) == finding.Deny
	}
	return len(findings) > 0
}

// check returns a rule's findings as the operator's settings and the exemptions leave them.
func (r *runner) check(rule *Rule) []finding.Finding {
	var findings []finding.Finding
	for _, f := range rule.check(r.evidence) {
		cluster := r.evidence.Before()
		f.Rule, f.Fix.Cluster = rule.ID, fix.Cluster{Name: cluster.Name, Region: cluster.Region, Partition: cluster.Partition()}
		weighed := f.Weighed(r.evidence.policy.Overrides, r.evidence.policy.Exemption)
		if weighed.Severity != finding.Off {
			findings = append(findings, weighed)
		}
	}
	return findings
}
