package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

var volumeKey = Rule{
	ID:      string(identity.VolumeKey),
	Summary: "The KMS key that a node class names for its volumes is missing, not enabled or asymmetric.",
	doors:   everyDoor,
	check:   eachBreakage(identity.VolumeKey, fixVolumeKey),
	cause:   whyKeyIsUnusable,
}

func whyKeyIsUnusable(e evidence, b compare.Breakage) string {
	name, key := "volume key "+phrase.Quote(b.Key), e.After().AskKMSKey(b.Key)
	switch {
	case key.State == identity.Absent:
		return name + " does not exist in " + e.Before().Region
	case !key.Value.Symmetric:
		return name + " is not a symmetric encryption key, the only kind that EBS takes"
	}
	return name + " is " + key.Value.State + ", not Enabled"
}

func fixVolumeKey(c *compare.Comparison, b compare.Breakage) fix.Fix {
	const useAnother = "Set kmsKeyID to an enabled symmetric key of the cluster's region, or remove it to use the default key."
	const orRevive = useAnother + " If the key was not retired on purpose, bring it back instead:"
	key := c.After().AskKMSKey(b.Key).Value
	switch {
	case key.Symmetric && key.State == "Disabled":
		return fix.New(orRevive, fix.EnableKey{KeyARN: key.ARN})
	case key.Symmetric && key.State == "PendingDeletion":
		return fix.New(orRevive, fix.CancelKeyDeletion{KeyARN: key.ARN}, fix.EnableKey{KeyARN: key.ARN})
	}
	return fix.Advice(useAnother)
}
