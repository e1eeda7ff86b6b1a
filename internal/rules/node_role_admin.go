package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// A node role is in system:masters, which makes an administrator of every pod that can reach the instance's credentials.
var nodeRoleAdmin = rule{id: "node-role-admin", check: func(r *review) {
	reported := map[identity.Principal]bool{}
	for _, p := range r.pairs {
		if p.is == nil || reported[p.is.Role] || r.broken[p.is.Role] {
			continue
		}
		line := p.is.Identity.Mapping
		if p.is.Identity.Via != identity.ViaMapping || !p.is.Identity.In(identity.GroupMasters) || p.was != nil && p.was.Identity.In(identity.GroupMasters) {
			continue
		}
		reported[p.is.Role] = true
		r.reportAWSAuth(Finding{
			Severity: Warning, Role: p.is.RoleName, Location: line.Source(),
			Message: fmt.Sprintf("aws-auth %s: node role %s is in system:masters, so any pod that reaches a node's credentials is a cluster administrator.",
				line.Place(), p.is.RoleName),
			Fix: Fix{Text: "Take system:masters out of its groups: nodes do not need it. Anything else that relies on it needs a separate role first."},
		})
	}
}}
