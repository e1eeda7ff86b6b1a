package explain

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// RequesterLoss says what the change would do to its requester, as a clause.
func RequesterLoss(loss compare.RequesterLoss) string {
	what := "taken out of " + phrase.List(loss.Groups)
	switch loss.Loss {
	case compare.Unmapped:
		what = "unmapped"
	case compare.MappedAsNode, compare.CreatorMappedAsNode:
		what = "mapped as a node"
	case compare.Demoted, compare.NoLoss:
	}
	return fmt.Sprintf("you (%s) would be %s", loss.Name(), what)
}

// KeepAccess returns the fix by which the requester keeps what they have.
func KeepAccess(loss compare.RequesterLoss) fix.Fix {
	if loss.Mapping == nil {
		return fix.Advice("To keep your access, keep your account in mapAccounts.")
	}
	return fix.New("To keep your access, keep this in "+loss.Mapping.Key()+":", fix.PutMapping{Mapping: loss.Mapping})
}
