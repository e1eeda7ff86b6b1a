package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// groupAPI is how to read managed node groups, or Fargate profiles.
type groupAPI struct {
	listAction, describeAction string
	list                       func(context.Context, *Session) ([]string, error)
	describe                   func(context.Context, *Session, string) (identity.Group, error)
	fact                       *identity.Single[[]identity.Group]
}

var nodeGroupAPI = groupAPI{
	listAction: "eks:ListNodegroups", describeAction: "eks:DescribeNodegroup",
	fact: identity.NodeGroupsFact,
	list: func(ctx context.Context, s *Session) ([]string, error) {
		pages := eks.NewListNodegroupsPaginator(s.aws.eks, &eks.ListNodegroupsInput{ClusterName: &s.name})
		return allPages(ctx, pages, func(page *eks.ListNodegroupsOutput) []string { return page.Nodegroups })
	},
	describe: func(ctx context.Context, s *Session, name string) (identity.Group, error) {
		out, err := s.aws.eks.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: &s.name, NodegroupName: &name})
		if err != nil || out.Nodegroup == nil || out.Nodegroup.NodeRole == nil {
			return identity.Group{}, cmp.Or(err, errEmptyAnswer)
		}
		g := out.Nodegroup
		group := identity.Group{Name: name, RoleARN: *g.NodeRole, Deleting: g.Status == ekstypes.NodegroupStatusDeleting}
		group.GroupImage = identity.ManagedImage(string(g.AmiType), g.LaunchTemplate != nil)
		if g.Health != nil {
			for _, issue := range g.Health.Issues {
				group.Issues = append(group.Issues, string(issue.Code)+": "+aws.ToString(issue.Message))
			}
		}
		return group, nil
	},
}

var fargateProfileAPI = groupAPI{
	listAction: "eks:ListFargateProfiles", describeAction: "eks:DescribeFargateProfile",
	fact: identity.FargateProfilesFact,
	list: func(ctx context.Context, s *Session) ([]string, error) {
		pages := eks.NewListFargateProfilesPaginator(s.aws.eks, &eks.ListFargateProfilesInput{ClusterName: &s.name})
		return allPages(ctx, pages, func(page *eks.ListFargateProfilesOutput) []string { return page.FargateProfileNames })
	},
	describe: func(ctx context.Context, s *Session, name string) (identity.Group, error) {
		out, err := s.aws.eks.DescribeFargateProfile(ctx, &eks.DescribeFargateProfileInput{ClusterName: &s.name, FargateProfileName: &name})
		if err != nil || out.FargateProfile == nil || out.FargateProfile.PodExecutionRoleArn == nil {
			return identity.Group{}, cmp.Or(err, errEmptyAnswer)
		}
		p := out.FargateProfile
		deleting := p.Status == ekstypes.FargateProfileStatusDeleting
		return identity.Group{Name: name, RoleARN: *p.PodExecutionRoleArn, Kind: identity.FargateProfile, Deleting: deleting}, nil
	},
}

func (s *Session) nodeGroups(ctx context.Context) identity.Fact[[]identity.Group] {
	return s.groupsOf(ctx, nodeGroupAPI)
}

func (s *Session) fargateProfiles(ctx context.Context) identity.Fact[[]identity.Group] {
	return s.groupsOf(ctx, fargateProfileAPI)
}

// confirmAtOnce is how many cached groups of a role in question are described again at a time.
// One that is still there decides the verdict, so the rest need not be.
const confirmAtOnce = 3

func (s *Session) groupsOf(ctx context.Context, api groupAPI) identity.Fact[[]identity.Group] {
	last := recall(&s.memory, api.fact.Of)
	names, at, err := call(ctx, s, &s.names, api.listAction, "", func(ctx context.Context) ([]string, error) { return api.list(ctx, s) })
	if err != nil {
		return orLastKnown(last, s.awsFailure(api.listAction, err))
	}
	groups, confirm := map[string]identity.Group{}, map[string][]string{}
	var describe []string
	for _, name := range names {
		described := recall(&s.memory, func(*identity.Cluster) identity.Fact[identity.Group] {
			return s.memory.groups[api.describeAction+name]
		})
		if described.State == identity.Known {
			groups[name] = described.Value
		} else if i := slices.IndexFunc(last.Value, func(g identity.Group) bool { return g.Name == name }); i >= 0 {
			groups[name] = last.Value[i]
		}
		switch group := groups[name]; {
		case !s.reusable(described.ReadAt) || group.Deleting:
			describe = append(describe, name)
		case s.inQuestion(group.RoleARN):
			confirm[group.RoleARN] = append(confirm[group.RoleARN], name)
		}
	}

	result := known([]identity.Group{}, at)
	for len(describe)+len(confirm) > 0 {
		for role, waiting := range confirm {
			n := min(confirmAtOnce, len(waiting))
			describe = append(describe, waiting[:n]...)
			confirm[role] = waiting[n:]
			if n == len(waiting) {
				delete(confirm, role)
			}
		}
		for i, fact := range s.describeGroups(ctx, api, describe) {
			name := describe[i]
			_, isCached := groups[name]
			switch {
			case fact.State == identity.Known:
				groups[name] = fact.Value
				if !fact.Value.Deleting {
					delete(confirm, fact.Value.RoleARN)
				}
			case fact.State == identity.Absent:
				delete(groups, name)
			case isCached:
				result.Failure, result.ReadAt, confirm = fact.Failure, last.ReadAt, nil
			default:
				result.Failure, result.State, confirm = fact.Failure, identity.Unknown, nil
			}
		}
		describe = nil
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		result.Value = append(result.Value, groups[name])
	}
	if result.Failure == nil {
		s.memory.change(func(c *identity.Cluster) {
			api.fact.Set(c, newer(api.fact.Of(c), result))
			// A group that is gone may come back under its name with another role.
			for _, old := range last.Value {
				if _, listed := groups[old.Name]; !listed {
					delete(s.memory.groups, api.describeAction+old.Name)
				}
			}
		})
	}
	return result
}

func (s *Session) describeGroups(ctx context.Context, api groupAPI, names []string) []identity.Fact[identity.Group] {
	described := make([]identity.Fact[identity.Group], len(names))
	eachOf(names, func(i int, name string) {
		group, at, err := call(ctx, s, &s.groups, api.describeAction, name, func(ctx context.Context) (identity.Group, error) {
			return api.describe(ctx, s, name)
		})
		switch {
		case err == nil:
			described[i] = known(group, at)
			s.memory.change(func(*identity.Cluster) { s.memory.groups[api.describeAction+name] = described[i] })
		case errorCode(err) == "ResourceNotFoundException":
			described[i] = absent[identity.Group](at)
		default:
			described[i] = identity.Failed[identity.Group](s.awsFailure(api.describeAction, err))
		}
	})
	return described
}
