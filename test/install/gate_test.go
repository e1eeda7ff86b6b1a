package install

import (
	"fmt"
	"slices"
	"testing"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
)

const gateTaint = "eks-auth-guard/serving-certificate"

// join creates a Node as Karpenter's would start: gated, with a taint of someone else's too.
func (r *release) join(n int, registered bool) *corev1.Node {
	r.t.Helper()
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("node-", n), Labels: map[string]string{facts.NodePoolLabel: "default"}},
		Spec: corev1.NodeSpec{
			ProviderID: "aws:///eu-west-1a/" + fakeaws.InstanceID(n),
			Taints:     []corev1.Taint{{Key: gateTaint, Effect: corev1.TaintEffectNoSchedule}, {Key: "other", Effect: corev1.TaintEffectNoSchedule}},
		},
	}
	if registered {
		node.Labels[facts.RegisteredLabel] = "true"
	}
	rig.Must(r.t, r.Client.Create(r.t.Context(), node))
	return node
}

// releasedAre waits until these nodes are released, and fails at once if another is.
func (r *release) releasedAre(want ...string) {
	r.t.Helper()
	rig.Eventually(r.t, func() error {
		var nodes corev1.NodeList
		rig.Must(r.t, r.Client.List(r.t.Context(), &nodes))
		var waiting error
		for i := range nodes.Items {
			node := &nodes.Items[i]
			has := func(key string) bool {
				return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
			}
			if due := slices.Contains(want, node.Name); !has("other") || !has(gateTaint) && !due {
				r.t.Fatalf("%s has lost a taint that it should have: %v", node.Name, node.Spec.Taints)
			} else if has(gateTaint) && due {
				waiting = fmt.Errorf("%s is not released", node.Name)
			}
		}
		return waiting
	})
}

func TestTwentyNodesAreEachReleasedAfterTheirOwnCertificate(t *testing.T) {
	r := newRelease(t)
	r.helm("install", "auditInterval=0")
	if output, code := r.Run("", "kubectl", "auth", "can-i", "patch", "nodes", r.asGuard()); code == 0 {
		t.Fatalf("the gate is off, and the guard may patch Nodes: %s", output)
	}
	r.helm("upgrade", "auditInterval=0", "gate.enabled=true")

	// An earlier node of the same name left an issued request behind, as one session and as one with none recorded.
	r.Issue(t, r.Request(t, "node-0", "system:node:node-0", fakeaws.InstanceID(999)))
	r.Issue(t, r.Request(t, "node-1", "system:node:node-1", ""))
	guard := r.start()

	var requests []*certificatesv1.CertificateSigningRequest
	for n := range 20 {
		node := r.join(n, true)
		requests = append(requests, r.Request(t, node.Name, identity.NodePrefix+node.Name, []string{fakeaws.InstanceID(n), ""}[n%2]))
		r.Approve(t, requests[n])
	}
	unregistered := r.join(20, false)
	r.Issue(t, r.Request(t, unregistered.Name, identity.NodePrefix+unregistered.Name, ""))

	var released []string
	for step := range 20 {
		n := (step*7 + 5) % 20
		if step == 10 {
			guard.Kill()
		}
		r.Issue(t, requests[n])
		if step == 10 {
			guard = r.start()
		}
		released = append(released, fmt.Sprint("node-", n))
		r.releasedAre(released...)
	}
	r.must("kubectl", "label", "node", unregistered.Name, facts.RegisteredLabel+"=true")
	r.releasedAre(append(released, unregistered.Name)...)
	rig.Must(t, r.eventsAre()())
}

func TestANodeIsReleasedOnItsTimeoutWithTheCause(t *testing.T) {
	r := newRelease(t)
	r.helm("install", "auditInterval=0", "gate.enabled=true", "gate.timeout=3s")
	r.start()
	rig.Must(t, r.launch(rig.FreeAddress()).WaitReady())
	node := r.join(1, true)
	r.Request(t, node.Name, "arn:aws:sts::111122223333:assumed-role/karpenter-node/i-1", "")
	r.releasedAre(node.Name)
	rig.Eventually(t, r.eventsAre("GateTimedOut: Removed the taint"))
	rig.Contains(t, r.Events()[0], "came from arn:aws:sts::111122223333:assumed-role/karpenter-node/i-1 and not from the node")
}
