package facts

import (
	"cmp"
	"context"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const (
	getRole            = "iam:GetRole"
	getInstanceProfile = "iam:GetInstanceProfile"
)

// role reads a role of the guard's own account. Roles are best effort, so none is remembered.
func (s *Session) role(ctx context.Context, name string) identity.Fact[identity.Role] {
	role, at, err := call(ctx, s, &s.roles, getRole, name, func(ctx context.Context) (identity.Role, error) {
		out, err := s.aws.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &name})
		if err != nil || out.Role == nil || out.Role.Arn == nil {
			return identity.Role{}, cmp.Or(err, errEmptyAnswer)
		}
		document, _ := url.QueryUnescape(aws.ToString(out.Role.AssumeRolePolicyDocument)) // One that cannot be read says nothing.
		return identity.Role{ARN: *out.Role.Arn, Created: aws.ToTime(out.Role.CreateDate).UTC(), Trust: identity.ParseTrust(document)}, nil
	})
	switch {
	case err == nil:
		return known(role, at)
	case errorCode(err) == "NoSuchEntity":
		return absent[identity.Role](at)
	}
	return identity.Failed[identity.Role](s.awsFailure(getRole, err))
}

// readProfile reads a profile that the change names, or that is new. Karpenter makes a profile for each class,
// so of the remembered ones only a few are read again: a request's cost must not follow their number.
func (s *Session) readProfile(ctx context.Context, need identity.Need) Update {
	profile := recall(&s.memory, func(c *identity.Cluster) identity.Fact[identity.Profile] { return c.Profiles[need.Name] })
	if need.Kind == identity.NeedProfile || !s.reusable(profile.ReadAt) || len(s.Roles) > 0 && s.spareProfiles.Add(-1) >= 0 {
		profile = s.profile(ctx, need, profile)
	}
	return func(c *identity.Cluster) {
		if _, read := c.Profiles[need.Name]; !read || need.Kind == identity.NeedProfile {
			c.Profiles[need.Name] = profile
		}
	}
}

func (s *Session) profile(ctx context.Context, need identity.Need, last identity.Fact[identity.Profile]) identity.Fact[identity.Profile] {
	value, at, err := call(ctx, s, &s.profiles, getInstanceProfile, need.Name, func(ctx context.Context) (identity.Profile, error) {
		out, err := s.aws.iam.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &need.Spelled})
		switch {
		case err != nil || out.InstanceProfile == nil:
			return identity.Profile{}, cmp.Or(err, errEmptyAnswer)
		case len(out.InstanceProfile.Roles) == 0:
			return identity.Profile{}, nil
		}
		return identity.Profile{RoleARN: aws.ToString(out.InstanceProfile.Roles[0].Arn)}, nil
	})
	profile := known(value, at)
	if errorCode(err) == "NoSuchEntity" {
		profile = trusted(ctx, s, absent[identity.Profile](at))
	} else if err != nil {
		return orLastKnown(last, s.awsFailure(getInstanceProfile, err))
	}
	if profile.Decided() {
		s.memory.change(func(c *identity.Cluster) { c.Profiles[need.Name] = newer(c.Profiles[need.Name], profile) })
	}
	return profile
}
