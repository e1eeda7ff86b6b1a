package diagnose_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

const (
	firstNode = "ip-10-0-0-1.eu-west-1.compute.internal"
	fromSTS   = "arn:aws:sts::111122223333:assumed-role/karpenter-node/i-0aaaaaaaaaaaa0001"
)

type symptom = func(*identity.Cluster)

func requested(node, requester string, age time.Duration) symptom {
	return func(c *identity.Cluster) {
		c.CSRs = identity.Is([]identity.CSR{{Name: "csr-1", Node: node, Requester: requester, Created: scenario.Now.Add(-age)}})
	}
}

func launched(age time.Duration) symptom {
	return func(c *identity.Cluster) {
		c.NodeClaims = identity.Is([]identity.NodeClaim{{Kind: "NodeClaim", Name: "default-x", Class: "default", Launched: true,
			Instance: fakeaws.InstanceID(9), Since: scenario.Now.Add(-age)}})
	}
}

func TestAuditTiesSymptomsToCauses(t *testing.T) {
	s := clitest.NewTranscript(t, "testdata/audits.txt")
	audit := func(name, want string, sign symptom, givens ...scenario.Given) {
		s.Expect(name, want, "", "audit", "--snapshot", clitest.Write(t, "snapshot.json", clitest.SnapshotOf(t, scenario.Build(givens...), sign)))
	}
	none, running := func(*identity.Cluster) {}, scenario.Running("karpenter-node")
	standard := scenario.Entry("karpenter-node", identity.Standard)
	ended := func(w *scenario.World) {
		w.Instances[fakeaws.InstanceID(9)] = fakeaws.Instance{
			EndReason: "Client.InvalidKMSKey.InvalidState: The KMS key provided is in an incorrect state",
		}
	}
	ownKey := func(w *scenario.World) { w.DefaultKey, w.Keys["own"] = "own", fakeaws.Key{State: "Enabled"} }
	unhealthy := scenario.Group("system", fakeaws.NodeGroup{Role: "managed-node", Issue: "NodeCreationFailure"})

	audit("a healthy cluster", "allow", none, running, running)
	audit("a request from an STS identity", "deny entry-wrong-type", requested(firstNode, fromSTS, time.Hour), scenario.Both, standard,
		running)
	audit("a request from a role that nothing else shows", "deny entry-wrong-type",
		requested(firstNode, strings.Replace(fromSTS, "karpenter", "gpu", 1), time.Minute),
		scenario.Both, scenario.Entry("gpu-node", identity.Standard))
	audit("a request from before a repair", "deny csr-identity", requested(firstNode, fromSTS, time.Minute), running)
	audit("a request of a node that is long gone", "allow", requested(firstNode, fromSTS, time.Hour))
	audit("a request has waited seconds", "allow", requested(firstNode, identity.NodePrefix+firstNode, 30*time.Second), running)
	audit("a request has waited minutes", "warn csr-pending", requested(firstNode, identity.NodePrefix+firstNode, 5*time.Minute), running)
	audit("a kubelet named by instance ID cannot register", "deny mapping-username",
		requested(fakeaws.InstanceID(1), identity.NodePrefix+firstNode, time.Minute),
		running, func(w *scenario.World) { w.Nodes = nil })
	audit("a custom DHCP domain", "deny node-name", requested("ip-10-0-0-1.corp.example", identity.NodePrefix+firstNode, time.Minute),
		scenario.Running("karpenter-node", func(n *corev1.Node) { n.Name = "ip-10-0-0-1.corp.example" }))
	audit("a claim has just launched", "allow", launched(time.Minute))
	audit("a claim's role is unmapped", "deny role-not-mapped", launched(9*time.Minute), scenario.Mapping(scenario.Managed))
	audit("a claim is stuck, for no reason that shows", "warn nodes-not-joining", launched(9*time.Minute))
	audit("EC2 ended a claim's instance, under a key of the account's own", "deny nodes-not-joining", launched(time.Minute), ended, ownKey)
	audit("an unmapped role does not explain an instance that EC2 ended", "deny role-not-mapped nodes-not-joining", launched(time.Minute),
		ended, ownKey, scenario.Mapping(scenario.Managed))
	audit("the default key is disabled", "deny nodes-not-joining", launched(time.Minute), ended, ownKey,
		func(w *scenario.World) { w.Keys["own"] = fakeaws.Key{State: "Disabled"} })
	audit("a default key that is Updating is only a suspect", "deny nodes-not-joining", launched(time.Minute), ended, ownKey,
		func(w *scenario.World) { w.Keys["own"] = fakeaws.Key{State: "Updating"} })
	audit("a Spot instance is reclaimed at once", "allow", launched(time.Minute), func(w *scenario.World) {
		w.Instances[fakeaws.InstanceID(9)] = fakeaws.Instance{EndReason: "Server.SpotInstanceTermination"}
	})
	audit("the default key may not be read", "deny nodes-not-joining", launched(time.Minute), ended, ownKey,
		scenario.Failing("kms", fakeaws.Denied))
	audit("an unhealthy group's role is unmapped", "deny role-not-mapped", none, unhealthy, scenario.Mapping(scenario.Karpenter))
	audit("an unhealthy group's role is fine", "warn node-group-health", none, unhealthy)
	audit("a class is not ready", "warn node-class-not-ready", none, func(w *scenario.World) {
		const status = "conditions: [{type: SubnetsReady, status: 'False', message: SubnetSelector did not match any Subnets}]"
		w.Classes[0].Object["status"] = scenario.Object(status).Object
	})
	audit("an administrator's role is gone", "warn admin-role-missing", none,
		scenario.Mapping(scenario.Managed, scenario.Karpenter, scenario.Admin("AWSReservedSSO_Admin_0123")))
	audit("an administrator's entry has lost its role", "warn admin-role-missing", none, scenario.Both,
		scenario.Entry("gone", identity.Standard, identity.AdminPolicy))
	audit("an administrator's entry is older than its role", "warn admin-role-missing", none, scenario.API,
		scenario.Role("admin", fakeaws.Role{Created: scenario.Now}))
	audit("hybrid nodes have an entry", "allow", none, scenario.API, scenario.HybridNode, scenario.Entry("gpu-node", identity.HybridLinux))
	audit("hybrid nodes have no identity", "deny hybrid-unmapped", none, scenario.API, scenario.HybridNode)
	audit("API mode ignores the mapping of a role that is gone", "warn mapping-ignored", none, scenario.API,
		scenario.Mapping(scenario.Linux("gone")))
	audit("a role is missing from an immutable aws-auth", "deny role-not-mapped aws-auth-immutable", none, scenario.Mapping(scenario.Managed),
		func(w *scenario.World) { w.AWSAuth.Immutable = new(true) })
	audit("EC2 ended an instance for a reason of its own", "deny nodes-not-joining", launched(time.Minute), ownKey, func(w *scenario.World) {
		w.Instances[fakeaws.InstanceID(9)] = fakeaws.Instance{EndReason: "Client.InstanceInitiatedShutdown: Instance initiated shutdown"}
	})
	windows := scenario.Stored(scenario.Class("windows", "role: gpu-node"+scenario.OnWindows))
	overridden := func(item string) scenario.Given {
		return scenario.Mapping(scenario.Managed, scenario.Karpenter, scenario.Linux("gpu-node"), item)
	}
	audit("a fix does not mix the needs of Auto Mode and Windows", "deny mapping-overridden mapping-groups auto-mode-entry", none,
		overridden(scenario.Item("gpu-node", identity.DNSUsername)), scenario.Stored(scenario.AutoModeClass("auto", "gpu-node")), windows)
	audit("aws-auth is unreadable", "deny aws-auth-unreadable", launched(9*time.Minute), scenario.Mapping("["))
	audit("EC2 may not be read", "warn not-checked", none, running, scenario.Failing("ec2", fakeaws.Denied))

	shadowed := clitest.Against(t, scenario.Both, standard, scenario.Entry("admin", identity.Standard, identity.AdminPolicy))
	s.Expect("one node role", "deny entry-wrong-type", "", "audit", shadowed, "--role", "karpenter-node")
	s.Expect("one person", "allow", "", "audit", shadowed, "--role", scenario.IAM+":role/admin")
	s.Expect("a rule is turned off", "allow", "", "audit", shadowed, "--rule", "entry-wrong-type=off")
}
