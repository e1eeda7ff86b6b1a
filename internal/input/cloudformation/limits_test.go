package cloudformation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// chainOfRoles returns roles, each of which is named by a format after the next one. The last is named karpenter-node.
func chainOfRoles(count int, format string) string {
	text := "Resources:\n"
	for i := range count {
		name := strings.ReplaceAll(format, "NEXT", fmt.Sprint("R", i+1))
		text += fmt.Sprintf("  R%d: {Type: 'AWS::IAM::Role', Properties: {RoleName: %s}}\n", i, name)
	}
	return text + fmt.Sprintf("  R%d: {Type: 'AWS::IAM::Role', Properties: {RoleName: karpenter-node}}\n", count) +
		"  Entry: {Type: 'AWS::EKS::AccessEntry', Properties: {ClusterName: demo, PrincipalArn: !GetAtt R0.Arn}}\n"
}

func TestEvaluationEndsInAVerdictOrAtAStatedLimit(t *testing.T) {
	s, both := clitest.NewTranscript(t, "testdata/limits.txt"), clitest.Against(t, scenario.Both)
	check := func(name, want, stack string) { s.Expect(name, want, stack, "check", both, "-f", "-") }
	check("a name refers to itself", "warn not-checked", "Resources: {A: {Type: 'AWS::IAM::Role', Properties: {RoleName: !Sub '${A}${A}'}}}")
	check("each step refers twice to the next", "deny entry-wrong-type", chainOfRoles(200, "!Select [0, [!Ref NEXT, !Ref NEXT]]"))
	check("each step doubles the text", "refuse", chainOfRoles(200, "!Sub '${NEXT}${NEXT}'"))
	check("a chain is too long", "refuse", chainOfRoles(1100, "!Ref NEXT"))
	check("large values add up", "refuse", strings.Replace(chainOfRoles(300, "!Ref NEXT"), "karpenter-node", strings.Repeat("x", 1<<20), 1))
}

func TestUnrelatedExportsLeaveAVerdictAsItIs(t *testing.T) {
	var outputs, imports strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&outputs, "  O%d: {Value: '', Export: {Name: !Sub 'other-%[1]d'}}\n", i)
		fmt.Fprintf(&imports, "!ImportValue other-%d, ", i)
	}
	stacks := "Resources: {B: {Type: 'AWS::S3::Bucket'}}\nOutputs:\n" + outputs.String() +
		"  Role: {Value: '" + scenario.IAM + ":role/karpenter-node', Export: {Name: role}}\n---\n" +
		"Resources: {Entry: {Type: 'AWS::EKS::AccessEntry', Properties: {ClusterName: demo, " +
		"PrincipalArn: !Join ['', [" + imports.String() + "!ImportValue role]]}}}"
	output, code := clitest.Run(t, stacks, "check", clitest.Against(t, scenario.Both), "-f", "-")
	if clitest.Outcome(output, code) != "deny entry-wrong-type" {
		t.Error(output)
	}
}
