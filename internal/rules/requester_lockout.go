package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

const requesterLockoutID = "requester-lockout"

// The requester unmaps themselves, or maps themselves as a node, and no administrator is left to undo it.
var requesterLockout = rule{id: requesterLockoutID, check: func(r *review) {
	loss := r.requesterLoss()
	if !loss.lockedOut {
		return
	}
	found, failedReads := administrators{View: r.after.View, inventory: r.inventoryAfter(), fresh: true}.exist()
	if failedReads.Add(loss.failedReads...); found {
		return
	}
	if len(failedReads) > 0 {
		r.unsure = append(r.unsure, unsure{loss.who.Principal, loss.who.Spelled, "the access of " + loss.name(), r.awsAuthSource(), failedReads, r.repairOrNone(), r.awsAuthWindow(), ""})
		return
	}
	fix := loss.fix()
	fix.Text = "Add another administrator first, and log in as them. " + fix.Text
	r.reportAWSAuth(Finding{
		Severity: Error, Role: loss.who.Spelled, Fix: fix,
		Message: fmt.Sprintf("aws-auth: you (%s) would be %s, and no other administrator is visible in aws-auth or the access entries. "+
			"No one might be left to undo this.", loss.name(), loss.what),
	})
}}

// accessLoss is what a change takes from the one who asks for it.
type accessLoss struct {
	who identity.ARN
	// what is empty if nothing is lost.
	what        string
	lockedOut   bool
	mapping     *identity.Mapping
	failedReads identity.FailedReads
}

func (l accessLoss) name() string { return l.who.Kind + "/" + l.who.Spelled }

func (l accessLoss) fix() Fix {
	if l.mapping == nil {
		return Fix{Text: "To keep your access, keep your account in mapAccounts."}
	}
	return Fix{Text: "To keep your access, keep this in " + l.mapping.Key() + ":", Mapping: l.mapping}
}

func (r *review) requesterLoss() accessLoss {
	who, ok := identity.ParseARN(r.change.Requester)
	if !ok || !r.editsAWSAuth() {
		return accessLoss{}
	}
	p := who.Principal
	before, after := r.awsAuth()
	was, _ := before.Lookup(p)
	is, opaque := after.Lookup(p)
	loss := accessLoss{who: who, mapping: was}
	asNode := func(m *identity.Mapping) bool { return m != nil && strings.HasPrefix(m.Username, identity.NodePrefix) }
	switch {
	case opaque != nil, asNode(was), was == nil && !before.AllowsAccount(p.Account):
		return accessLoss{}
	case is == nil && (was != nil || !after.AllowsAccount(p.Account)):
		loss.what, loss.lockedOut = "unmapped", true
	case asNode(is) || is != nil && is.ForNodes() && (was == nil || !was.ForNodes()) && !slices.Contains(is.Groups, identity.GroupMasters):
		loss.what, loss.lockedOut = "mapped as a node", true
	case was != nil && !slices.Contains(is.Groups, identity.GroupMasters):
		lost := slices.DeleteFunc(slices.Clone(was.Groups), func(group string) bool { return slices.Contains(is.Groups, group) })
		if hasEntry := r.before.HasEntry(p); len(lost) == 0 || hasEntry || r.before.AskMode() == identity.ModeAPI {
			return accessLoss{}
		}
		loss.what = "taken out of " + phrase.List(lost)
		return loss
	default:
		return accessLoss{}
	}
	r.fresh = true
	id := r.before.Resolve(p)
	if id.Entry != nil && !id.Stale && len(id.FailedReads) == 0 || id.Mode == identity.ModeAPI {
		return accessLoss{} // They are not here through aws-auth.
	}
	loss.failedReads = id.FailedReads
	return loss
}
