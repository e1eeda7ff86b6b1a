package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

var roleInvalid = Rule{
	ID:      string(identity.RoleInvalid),
	Summary: "A node class's spec.role is not something that Karpenter can turn into a role.",
	doors:   everyDoor,
	check:   eachBreakage(identity.RoleInvalid, fixInvalidRole),
	cause:   whyRoleIsInvalid,
}

func whyRoleIsInvalid(_ evidence, b compare.Breakage) string {
	written := b.Lead().Class.Role
	cause := "spec.role is " + phrase.Quote(written)
	switch {
	case written == "":
		return "neither spec.role nor spec.instanceProfile is set"
	case !b.Lead().Role.IsZero():
		return cause + ", and Karpenter releases that serve v1beta1 accept only a bare name there"
	case identity.HasVariable(written):
		return cause + ", which holds a variable that was never expanded"
	}
	return cause + ", and a role's name is 1 to 64 letters, digits and +=,.@_-"
}

func fixInvalidRole(_ *compare.Comparison, b compare.Breakage) fix.Fix {
	lead := b.Lead()
	if lead.Role.IsZero() {
		return fix.Advice("Set spec.role to the node role's name; if the file is a template, render it first (envsubst, helm template).")
	}
	return fix.New("Set spec.role to "+lead.RoleName+".", fix.SetClassRole{Class: lead.Class, Role: lead.RoleName})
}
