package rules

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// review is one run of the rules over one change.
type review struct {
	before identity.View
	after  identity.Outcome
	change *identity.Change
	policy Policy
	// audit is set if there is no change, and every consumer is judged as if it were new.
	audit bool

	// The inventories are taken on first use, so that a change that does not need them reads nothing for them.
	inventoryBefore, inventoryAfter func() *identity.Inventory
	// touched has the principals whose identity the change may alter, in order.
	touched      []identity.Principal
	entryChanges map[identity.Principal]*identity.EntryChange
	pairs        []pair
	// restore is set if the change creates aws-auth in an existing cluster; repair if it is any repair.
	restore, repair bool
	fresh           bool

	breakages []*breakage
	byCause   map[sameCause]*breakage
	// broken has the roles for which a breakage is reported.
	broken map[identity.Principal]bool
	unsure []unsure
	// symptoms are those of an audit that no breakage explains.
	symptoms []symptom

	rules    []rule
	running  string
	findings []Finding
}

// pair is one consumer before and after the change. Either side is nil where it does not exist.
type pair struct {
	was, is *identity.Assessment
	// unseen says why it is not known whether the consumer existed.
	unseen identity.FailedReads
	// written is set on a class whose identity the change itself sets; window is the excuse that its allow-until gives.
	written bool
	window  Excuse
}

// altered reports whether the consumer is new, or something that decides its identity has changed.
func (p pair) altered() bool { return p.was == nil || p.is.AlteredFrom(p.was.Consumer) }

func newReview(before identity.View, after identity.Outcome, change *identity.Change, policy Policy) *review {
	return &review{
		before: before, after: after, change: change, policy: policy, broken: map[identity.Principal]bool{}, byCause: map[sameCause]*breakage{},
		inventoryBefore: sync.OnceValue(before.Inventory), inventoryAfter: sync.OnceValue(after.Inventory),
	}
}

func (r *review) run(rules []rule) Result {
	r.rules = rules
	r.pairUp()
	r.findRepair()
	for _, p := range r.pairs {
		if p.is != nil {
			r.compare(p)
		}
	}
	if r.audit {
		r.findSymptoms()
		r.noteUnread()
	}
	for _, rule := range rules {
		r.running = rule.id
		if rule.check != nil {
			rule.check(r)
		} else {
			r.reportBreakages(rule)
		}
	}
	// Errors come first; within a severity the order of the rules stays.
	slices.SortStableFunc(r.findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })

	roles := map[identity.Principal]bool{}
	for _, p := range r.pairs {
		roles[cmp.Or(p.is, p.was).Role] = true
	}
	return Result{
		Findings: r.findings, Needs: r.before.Needs(), Fresh: r.fresh || len(r.pairs) > 0,
		Roles: slices.SortedFunc(maps.Keys(roles), identity.Principal.Compare),
	}
}

// report adds a finding of the running rule, unless it is turned off.
func (r *review) report(f Finding) {
	f.Rule = r.running
	if r.policy.weigh(&f); f.Severity != Off {
		r.findings = append(r.findings, f)
	}
}

// deniedBy reports whether a rule that has run gave a denial.
func (r *review) deniedBy(id string) bool {
	return slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Rule == id && f.Severity == Error })
}

// standing returns the cluster as it is now.
func (r *review) standing() identity.View {
	if r.audit {
		return r.after.View
	}
	return r.before
}

// reportAWSAuth adds a finding against aws-auth itself.
func (r *review) reportAWSAuth(f Finding) {
	f.window = r.awsAuthWindow()
	if f.Location.IsZero() {
		f.Location = r.awsAuthSource()
	}
	r.report(f)
}

func (r *review) awsAuthSource() identity.Source {
	if edits := r.change.AWSAuth; len(edits) > 0 && !edits[len(edits)-1].Source.IsZero() {
		return edits[len(edits)-1].Source
	}
	return identity.Source{Address: identity.AWSAuthName}
}

// editsAWSAuth reports whether aws-auth's own text is under review.
func (r *review) editsAWSAuth() bool { return r.audit || len(r.change.AWSAuth) > 0 }

// awsAuth returns aws-auth before and after. It is for rules that have checked editsAWSAuth.
func (r *review) awsAuth() (was, is *identity.AWSAuth) {
	return r.before.AskAWSAuth().Value, r.after.AskAWSAuth().Value
}

// entryChange returns what the change does to a principal's entry, or nil.
func (r *review) entryChange(p identity.Principal) *identity.EntryChange {
	if r.entryChanges == nil {
		r.entryChanges = map[identity.Principal]*identity.EntryChange{}
		for i := range r.change.Entries {
			if c := &r.change.Entries[i]; c.Action != identity.Keep {
				r.entryChanges[c.Principal()] = c
			}
		}
	}
	return r.entryChanges[p]
}
