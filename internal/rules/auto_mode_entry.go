package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// EKS makes the entry and its policy only for the built-in class.
var autoModeEntry = Rule{
	ID:      string(identity.AutoModeEntry),
	Summary: "An Auto Mode node role lacks its EC2 access entry, or that entry's policy.",
	doors:   everyDoor,
	check:   eachBreakage(identity.AutoModeEntry, fix.GiveIdentity),
	cause:   whatAutoModeLacks,
}

func whatAutoModeLacks(_ evidence, b compare.Breakage) string {
	role := explain.Role(b.Lead())
	if b.Faults == identity.NoAutoModePolicy {
		return role + " has an EC2 access entry, but not " + identity.AutoNodePolicy + " for the whole cluster"
	}
	return role + " has no access entry, and Auto Mode needs one of type EC2 with " + identity.AutoNodePolicy + "; aws-auth will not do"
}
