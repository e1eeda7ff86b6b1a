package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// A working entry is deleted and made again, and nothing covers its nodes in between.
var entryGap = rule{id: "entry-gap", check: func(r *review) {
	reported := map[identity.Principal]bool{}
	for _, p := range r.pairs {
		if p.was == nil || p.is == nil || p.is.Kind == identity.KindMapping || p.was.Health() != identity.Working ||
			p.was.Identity.Via != identity.ViaEntry || reported[p.is.Role] || r.broken[p.is.Role] {
			continue
		}
		change := r.entryChange(p.was.Role)
		if change == nil || change.Action != identity.Recreate {
			continue
		}
		reported[p.is.Role] = true
		effect := "its nodes cannot log in, and may turn NotReady"
		if id := p.was.Identity; id.Mode == identity.ModeBoth && id.Mapping != nil && r.before.Lacks(p.was.Consumer, id.Mapping.Username, id.Mapping.Groups) == 0 {
			effect = "its nodes rest on the role's line in aws-auth alone"
		}
		r.report(Finding{
			Severity: Warning, Role: p.is.RoleName, Location: change.Entry.Source,
			Message: fmt.Sprintf("%s: the access entry of role %s would be deleted and made again. In the gap, or for longer if the apply fails there, %s.",
				p.is, p.is.RoleName, effect),
			Fix: Fix{Text: "If only the resource's address changes, use a moved block. Otherwise apply it on its own, at a quiet time."},
		})
	}
}}
