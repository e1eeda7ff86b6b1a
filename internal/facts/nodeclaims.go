package facts

import (
	"cmp"
	"context"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var claimResources = []resource{
	{"karpenter.sh", "nodeclaims", "NodeClaim", []string{"v1", "v1beta1"}},
	{"karpenter.sh", "machines", "Machine", []string{"v1alpha5"}},
}

type claimObject struct {
	Metadata Metadata `json:"metadata"`
	Spec     struct {
		NodeClassRef struct {
			Group string `json:"group"`
			Name  string `json:"name"`
		} `json:"nodeClassRef"`
	} `json:"spec"`
	Status struct {
		ProviderID string      `json:"providerID"`
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

// claim returns the object as the core sees it, and false once it has registered.
func (o *claimObject) claim(kind string) (identity.NodeClaim, bool) {
	claim := identity.NodeClaim{
		Kind: kind, Name: o.Metadata.Name, Since: o.Metadata.CreationTimestamp, Instance: instanceID(o.Status.ProviderID),
		Class: o.Spec.NodeClassRef.Name, AutoMode: o.Spec.NodeClassRef.Group == identity.AutoModeGroup,
	}
	for _, c := range o.Status.Conditions {
		holds := c.Status == string(metav1.ConditionTrue)
		switch strings.TrimPrefix(c.Type, "Machine") {
		case "Registered":
			if holds {
				return claim, false
			}
		case "Launched":
			if claim.Launched = holds; !holds && c.Reason != "AwaitingReconciliation" {
				claim.LaunchError = cmp.Or(c.Message, c.Reason)
			}
			if at, err := time.Parse(time.RFC3339, c.LastTransitionTime); err == nil && holds {
				claim.Since = at
			}
		}
	}
	return claim, true
}

func (s *Session) nodeClaims(ctx context.Context) identity.Fact[[]identity.NodeClaim] {
	kinds := make([]identity.Fact[[]identity.NodeClaim], len(claimResources))
	eachOf(claimResources, func(i int, r resource) {
		objects, _, err := listCustom[claimObject](ctx, s.kube, r)
		if kinds[i] = known([]identity.NodeClaim{}, time.Now()); err != nil {
			kinds[i] = identity.Failed[[]identity.NodeClaim](s.kubeFailure("list "+r.plural+"."+r.group, err))
		}
		for j := range objects {
			if claim, waiting := objects[j].claim(r.kind); waiting {
				kinds[i].Value = append(kinds[i].Value, claim)
			}
		}
	})
	return joined(kinds)
}
