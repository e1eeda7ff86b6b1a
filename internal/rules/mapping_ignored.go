package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// A node role is only in aws-auth, which EKS does not read in API mode.
var mappingIgnored = rule{id: string(identity.MappingIgnored), fix: (*review).remedy, cause: func(r *review, b *breakage) string {
	if p := b.pairs[0]; !p.altered() && p.was.Identity.Entry != nil {
		return roleOf(b.lead()) + " would lose its access entry, and API mode ignores its line in aws-auth"
	}
	if r.change.Mode != nil {
		return roleOf(b.lead()) + " has no access entry, and API mode would ignore its line in aws-auth"
	}
	return roleOf(b.lead()) + " has no access entry, and the cluster is in API mode, which ignores aws-auth"
}}
