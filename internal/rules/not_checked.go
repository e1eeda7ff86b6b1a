package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// NotChecked is the ID of the rule that reports what a failed read left undecided.
const NotChecked = "not-checked"

// Unchecked returns the warning for a failure that is tied to no consumer.
func Unchecked(why identity.Failure) Finding {
	return Finding{Rule: NotChecked, Severity: Warning, Failure: &why, Message: "Not checked: " + why.Reason + ".", Fix: Fix{Text: why.Fix}}
}

// unsure is something that could not be checked.
type unsure struct {
	role           identity.Principal
	roleName, what string
	location       identity.Source
	failedReads    identity.FailedReads
	excuse, window Excuse
	// likely is what the facts at hand suggest.
	likely string
}

func (r *review) noteUnsure(p pair, failedReads identity.FailedReads, likely *breakage) {
	a := p.is
	b := &breakage{Problem: identity.Problem{Faults: identity.NoLogin}, pairs: []pair{p}}
	r.blame(b)
	u := unsure{a.Role, a.RoleName, a.String(), b.location, failedReads, r.excuse(p), b.window, ""}
	switch {
	case a.Kind == identity.KindMapping:
		u.what = "role " + a.RoleName
	case a.RoleName != "":
		u.what += " (role " + a.RoleName + ")"
	}
	line := a.Identity.Mapping
	switch {
	case likely != nil:
		u.likely = "On the last known facts, " + r.causeOf(likely) + "."
	case !a.Undecided || a.Role.IsZero() || a.Role.Account == identity.UnknownAccount || a.Identity.Entry != nil || !r.after.AWSAuth.Decided():
	case line == nil && len(a.Mappings) > 0:
		u.likely = "Its item cannot match: " + r.whyNoMatch(a.Mappings[0]) + "."
	case line == nil && !slices.ContainsFunc(failedReads, func(d identity.FailedRead) bool { return d.Origin != identity.FromEKS }):
		u.likely = "Role " + a.RoleName + " is not in aws-auth, so it needs an access entry."
	case line != nil && r.after.Lacks(a.Consumer, line.Username, line.Groups) != 0:
		u.likely = fmt.Sprintf("Unless an access entry covers role %s, its nodes will not work with the username %s and the groups %s.",
			a.RoleName, phrase.Quote(line.Username), phrase.QuotedList(line.Groups))
	}
	r.unsure = append(r.unsure, u)
}

// A fact that the verdict needs could not be read. Unknown is never taken for absent, nor for fine.
var notChecked = rule{id: NotChecked, check: func(r *review) {
	usual := Warning
	if r.policy.DenyUnknown {
		usual = Error
	}
	gaps := slices.DeleteFunc(slices.Clone(r.change.Unresolved), func(gap identity.Unresolved) bool { return gap.OnlyIfNeeded })
	for _, gap := range gaps {
		f := Unchecked(gap.Failure)
		f.Severity, f.Location = usual, gap.Source
		r.report(f)
	}

	// One failure is one finding, however many consumers it leaves undecided.
	type cause struct {
		failure        identity.Failure
		severity       Severity
		excuse, window Excuse
	}
	var order []cause
	grouped := map[cause][]unsure{}
	for _, u := range r.unsure {
		if r.denied(u.roleName) || !r.audit && r.deniedBy(awsAuthUnreadableID) || u.failedReads[0].Origin == identity.FromGuard && r.reportedUnreadable(u.failedReads[0].Reason) {
			continue
		}
		if slices.ContainsFunc(gaps, func(gap identity.Unresolved) bool { return gap.Failure == rootFailure(u.failedReads) }) {
			continue
		}
		key := cause{rootFailure(u.failedReads), r.policy.severity(NotChecked, u.roleName, usual), u.excuse, u.window}
		if key.severity != Error {
			key.excuse, key.window = Excuse{}, Excuse{}
		}
		if grouped[key] == nil {
			order = append(order, key)
		}
		grouped[key] = append(grouped[key], u)
	}
	for _, key := range order {
		var things, likely []string
		roles := map[string]bool{}
		first := grouped[key][0]
		for _, u := range grouped[key] {
			if likely = append(likely, u.likely); !roles[u.roleName] || u.what != "role "+u.roleName {
				things = append(things, u.what)
			}
			roles[u.roleName] = true
		}
		f := Finding{
			Rule: NotChecked, Severity: key.severity, Excuse: key.excuse, window: key.window, Location: first.location,
			Failure: &key.failure, Fix: Fix{Text: key.failure.Fix},
			Message: phrase.Sentences(headline(things)+" could not be checked: "+key.failure.Reason+".", cmp.Or(likely...), others(things)),
		}
		if r.editsAWSAuth() && !r.audit && r.after.AWSAuth.State == identity.Absent {
			f.Message = "aws-auth would be deleted, and " + f.Message
		}
		if len(roles) == 1 {
			f.Role = first.roleName
		}
		if r.policy.excuse(&f); f.Severity != Off {
			r.findings = append(r.findings, f)
		}
	}
}}

// rootFailure picks the failure that the others most likely follow from: DescribeCluster's comes first.
func rootFailure(failedReads identity.FailedReads) identity.Failure {
	at := slices.IndexFunc(failedReads, func(d identity.FailedRead) bool { return d.Action == identity.DescribeCluster })
	if at < 0 {
		at = slices.IndexFunc(failedReads, func(d identity.FailedRead) bool { return d.Origin.IsCore() })
	}
	return failedReads[max(at, 0)].Failure
}

// denied reports whether a denial for the role stands without the missing facts.
func (r *review) denied(role string) bool {
	return role != "" && slices.ContainsFunc(r.breakages, func(b *breakage) bool {
		return b.severity == Error && b.excuse.Kind == "" && strings.EqualFold(b.lead().RoleName, role) && r.policy.severity(b.rule, role, Error) == Error
	})
}

func (r *review) reportedUnreadable(reason string) bool {
	return slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Rule == awsAuthUnreadableID && strings.Contains(f.Message, reason) })
}
