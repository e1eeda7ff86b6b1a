package install

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestADeadGuardLocksNoOneOut(t *testing.T) {
	r := newRelease(t)
	other := func(namespace, name string) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	}
	othersPass := func() {
		t.Helper()
		for _, object := range []*corev1.ConfigMap{other("kube-system", "coredns"), other("default", "aws-auth"), other(name, "aws-auth")} {
			r.Expect(t, "allow", rig.Write{Object: object})
			r.Expect(t, "allow", rig.Write{Object: scenario.Annotated(object, "a", "b")})
			r.Expect(t, "allow", rig.Write{Object: object, Delete: true})
		}
		r.Expect(t, "allow", rig.Write{Object: other("kube-system", "bulk")})
		r.must("kubectl", "delete", "--raw", "/api/v1/namespaces/kube-system/configmaps?fieldSelector=metadata.name%3Dbulk")
	}
	healthy := func() *corev1.ConfigMap { return scenario.Healthy().AWSAuth }
	glass := scenario.Annotated(healthy(), identity.AllowUntil, compare.SuggestedAllowUntil(time.Now()))

	r.helm("install")
	r.start().Kill()
	othersPass()
	r.Expect(t, "allow", rig.Write{Object: scenario.AWSAuth("[")})
	r.Expect(t, "allow", rig.Write{Object: healthy()})
	output, code := r.Run("", name, "selftest")
	if rig.Contains(t, output, "FAIL  ConfigMap kube-system/aws-auth"); code != 1 {
		t.Errorf("selftest ended with %d", code)
	}

	r.helm("upgrade", "webhook.failurePolicy=Fail")
	guard := r.start()
	r.Expect(t, "warn role-not-mapped", rig.Write{Object: dropManaged, User: "eks:node-manager", DryRun: true}) // Still seen while the guard is up.
	guard.Kill()
	refused := func(w rig.Write) {
		t.Helper()
		rig.Contains(t, r.Write(w).Text(), `failed calling webhook "validate.eks-auth-guard.local"`)
	}
	othersPass()
	refused(rig.Write{Object: dropManaged})
	refused(rig.Write{Object: scenario.Annotated(healthy(), "a", "b")})
	refused(rig.Write{Object: healthy(), Delete: true})
	refused(rig.Write{Object: scenario.Class("new", "role: karpenter-node")})
	refused(rig.Write{Object: scenario.Class("default", "role: gpu-node")})
	r.Expect(t, "allow", rig.Write{Object: scenario.Annotated(scenario.Class("default", "role: karpenter-node"), "karpenter.k8s.aws/ec2nodeclass-hash", "1")})
	r.Expect(t, "allow", rig.Write{Object: scenario.Class("default", "role: karpenter-node"), Delete: true})
	r.Expect(t, "allow", rig.Write{Object: dropManaged, User: "eks:node-manager"})
	r.Expect(t, "allow", rig.Write{Object: glass})
	r.Expect(t, "allow", rig.Write{Object: glass, Delete: true})
	r.Expect(t, "allow", rig.Write{Object: healthy()})
	r.uninstall()
}

func TestTheGuardRidesOutAWSAndTheAPIServer(t *testing.T) {
	r := newRelease(t)
	// Under Fail, an answer that missed the webhook's timeout would be an error and not a warning.
	r.helm("install", "webhook.failurePolicy=Fail")
	guard := r.start()
	second := scenario.Class("second", "role: karpenter-node")
	for _, fault := range []fakeaws.Fault{fakeaws.Hang, fakeaws.Throttled, fakeaws.Denied, fakeaws.Down} {
		r.AWS.Edit(func(a *fakeaws.Account) {
			a.Faults = map[string]fakeaws.Fault{"eks": fault, "iam": fault, "ec2": fault}
		})
		var requests errgroup.Group
		for range 20 {
			requests.Go(r.Gives("warn not-checked", second))
			requests.Go(r.Gives("deny role-not-mapped", dropManaged))
		}
		rig.Must(t, requests.Wait())
		rig.Must(t, guard.WaitReady())
		r.AWS.Edit(func(a *fakeaws.Account) { a.Faults = nil })
		rig.Eventually(t, r.Gives("allow", second))
	}

	r.restarted = true
	rig.Must(t, r.RestartAPIServer())
	rig.Eventually(t, r.Gives("deny role-not-mapped", dropManaged))
	// Only a watch that has come back can see a Node that joins after the restart.
	w := scenario.Build(scenario.Mapping(scenario.Managed, scenario.Karpenter, scenario.Operator, scenario.Linux("gpu-node")), scenario.Running("gpu-node"))
	r.AWS.Edit(func(a *fakeaws.Account) { *a = *w.Account })
	rig.Must(t, r.Client.Create(t.Context(), w.Nodes[0]))
	r.Expect(t, "allow", rig.Write{Object: w.AWSAuth})
	rig.Eventually(t, r.Gives("deny role-not-mapped", scenario.Healthy().AWSAuth))
}

func TestSelfTestNamesTheLikelyCause(t *testing.T) {
	r := newRelease(t)
	fails := func(parts ...string) {
		t.Helper()
		rig.Eventually(t, func() error {
			output, code := r.Run("", name, "selftest")
			if code != 1 || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(output, part) }) {
				return fmt.Errorf("exit code %d, and want %q in:\n%s", code, parts, output)
			}
			return nil
		})
	}
	fails(`There is no ValidatingWebhookConfiguration "eks-auth-guard"`)
	r.helm("install", "webhook.timeoutSeconds=2", "lookupTimeout=1s", "enforcement=warn")
	fails("caBundle holds no certificate")

	guard := r.launch(r.address)
	rig.Must(t, guard.WaitReady())
	r.AWS.Edit(func(a *fakeaws.Account) { a.Faults["eks:DescribeNodegroup"] = fakeaws.Denied })
	fails("ok    ConfigMap kube-system/aws-auth", "FAIL  AWS access: eks:DescribeNodegroup was refused")
	guard.Kill()

	stranger := r.MustServe(t, r.address)
	fails("certificate does not match the caBundle")
	stranger.Kill()

	// A listener that never answers looks to the API server as a security group does.
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", r.address)
	rig.Must(t, err)
	fails("security group")
	rig.Must(t, errors.Join(silent.Close(), r.Client.Delete(t.Context(), &corev1.Service{ObjectMeta: own})))
	fails("has no ready endpoints")
}
