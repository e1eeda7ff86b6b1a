package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// An Auto Mode node role lacks the EC2 access entry, or its policy, that EKS makes only for the built-in class.
var autoModeEntry = rule{id: string(identity.AutoModeEntry), fix: (*review).remedy, cause: func(_ *review, b *breakage) string {
	if b.Faults == identity.NoAutoModePolicy {
		return roleOf(b.lead()) + " has an EC2 access entry, but not " + identity.AutoNodePolicy + " for the whole cluster"
	}
	return roleOf(b.lead()) + " has no access entry, and Auto Mode needs one of type EC2 with " + identity.AutoNodePolicy + "; aws-auth will not do"
}}
