package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// The KMS key that a node class names for its volumes is missing, not enabled or asymmetric.
var volumeKey = rule{id: string(identity.VolumeKey),
	cause: func(r *review, b *breakage) string {
		name := "volume key " + phrase.Quote(b.Key)
		switch key := r.after.AskKMSKey(b.Key); {
		case key.State == identity.Absent:
			return name + " does not exist in " + r.before.Region
		case !key.Value.Symmetric:
			return name + " is not a symmetric encryption key, the only kind that EBS takes"
		default:
			return name + " is " + key.Value.State + ", not Enabled"
		}
	},
	fix: func(r *review, b *breakage) Fix {
		const other = "Set kmsKeyID to an enabled symmetric key of the cluster's region, or remove it to use the default key."
		key := r.after.AskKMSKey(b.Key).Value
		enable := r.aws("kms", "enable-key", "--key-id", key.ARN)
		const orRevive = other + " If the key was not retired on purpose, bring it back instead:"
		switch {
		case key.Symmetric && key.State == "Disabled":
			return Fix{Text: orRevive, Commands: []string{enable}}
		case key.Symmetric && key.State == "PendingDeletion":
			return Fix{Text: orRevive, Commands: []string{r.aws("kms", "cancel-key-deletion", "--key-id", key.ARN), enable}}
		}
		return Fix{Text: other}
	},
}
