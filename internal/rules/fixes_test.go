package rules_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestARoleThatEC2CannotAssumeIsNeverToBeMapped(t *testing.T) {
	controller := scenario.Role("controller", fakeaws.Role{Trust: fakeaws.Trusting("Service", "pods.eks.amazonaws.com")})
	for _, mode := range []scenario.Given{func(*scenario.World) {}, scenario.Both, scenario.API} {
		findings := onWrite(scenario.Class("gpu", "role: controller"), controller, mode)
		if scenario.OutcomeOf(findings) != "deny role-trust role-not-mapped" || len(findings[1].Fix.Steps) > 0 {
			t.Fatal(transcript("the controller's role", findings))
		}
		rig.Contains(t, findings[1].Fix.Text, "Leave role controller as it is now: EC2 cannot assume it")
	}
}

func TestAGroupsOwnWindowsNodesAreNoReasonForASeparateRole(t *testing.T) {
	nodeOf := func(system string) scenario.Given {
		return scenario.Running("gpu-node", func(n *corev1.Node) {
			n.Labels[corev1.LabelOSStable], n.Labels["eks.amazonaws.com/nodegroup"] = system, "win"
		})
	}
	custom := fakeaws.NodeGroup{Role: "gpu-node", AMIType: "CUSTOM"}
	given := []scenario.Given{scenario.Both, scenario.Entry("gpu-node", identity.EC2Linux), scenario.Group("win", custom), nodeOf("windows")}
	for want, findings := range map[string][]finding.Finding{
		"--type EC2_WINDOWS":                       onAudit(given...),
		`would lock out node group "other" for a`:  onAudit(append(given, scenario.Group("other", custom))...),
		`would lock out Node "ip-10-0-0-2.eu-west`: onAudit(append(given, nodeOf("linux"))...),
	} {
		rig.Contains(t, transcript("audit", findings), want)
	}
}
