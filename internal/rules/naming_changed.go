package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// A role's username goes from one node template to another, and nothing shows how its nodes are named.
var namingChanged = rule{id: "naming-changed", check: func(r *review) {
	reported := map[identity.Principal]bool{}
	for _, p := range r.pairs {
		if p.was == nil || p.is == nil || p.was.Health() != identity.Working || p.is.Health() != identity.Working ||
			p.is.Role != p.was.Role || p.is.Needs.Naming != identity.NamingUnknown || reported[p.is.Role] || r.broken[p.is.Role] {
			continue
		}
		from, to := p.was.Identity.Username, p.is.Identity.Username
		// A consumer whose naming is known speaks for the role, but not for a custom image that shares it.
		settled := p.is.Kind == identity.KindMapping && len(r.inventoryAfter().Using(p.is.Role)) > 0
		if settled || identity.NamingOf(from) == identity.NamingOf(to) {
			continue
		}
		reported[p.is.Role] = true
		b := &breakage{Problem: identity.Problem{Faults: identity.WrongUsername}, pairs: []pair{p}}
		r.blame(b)
		r.report(Finding{
			Severity: Warning, Role: p.is.RoleName, Location: b.location, window: b.window,
			Message: fmt.Sprintf("%s: the username of role %s goes from %s to %s, and the guard cannot see how its nodes are named. "+
				"With the wrong one they cannot register.", p.is, p.is.RoleName, from, to),
			Fix: Fix{Text: "Use {{EC2PrivateDNSName}} (EC2_LINUX) for nodes named ip-…, and {{SessionName}} (EC2) for nodes named by instance ID alone."},
		})
	}
}}
