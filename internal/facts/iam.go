package facts

import (
	"cmp"
	"context"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const (
	getRole            = "iam:GetRole"
	getInstanceProfile = "iam:GetInstanceProfile"
)

// role reads a role of the guard's own account. Roles are best effort, so none is cached.
func (s *Session) role(ctx context.Context, name string) identity.Fact[identity.Role] {
	role, at, err := call(ctx, s, &s.roles, getRole, name, func(ctx context.Context) (identity.Role, error) {
		out, err := s.aws.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &name})
		if err != nil || out.Role == nil || out.Role.Arn == nil {
			return identity.Role{}, cmp.Or(err, errEmptyAnswer)
		}
		return roleOf(out.Role), nil
	})
	switch {
	case err == nil:
		return known(role, at)
	case errorCode(err) == "NoSuchEntity":
		return absent[identity.Role](at)
	}
	return identity.Failed[identity.Role](s.awsFailure(getRole, err))
}

func (s *Session) confirmedRole(ctx context.Context, p identity.Principal) identity.Fact[identity.Role] {
	return confirmAbsence(ctx, s, s.role(ctx, p.Name))
}

func roleOf(from *iamtypes.Role) identity.Role {
	document, _ := url.QueryUnescape(aws.ToString(from.AssumeRolePolicyDocument)) // One that cannot be read says nothing.
	return identity.Role{ARN: aws.ToString(from.Arn), Created: aws.ToTime(from.CreateDate).UTC(), Trust: identity.ParseTrust(document)}
}

// readProfile takes a profile from memory where it may. Karpenter makes one for each class, and a request's cost
// must not follow their number.
func (s *Session) readProfile(ctx context.Context, needs []identity.Need) Update {
	need := needs[0]
	last := recall(&s.memory, func(c *identity.Cluster) identity.Fact[identity.Profile] { return c.Profiles[need.Name] })
	profile, willDo := remembered(s, last, need.Confirm)
	var role identity.Role
	if !willDo {
		profile, role = s.profile(ctx, need, last)
	}
	return func(c *identity.Cluster) {
		replaceLink(c, c.Profiles, need.Name, profile)
		// The answer holds the role whole, which spares a call.
		if p := identity.PrincipalOf(role.ARN); role.Trust.Read && c.Roles[p].State != identity.Known {
			c.Roles[p] = known(role, profile.ReadAt)
		}
	}
}

// profile reads an instance profile, and the role in it if there is one.
func (s *Session) profile(
	ctx context.Context, need identity.Need, last identity.Fact[identity.Profile],
) (identity.Fact[identity.Profile], identity.Role) {
	role, at, err := call(ctx, s, &s.roles, getInstanceProfile, need.Name, func(ctx context.Context) (identity.Role, error) {
		out, err := s.aws.iam.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &need.Spelled})
		switch {
		case err != nil || out.InstanceProfile == nil:
			return identity.Role{}, cmp.Or(err, errEmptyAnswer)
		case len(out.InstanceProfile.Roles) == 0:
			return identity.Role{}, nil
		}
		return roleOf(&out.InstanceProfile.Roles[0]), nil
	})
	profile := known(identity.Profile{RoleARN: role.ARN}, at)
	if errorCode(err) == "NoSuchEntity" {
		profile = confirmAbsence(ctx, s, absent[identity.Profile](at))
	} else if err != nil {
		return orLastKnown(last, s.awsFailure(getInstanceProfile, err)), role
	}
	if profile.Decided() {
		s.memory.change(func(c *identity.Cluster) { c.Profiles[need.Name] = newer(c.Profiles[need.Name], profile) })
	}
	return profile, role
}
