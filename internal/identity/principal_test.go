package identity

import (
	"strings"
	"testing"
)

func TestARoleHasOneKeyHoweverItIsSpelled(t *testing.T) {
	want := Principal{"aws", "111122223333", "role", "node"}
	for _, arn := range []string{testRole, "arn:aws:iam::111122223333:role/a/b/Node", "ARN:AWS:IAM::111122223333:ROLE/NODE"} {
		if got := PrincipalOf(arn); got != want {
			t.Errorf("%s: got %v", arn, got)
		}
	}
	for _, arn := range []string{"", testRole + " ", testRole + "/", "arn:aws:iam::1:role/x", "arn:aws:iam::111122223333:role/*",
		"arn:aws:iam:eu-west-1:111122223333:role/x"} {
		if got := PrincipalOf(arn); !got.IsZero() {
			t.Errorf("%q: got %v, want none", arn, got)
		}
	}
}

func TestEachRegionHasItsPartition(t *testing.T) {
	for region, want := range map[string]string{
		"us-east-1": "aws", "cn-north-1": "aws-cn", "us-gov-west-1": "aws-us-gov", "us-iso-east-1": "aws-iso",
		"us-isob-east-1": "aws-iso-b", "eusc-de-east-1": "aws-eusc",
	} {
		if got := PartitionOf(region); got != want {
			t.Errorf("%s: got %s, want %s", region, got, want)
		}
	}
}

func FuzzPlaceholder(f *testing.F) {
	f.Add(`module.a["x y"].aws_iam_role.node[0]`, `module.a["x_y"].aws_iam_role.node[0]`)
	f.Add("Node", "node")
	f.Add(strings.Repeat("long.", 30)+"a", strings.Repeat("long.", 31)+"a")
	f.Fuzz(func(t *testing.T, a, b string) {
		name := Placeholder(a)
		if !IsRoleName(name) || !IsPlaceholder(name) || a != b && strings.EqualFold(name, Placeholder(b)) {
			t.Fatalf("%q gives %q, and %q gives %q", a, name, b, Placeholder(b))
		}
	})
}
