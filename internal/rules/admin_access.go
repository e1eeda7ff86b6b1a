package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// The requester, or the last visible administrator, loses access.
var adminAccess = rule{id: "admin-access", check: func(r *review) {
	if r.audit || r.policy.NewCluster || r.deniedBy(awsAuthUnreadableID) || slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Rule == requesterLockoutID }) {
		return
	}
	if loss := r.requesterLoss(); loss.what != "" {
		r.reportAWSAuth(Finding{
			Severity: Warning, Role: loss.who.Spelled, Fix: loss.fix(),
			Message: fmt.Sprintf("aws-auth: you (%s) would be %s, and may be unable to undo this yourself.", loss.name(), loss.what),
		})
		return
	}
	names, where := r.administratorsTouched()
	if len(names) == 0 {
		return
	}
	if had, _ := (administrators{View: r.before, inventory: r.inventoryBefore()}).exist(); !had {
		return
	}
	if has, _ := (administrators{View: r.after.View, inventory: r.inventoryAfter(), granted: r.change.Policies}).exist(); has {
		return
	}
	r.reportAWSAuth(Finding{
		Severity: Warning, Location: where,
		Message: "The last visible administrator (" + phrase.List(names) + ") would lose access. Only the cluster's creator, or someone who can create access entries, could get back in.",
		Fix:     Fix{Text: "Keep one person's role with system:masters in aws-auth, or with " + identity.AdminPolicy + " on an access entry."},
	})
}}

// administratorsTouched names the administrators whose access the change touches, and where it does.
func (r *review) administratorsTouched() (names []string, where identity.Source) {
	if r.change.Mode != nil {
		where = r.change.Mode.Source
	}
	for _, p := range r.touched {
		m, _ := r.before.AskAWSAuth().Value.Lookup(p)
		entry := r.entryChange(p)
		revoked := slices.IndexFunc(r.change.Policies, func(c identity.PolicyChange) bool { return c.Principal == p && c.Remove })
		switch {
		case (revoked >= 0 || entry != nil && entry.Action != identity.Create) && slices.Contains(identity.AdminEntriesFact.Ask(r.before).Value, p):
			names = append(names, p.Kind+"/"+p.Name)
		case m != nil && slices.Contains(m.Groups, identity.GroupMasters):
			names = append(names, named(m))
		default:
			continue
		}
		if entry != nil {
			where = entry.Entry.Source
		} else if revoked >= 0 {
			where = r.change.Policies[revoked].Source
		}
	}
	return names, where
}
