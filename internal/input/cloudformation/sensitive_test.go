package cloudformation_test

import (
	"strings"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestWhatIsMadeOfANoEchoValueIsNotPrinted(t *testing.T) {
	for _, c := range []struct{ name, value, arn string }{
		{"it is spliced into a name", "karpenter", `!Sub "arn:aws:iam::111122223333:role/${Secret}-node"`},
		{"it is split", "x|karpenter-node", `!Join ["", ["arn:aws:iam::111122223333:role/", !Select [1, !Split ["|", !Ref Secret]]]]`},
		{"a part of it is spliced", "x|karpenter",
			`!Join ["", ["arn:aws:iam::111122223333:role/", !Select [1, !Split ["|", !Ref Secret]], "-node"]]`},
		{"it is a list", "x, " + scenario.IAM + ":role/karpenter-node", "!Select [1, !Ref Secret]"},
	} {
		stack := "Parameters: {Secret: {Type: String, NoEcho: true}}\n" +
			"Resources: {Entry: {Type: 'AWS::EKS::AccessEntry', Properties: {ClusterName: demo, PrincipalArn: " + c.arn + "}}}"
		output, _ := clitest.Run(t, stack, "check", clitest.Against(t, scenario.Both), "-f", "-", "--parameter=Secret="+c.value)
		if rig.Contains(t, output, "role (sensitive) would have a STANDARD access entry"); strings.Contains(output, "karpenter") {
			t.Errorf("%s: the value is printed:\n%s", c.name, output)
		}
	}
}

func TestANoEchoValueInsideAManifestIsNotPrinted(t *testing.T) {
	const stack = `
Parameters: {Secret: {Type: String, NoEcho: true}}
Resources:
  Class:
    Type: Custom::AWSCDK-EKS-KubernetesResource
    Properties:
      ClusterName: demo
      Manifest: !Sub >-
        [{"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": "gpu"}, "spec": {"role": "node-${Secret}"}}]`
	output, _ := clitest.Run(t, stack, "check", clitest.Against(t), "-f", "-", "--parameter=Secret=hush")
	rig.Contains(t, output, "role (sensitive)")
	if strings.Contains(output, "hush") {
		t.Errorf("the value is printed:\n%s", output)
	}
}
