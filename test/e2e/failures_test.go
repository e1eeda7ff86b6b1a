package e2e

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// audited fails the test unless a live audit has the outcome and says all the parts. It returns the report.
func audited(t *testing.T, want string, parts ...string) string {
	t.Helper()
	output, _ := shared.Run("", "eks-auth-guard", "audit")
	if got, _ := verdictOf(t, "", "audit"); got != want {
		t.Fatalf("got %q, want %q\n%s", got, want, output)
	}
	rig.Contains(t, output, parts...)
	return output
}

// setStatus stores an object's status, given in YAML.
func setStatus(t *testing.T, object *unstructured.Unstructured, status string) {
	t.Helper()
	rig.Must(t, shared.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	object.Object["status"] = scenario.Object(status).Object
	rig.Must(t, shared.Client.Status().Update(t.Context(), object))
}

func TestFailure1AStandardEntryShadowsARightMapping(t *testing.T) {
	w := scenario.Build(scenario.Both, scenario.Entry("karpenter-node", identity.Standard, identity.AdminPolicy), scenario.Running("karpenter-node"))
	rig.Must(t, shared.Load(w))
	node := w.Nodes[0].Name
	stuck := shared.Request(t, node, "arn:aws:sts::"+fakeaws.AccountID+":assumed-role/karpenter-node/"+fakeaws.InstanceID(1), "")
	output := audited(t, "deny entry-wrong-type", "STANDARD entry, shadows mapRoles line 4", "That is why CSR "+stuck.Name+" is pending")

	rig.Must(t, shared.Apply(rig.Commands(output)))
	shared.Issue(t, shared.Request(t, node, identity.NodePrefix+node, ""))
	audited(t, "allow", "EC2_LINUX entry")
}

func TestFailure2ANodeGroupsRoleIsMappedNowhere(t *testing.T) {
	rig.Must(t, shared.Load(scenario.Build(scenario.Group("terraform", fakeaws.NodeGroup{Role: "gpu-node", Issue: "NodeCreationFailure"}))))
	audited(t, "deny role-not-mapped", "role gpu-node is not in aws-auth", "That is why node group terraform reports NodeCreationFailure")
}

func TestFailure3FaultsWaitBehindAWrongDiscoveryTag(t *testing.T) {
	const role = "eksctl-KarpenterNodeRole-demo"
	class := scenario.Class("shop", "role: "+scenario.IAM+":role/"+role)
	rig.Must(t, shared.Load(scenario.Build(scenario.API, scenario.Role(role, fakeaws.Role{}), scenario.Mapping(scenario.Linux(role)), scenario.Stored(class))))
	setStatus(t, class, `conditions: [{type: SubnetsReady, status: "False", reason: SubnetsNotFound, message: SubnetSelector did not match any Subnets, lastTransitionTime: "2026-01-01T00:00:00Z"}]`)
	audited(t, "deny mapping-ignored node-class-not-ready role-not-a-name", "API mode, which ignores aws-auth", "SubnetSelector did not match any Subnets")
}

func TestFailure4ABriefWaitInABurstIsNoFault(t *testing.T) {
	w := scenario.Healthy()
	for range 20 {
		w.AddNode("karpenter-node")
	}
	rig.Must(t, shared.Load(w))
	for _, node := range w.Nodes {
		shared.Request(t, node.Name, identity.NodePrefix+node.Name, "")
	}
	audited(t, "allow", "20 Nodes")
}

func TestFailure5TheDefaultKeyEndsEachInstance(t *testing.T) {
	w := scenario.Healthy()
	w.Partition, w.Region, w.AWSAuth = "aws-cn", "cn-northwest-1", nil
	scenario.API(w)
	w.DefaultKey, w.Keys["own"] = w.KeyARN("own"), fakeaws.Key{State: "Enabled"}
	w.Instances[fakeaws.InstanceID(1)] = fakeaws.Instance{EndReason: "Client.InternalError: Client error on launch"}
	rig.Must(t, shared.Load(w))
	rig.Must(t, shared.InstallSchemaless("karpenter.sh", "v1alpha5", "Machine", "machines"))
	status := `{providerID: "aws:///cn-northwest-1a/` + fakeaws.InstanceID(1) + `", conditions: [{type: %s, status: "True", reason: Launched, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]}`
	claim := scenario.Object(`{apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: default-x}, spec: {requirements: [], nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}}`)
	machine := scenario.Object(`{apiVersion: karpenter.sh/v1alpha5, kind: Machine, metadata: {name: old-x}, status: ` + fmt.Sprintf(status, "MachineLaunched") + `}`)
	for _, object := range []client.Object{claim, machine} {
		rig.Must(t, shared.Client.Create(t.Context(), object))
		removeAfter(t, object)
	}
	setStatus(t, claim, fmt.Sprintf(status, "Launched"))
	audited(t, "deny nodes-not-joining nodes-not-joining", "NodeClaim default-x", "Machine old-x", "Identity is not the cause", "Client.InternalError",
		"default EBS key arn:aws-cn:kms:", "Karpenter's controller role", "kms:CreateGrant")
}
