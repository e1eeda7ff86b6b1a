package facts

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// entriesDisabled reports whether EKS refused because the cluster is in CONFIG_MAP mode.
func entriesDisabled(err error) bool {
	return errorCode(err) == "InvalidRequestException" && strings.Contains(err.Error(), "API_AND_CONFIG_MAP")
}

// listEntries returns the ARN of each principal's entry: of all, or of those that hold a policy.
func (s *Session) listEntries(ctx context.Context, policyARN string) (map[identity.Principal]string, time.Time, error) {
	return call(ctx, s, &s.entryLists, listAccessEntries, policyARN, func(ctx context.Context) (map[identity.Principal]string, error) {
		input := &eks.ListAccessEntriesInput{ClusterName: &s.name}
		if policyARN != "" {
			input.AssociatedPolicyArn = &policyARN
		}
		pages := eks.NewListAccessEntriesPaginator(s.aws.eks, input)
		arns, err := allPages(ctx, pages, func(page *eks.ListAccessEntriesOutput) []string { return page.AccessEntries })
		list := make(map[identity.Principal]string, len(arns))
		for _, arn := range arns {
			if p := identity.PrincipalOf(arn); !p.IsZero() {
				list[p] = arn
			}
		}
		return list, err
	})
}

func (s *Session) rememberedList() identity.Fact[map[identity.Principal]string] {
	return recall(&s.memory, func(c *identity.Cluster) identity.Fact[map[identity.Principal]string] { return c.EntryList })
}

func (s *Session) isFresh(list identity.Fact[map[identity.Principal]string]) bool {
	return list.State == identity.Known && !list.ReadAt.Before(s.Arrived)
}

func (s *Session) readEntryList(ctx context.Context, _ []identity.Need) Update {
	list := s.entryList(ctx)
	return func(c *identity.Cluster) { c.EntryList, c.EntryListIsCached = list, false }
}

func (s *Session) entryList(ctx context.Context) identity.Fact[map[identity.Principal]string] {
	if list := s.rememberedList(); s.isFresh(list) {
		return list
	}
	arns, at, err := s.listEntries(ctx, "")
	if err != nil && !entriesDisabled(err) {
		return orLastKnown(s.rememberedList(), s.awsFailure(listAccessEntries, err))
	}
	list := known(arns, at)
	s.memory.change(func(c *identity.Cluster) {
		if !at.After(c.EntryList.ReadAt) {
			return
		}
		c.EntryList = list
		maps.DeleteFunc(c.Entries, func(p identity.Principal, entry identity.Fact[identity.Entry]) bool {
			return entry.ReadAt.Before(at) && (entry.State == identity.Absent || list.Value[p] != entry.Value.ARN)
		})
	})
	return list
}

func (s *Session) adminEntries(ctx context.Context) identity.Fact[[]identity.Principal] {
	partition := recall(&s.memory, (*identity.Cluster).Partition)
	arns, at, err := s.listEntries(ctx, identity.PolicyARN(partition, identity.AdminPolicy))
	if err != nil && !entriesDisabled(err) {
		last := recall(&s.memory, func(c *identity.Cluster) identity.Fact[[]identity.Principal] { return c.AdminEntries })
		return orLastKnown(last, s.awsFailure(listAccessEntries, err))
	}
	admins := known(slices.AppendSeq([]identity.Principal{}, maps.Keys(arns)), at)
	slices.SortFunc(admins.Value, identity.Principal.Compare)
	s.memory.change(func(c *identity.Cluster) { c.AdminEntries = newer(c.AdminEntries, admins) })
	return admins
}
