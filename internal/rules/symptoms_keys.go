package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// keySuspect names the customer-managed keys that a consumer's volumes may be encrypted with, and says what their
// launcher needs. Whether it has that cannot be read in general, so a key is only ever a suspect.
func (r *review) keySuspect(a *identity.Assessment) (evidence, fix string) {
	var names, suspects, unread []string
	if a != nil && a.Class != nil {
		names = slices.Clone(a.Class.VolumeKeys)
	}
	// A volume that names no key uses the default one, even beside a volume that does.
	named, defaultKey := len(names), identity.DefaultKeyFact.Ask(r.after.View)
	if defaultKey.Failure != nil {
		evidence = "The account's default EBS key is unknown: " + defaultKey.Failure.Reason + "."
	} else if defaultKey.Value != "" && !slices.Contains(names, defaultKey.Value) {
		names = append(names, defaultKey.Value)
	}
	for i, name := range names {
		whose := "the account's default EBS key"
		if i < named {
			whose = "the class's volume key"
		}
		switch key := r.after.AskKMSKey(name); {
		case key.Failure != nil:
			evidence, unread = phrase.Sentences(evidence, fmt.Sprintf("Nothing is known of %s %s: %s.", whose, name, key.Failure.Reason)), append(unread, name)
		case key.State == identity.Absent || key.Value.CustomerManaged && !key.Value.Enabled():
			return phrase.Sentences(evidence, fmt.Sprintf("No volume can be encrypted with %s %s, which is %s.", whose, name, cmp.Or(key.Value.State, "missing"))),
				"Enable that key again, or name an enabled one in kmsKeyID for every volume."
		case key.Value.CustomerManaged:
			suspects = append(suspects, key.Value.ARN)
			evidence = phrase.Sentences(evidence, fmt.Sprintf("A suspect is %s %s: it is customer-managed, and EC2 ends an instance at once if its launcher may not use it.", whose, key.Value.ARN))
		}
	}
	switch {
	case len(suspects) > 0:
		fix = "See that " + launcherNeeds(a, suspects)
	case len(unread) > 0:
		fix = "If that key is customer-managed, see that " + launcherNeeds(a, []string{"<KEY ARN>"})
	}
	return evidence, fix
}

func launcherNeeds(a *identity.Assessment, keys []string) string {
	launcher := "Karpenter's controller role"
	if a != nil && a.Kind == identity.KindNodeGroup {
		return "the key's policy lets the service-linked role AWSServiceRoleForAutoScaling use it and create grants."
	} else if a != nil && a.Needs.Compute == identity.OnAutoMode {
		launcher = "the cluster's IAM role"
	}
	return launcher + " (not the node role) has this statement, and that the key's policy lets IAM grant it: " +
		`{"Effect": "Allow", "Action": ["kms:CreateGrant", "kms:Decrypt", "kms:DescribeKey", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncrypt*"], "Resource": ` + phrase.QuotedList(keys) + "}"
}
