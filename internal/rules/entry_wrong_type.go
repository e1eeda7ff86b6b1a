package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// A node role's access entry is of a type that does not give its nodes their identity.
var entryWrongType = rule{id: string(identity.EntryWrongType), fix: (*review).remedy, cause: func(r *review, b *breakage) string {
	a := b.lead()
	verb := " has "
	if !a.Identity.Entry.Source.IsZero() {
		verb = " would have "
	}
	cause := roleOf(a) + verb + entryOf(a.Identity.Entry)
	if a.Identity.Mapping != nil && a.Identity.Mode != identity.ModeAPI {
		cause += ", which overrides aws-auth"
	}
	return cause + "; these nodes need the type " + string(r.wanted(b).EntryType())
}}
