package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Entries are made and the mode is switched in an order that EKS refuses, or that locks nodes out on the way. A switch cannot be undone.
var modeOrder = rule{id: "mode-order", check: func(r *review) {
	r.checkEntriesAllowed()
	mode := r.change.Mode
	if mode == nil || mode.Mode != identity.ModeAPI || mode.Stepwise || r.policy.NewCluster || !r.after.Everyone {
		return
	}
	if r.before.AskMode() == identity.ModeConfigMap {
		r.report(Finding{
			Severity: Error, Location: mode.Source,
			Message: "The mode would go from CONFIG_MAP straight to API, which EKS refuses: the apply would fail part of the way through.",
			Fix:     Fix{Text: "Apply API_AND_CONFIG_MAP first, with the access entries. Set API in a second apply."},
		})
		return
	}
	between := &identity.Change{Mode: mode, Roles: r.change.Roles, Entries: slices.DeleteFunc(slices.Clone(r.change.Entries),
		func(c identity.EntryChange) bool {
			return (c.Action == identity.Create || c.Action == identity.Update) && !c.BeforeMode
		})}
	halfway, reported := r.before.With(between), map[identity.Principal]bool{}
	for _, p := range r.pairs {
		if p.was == nil || p.is == nil || p.was.Health() != identity.Working || p.is.Leaving || reported[p.was.Role] || r.broken[p.was.Role] {
			continue
		}
		entry := r.entryChange(p.was.Role)
		if entry == nil || halfway.Assess(p.was.Consumer).Faults&identity.NoLogin == 0 {
			continue
		}
		reported[p.was.Role] = true
		r.report(Finding{
			Severity: Error, Role: p.was.RoleName, Location: mode.Source,
			Message: fmt.Sprintf("%s: the mode may become API before %s gives role %s its access entry. Its nodes would be locked out in between, "+
				"and for longer if the apply stops there; the switch cannot be undone.", p.was, entry.Entry.Source.Address, p.was.RoleName),
			Fix: Fix{Text: "Use two applies: first the entry, with the mode still API_AND_CONFIG_MAP, then the mode."},
		})
	}
}}

func (r *review) checkEntriesAllowed() {
	at := slices.IndexFunc(r.change.Entries, func(c identity.EntryChange) bool { return c.Action != identity.Remove && c.Action != identity.Keep })
	if at < 0 || r.after.AskMode() != identity.ModeConfigMap {
		return
	}
	entry := r.change.Entries[at].Entry
	r.report(Finding{
		Severity: Error, Role: identity.LastSegment(entry.ARN), Location: entry.Source,
		Message: fmt.Sprintf("%s would get %s, but the mode is CONFIG_MAP, in which EKS refuses entries: the apply would fail there.",
			identity.LastSegment(entry.ARN), entryOf(&entry)),
		Fix: Fix{Text: "Set the cluster's authentication mode to API_AND_CONFIG_MAP, which cannot be undone, or map the role in aws-auth instead."},
	})
}
