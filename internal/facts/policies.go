package facts

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

func (s *Session) accessPolicies(ctx context.Context, p identity.Principal) identity.Fact[[]identity.Policy] {
	last := recall(&s.memory, func(c *identity.Cluster) identity.Fact[[]identity.Policy] { return c.Policies[p] })
	entry := recall(&s.memory, func(c *identity.Cluster) identity.Fact[identity.Entry] { return c.Entries[p] })
	if entry.ReadAt.Before(s.Arrived) {
		entry = s.entry(ctx, p)
	}
	switch {
	case entry.Failure != nil:
		return orLastKnown(last, *entry.Failure)
	case entry.State == identity.Absent:
		return known([]identity.Policy{}, entry.ReadAt)
	}
	arn := entry.Value.ARN
	held, at, err := call(ctx, s, &s.policies, listAccessPolicies, arn, func(ctx context.Context) ([]identity.Policy, error) {
		input := &eks.ListAssociatedAccessPoliciesInput{ClusterName: &s.name, PrincipalArn: &arn}
		pages := eks.NewListAssociatedAccessPoliciesPaginator(s.aws.eks, input)
		return allPages(ctx, pages, policiesOf)
	})
	if err != nil {
		return orLastKnown(last, s.awsFailure(listAccessPolicies, err))
	}
	policies := known(held, at)
	s.memory.change(func(c *identity.Cluster) { c.Policies[p] = newer(c.Policies[p], policies) })
	return policies
}

func policiesOf(page *eks.ListAssociatedAccessPoliciesOutput) []identity.Policy {
	var policies []identity.Policy
	for _, held := range page.AssociatedAccessPolicies {
		policies = append(policies, identity.Policy{
			Name:        identity.LastSegment(aws.ToString(held.PolicyArn)),
			ClusterWide: held.AccessScope != nil && held.AccessScope.Type == ekstypes.AccessScopeTypeCluster,
		})
	}
	return policies
}
