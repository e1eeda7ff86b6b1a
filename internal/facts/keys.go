package facts

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const describeKey = "kms:DescribeKey"

// GetDefaultKey is the action that names the region's default EBS key.
const GetDefaultKey = "ec2:GetEbsDefaultKmsKeyId"

func (s *Session) key(ctx context.Context, name string) identity.Fact[identity.KMSKey] {
	key, at, err := call(ctx, s, &s.keys, describeKey, name, func(ctx context.Context) (identity.KMSKey, error) {
		out, err := s.aws.kms.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &name})
		if err != nil || out.KeyMetadata == nil || out.KeyMetadata.KeyState == "" {
			return identity.KMSKey{}, cmp.Or(err, errEmptyAnswer)
		}
		k := out.KeyMetadata
		return identity.KMSKey{
			ARN: aws.ToString(k.Arn), State: string(k.KeyState), CustomerManaged: k.KeyManager == kmstypes.KeyManagerTypeCustomer,
			Symmetric: k.KeySpec == kmstypes.KeySpecSymmetricDefault || k.KeySpec == "",
		}, nil
	})
	switch {
	case err == nil:
		return known(key, at)
	case errorCode(err) == "NotFoundException":
		return absent[identity.KMSKey](at)
	}
	return identity.Failed[identity.KMSKey](s.awsFailure(describeKey, err))
}

func (s *Session) confirmedKey(ctx context.Context, name string) identity.Fact[identity.KMSKey] {
	return confirmAbsence(ctx, s, s.key(ctx, name))
}

func (s *Session) defaultKey(ctx context.Context) identity.Fact[string] {
	name, at, err := call(ctx, s, &s.texts, GetDefaultKey, "", func(ctx context.Context) (string, error) {
		out, err := s.aws.ec2.GetEbsDefaultKmsKeyId(ctx, &ec2.GetEbsDefaultKmsKeyIdInput{})
		if err != nil || out.KmsKeyId == nil {
			return "", cmp.Or(err, errEmptyAnswer)
		}
		return *out.KmsKeyId, nil
	})
	if err != nil {
		return identity.Failed[string](s.awsFailure(GetDefaultKey, err))
	}
	return known(name, at)
}
