package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const (
	listAccessEntries   = "eks:ListAccessEntries"
	describeAccessEntry = "eks:DescribeAccessEntry"
	listAccessPolicies  = "eks:ListAssociatedAccessPolicies"
)

// entriesDisabled reports whether EKS refused because the cluster is in CONFIG_MAP mode.
func entriesDisabled(err error) bool {
	return errorCode(err) == "InvalidRequestException" && strings.Contains(err.Error(), "API_AND_CONFIG_MAP")
}

func (s *Session) listEntries(ctx context.Context, policyARN string) ([]string, time.Time, error) {
	return call(ctx, s, &s.names, listAccessEntries, policyARN, func(ctx context.Context) ([]string, error) {
		input := &eks.ListAccessEntriesInput{ClusterName: &s.name}
		if policyARN != "" {
			input.AssociatedPolicyArn = &policyARN
		}
		pages := eks.NewListAccessEntriesPaginator(s.aws.eks, input)
		return allPages(ctx, pages, func(page *eks.ListAccessEntriesOutput) []string { return page.AccessEntries })
	})
}

func (s *Session) rememberedList() identity.Fact[map[identity.Principal]string] {
	return recall(&s.memory, func(c *identity.Cluster) identity.Fact[map[identity.Principal]string] { return c.EntryList })
}

func (s *Session) readEntryList(ctx context.Context, _ []identity.Need) Update {
	list := s.entryList(ctx)
	return func(c *identity.Cluster) { c.EntryList, c.EntryListIsCached = list, false }
}

func (s *Session) entryList(ctx context.Context) identity.Fact[map[identity.Principal]string] {
	if list := s.rememberedList(); list.State == identity.Known && !list.ReadAt.Before(s.Arrived) {
		return list
	}
	arns, at, err := s.listEntries(ctx, "")
	if err != nil && !entriesDisabled(err) {
		return orLastKnown(s.rememberedList(), s.awsFailure(listAccessEntries, err))
	}
	list := known(make(map[identity.Principal]string, len(arns)), at)
	for _, arn := range arns {
		if p := identity.PrincipalOf(arn); !p.IsZero() {
			list.Value[p] = arn
		}
	}
	s.memory.change(func(c *identity.Cluster) {
		c.EntryList = newer(c.EntryList, list)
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
	admins := known([]identity.Principal{}, at)
	for _, arn := range arns {
		if p := identity.PrincipalOf(arn); !p.IsZero() {
			admins.Value = append(admins.Value, p)
		}
	}
	slices.SortFunc(admins.Value, identity.Principal.Compare)
	s.memory.change(func(c *identity.Cluster) { c.AdminEntries = newer(c.AdminEntries, admins) })
	return admins
}

func (s *Session) entry(ctx context.Context, p identity.Principal) identity.Fact[identity.Entry] {
	entry := s.findEntry(ctx, p)
	if entry.Failure == nil {
		s.memory.change(func(c *identity.Cluster) { c.Entries[p] = newer(c.Entries[p], entry) })
		return entry
	}
	return orLastKnown(recall(&s.memory, func(c *identity.Cluster) identity.Fact[identity.Entry] {
		if last, held := c.Entries[p]; held || c.EntryList.State != identity.Known || c.EntryList.Value[p] != "" {
			return last
		}
		return absent[identity.Entry](c.EntryList.ReadAt)
	}), *entry.Failure)
}

// findEntry looks for a principal's entry, whose ARN has the role's path. A 404 proves that there is none
// only for the ARN that IAM gives; without IAM, only the list can.
func (s *Session) findEntry(ctx context.Context, p identity.Principal) identity.Fact[identity.Entry] {
	list := s.rememberedList()
	if listed := list.Value[p]; listed != "" {
		if entry := s.describeEntry(ctx, listed); entry.State != identity.Absent || !list.ReadAt.Before(s.Arrived) {
			return entry
		}
	}
	var role identity.Fact[identity.Role]
	if p == recall(&s.memory, func(c *identity.Cluster) identity.Principal { return c.RoleNamed(p.Name) }) {
		role = s.roleIfQuick(ctx, p.Name)
	}
	if role.State == identity.Known {
		return s.describeEntry(ctx, role.Value.ARN)
	}
	// No entry can be made for a role that does not exist, so the cached list is enough for one.
	if guess := s.describeEntry(ctx, p.String()); guess.State == identity.Known ||
		guess.State == identity.Absent && role.State == identity.Absent && list.State == identity.Known {
		return guess
	}
	list = s.entryList(ctx)
	switch {
	case list.Failure != nil:
		return identity.Failed[identity.Entry](*list.Failure)
	case list.Value[p] == "":
		return absent[identity.Entry](list.ReadAt)
	}
	return s.describeEntry(ctx, list.Value[p])
}

// roleIfQuick gives IAM a quarter of the time, and leaves the rest for finding the entry without it.
func (s *Session) roleIfQuick(ctx context.Context, name string) identity.Fact[identity.Role] {
	if s.Timeout == 0 {
		return s.role(ctx, name)
	}
	answer := make(chan identity.Fact[identity.Role], 1)
	go func() { answer <- s.role(ctx, name) }()
	select {
	case role := <-answer:
		return role
	case <-time.After(s.Timeout / 4):
		return identity.Fact[identity.Role]{State: identity.Unknown}
	}
}

func (s *Session) describeEntry(ctx context.Context, arn string) identity.Fact[identity.Entry] {
	entry, at, err := call(ctx, s, &s.entries, describeAccessEntry, arn, func(ctx context.Context) (identity.Entry, error) {
		out, err := s.aws.eks.DescribeAccessEntry(ctx, &eks.DescribeAccessEntryInput{ClusterName: &s.name, PrincipalArn: &arn})
		if err != nil || out.AccessEntry == nil {
			return identity.Entry{}, cmp.Or(err, errEmptyAnswer)
		}
		e := out.AccessEntry
		return identity.Entry{
			ARN: cmp.Or(aws.ToString(e.PrincipalArn), arn), Type: cmp.Or(identity.EntryType(aws.ToString(e.Type)), identity.Standard),
			Username: aws.ToString(e.Username), Groups: e.KubernetesGroups, Created: aws.ToTime(e.CreatedAt).UTC(),
		}, nil
	})
	switch {
	case err == nil:
		return known(entry, at)
	case errorCode(err) == "ResourceNotFoundException" && !strings.Contains(err.Error(), "No cluster found"), entriesDisabled(err):
		return absent[identity.Entry](at)
	}
	return identity.Failed[identity.Entry](s.awsFailure(describeAccessEntry, err))
}
