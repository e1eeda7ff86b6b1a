package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var entryWrongType = Rule{
	ID:      string(identity.EntryWrongType),
	Summary: "A node role's access entry is of a type that does not give its nodes their identity.",
	doors:   everyDoor,
	check:   eachBreakage(identity.EntryWrongType, fix.GiveIdentity),
	cause:   whyEntryIsWrong,
}

func whyEntryIsWrong(e evidence, b compare.Breakage) string {
	id := b.Lead().Identity
	has := " has "
	if !id.Entry.Source.IsZero() {
		has = " would have "
	}
	cause := explain.Role(b.Lead()) + has + id.Entry.Describe()
	if id.Mapping != nil && id.Mode != identity.ModeAPI {
		cause += ", which overrides aws-auth"
	}
	return cause + "; these nodes need the type " + string(fix.NeededIdentity(e.Comparison, b).EntryType())
}
