package rules

import (
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// AuditResult is what is wrong with a cluster as it stands.
type AuditResult struct {
	Result
	Rows []Row
	// Chain is how the one role that was asked about gets its identity.
	Chain []Link
	// NoSuchRole is set if that role does not exist, and nothing in the cluster names it.
	NoSuchRole bool
}

// Audit judges every consumer as if it were new, and ties the signs of trouble to their causes.
// role, if not empty, is the name or ARN of the one role or user to report on.
func Audit(cluster *identity.Cluster, policy Policy, role string) AuditResult {
	now := identity.NewView(cluster)
	before, after := now.AsNew()
	r := newReview(before, after, &identity.Change{}, policy)
	r.audit, r.inventoryBefore = true, r.inventoryAfter

	// The lists and the profiles come first: they settle most roles and entries, which then need no call of their own.
	entries := now.AskEntryList().Value
	r.inventoryAfter()
	now.AskAWSAuth()
	identity.CSRsFact.Ask(now)
	identity.NodeClaimsFact.Ask(now)
	if needs := now.Needs(); len(needs) > 0 {
		return AuditResult{Result: Result{Needs: needs}}
	}
	if len(entries) <= maxHybridSearch && slices.ContainsFunc(identity.NodesFact.Ask(now).Value, func(n identity.Node) bool { return n.Hybrid }) {
		for p := range entries {
			now.AskEntry(p)
			after.Touched[p] = true
		}
	}
	result := AuditResult{Result: r.run(all)}
	result.Rows = r.rows()
	if role != "" {
		r.narrow(&result, role)
	}
	result.Needs = now.Needs()
	return result
}

// narrow keeps what concerns one role, and what concerns no role in particular.
func (r *review) narrow(result *AuditResult, role string) {
	who, isARN := identity.ParseARN(role)
	if !isARN {
		who = identity.ARN{Principal: r.after.RoleNamed(role), Spelled: role}
	}
	elsewhere := who.IsRole() && who.Account != r.after.Account() && r.after.Info.State == identity.Known && len(r.after.AskAWSAuth().Value.MappingsOf(who.Principal)) == 0
	result.Rows = slices.DeleteFunc(result.Rows, func(row Row) bool { return row.principal != who.Principal })
	result.Findings = slices.DeleteFunc(result.Findings, func(f Finding) bool {
		return f.Role != "" && (!strings.EqualFold(f.Role, who.Name) || elsewhere)
	})
	result.Chain = r.chain(who, result.Rows)
	id := r.after.Resolve(who.Principal)
	result.NoSuchRole = r.after.AskRole(who.Principal).State == identity.Absent && len(result.Rows) == 0 && id.Entry == nil && len(r.after.AWSAuth.Value.MappingsOf(who.Principal)) == 0
}

// noteUnread reports what an audit could not see at all.
func (r *review) noteUnread() {
	for _, part := range []struct {
		what        string
		failedReads identity.FailedReads
	}{
		{"The cluster", r.after.AskInfo().FailedReads()},
		{"aws-auth", r.after.AskAWSAuth().FailedReads()},
		{"Some of what runs nodes", r.inventoryAfter().FailedReads},
		{"Certificate requests", identity.CSRsFact.Ask(r.after.View).FailedReads()},
		{"NodeClaims", identity.NodeClaimsFact.Ask(r.after.View).FailedReads()},
	} {
		for _, failedRead := range part.failedReads {
			if !slices.ContainsFunc(r.unsure, func(u unsure) bool { return rootFailure(u.failedReads) == failedRead.Failure }) {
				r.unsure = append(r.unsure, unsure{what: part.what, failedReads: identity.FailedReads{failedRead}})
			}
		}
	}
}
