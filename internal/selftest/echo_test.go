package selftest

import (
	"slices"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

func TestOnlyWhatAVerdictNeedsFailsTheSelfTest(t *testing.T) {
	for _, c := range []struct {
		name    string
		failure identity.Failure
		want    string
	}{
		{"EKS is refused", identity.Failure{Origin: identity.FromEKS, Code: "AccessDenied"}, awsFails},
		{"IAM is refused", identity.Failure{Origin: identity.FromIAM, Code: "AccessDenied"}, awsFails},
		{"a private cluster has no way to IAM", identity.Failure{Origin: identity.FromIAM, Code: identity.CodeTimeout}, awsLimited},
		{"EC2 cannot be reached", identity.Failure{Origin: identity.FromEC2, Code: identity.CodeUnreachable}, awsFails},
		{"the default key is refused", identity.Failure{Origin: identity.FromEC2, Action: facts.GetDefaultKey}, awsLimited},
		{"KMS is refused", identity.Failure{Origin: identity.FromKMS, Code: "AccessDenied"}, awsLimited},
	} {
		c.failure.Reason, c.failure.Fix = "why", "how"
		got, want := Echo("n", identity.FailedReads{{Failure: c.failure}}), "[selftest] n: "+c.want+"why. Fix: how"
		if !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q, want %q", c.name, got, want)
		}
	}
}
