package install

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestTheChartInstallsUpgradesAndUninstallsWithItsOwnCertificates(t *testing.T) {
	r := newRelease(t)
	r.helm("install")
	guard := r.start()
	rig.Eventually(t, guard.MetricIs("eks_auth_guard_probe_success", 1))
	if expiry, _ := guard.Metric("eks_auth_guard_certificate_expiry_timestamp_seconds"); expiry < float64(time.Now().Add(6*24*time.Hour).Unix()) {
		t.Errorf("the certificate expires at %v", expiry)
	}
	output, code := r.helmTest()
	if rig.Contains(t, output, "ok    ConfigMap eks-auth-guard/eks-auth-guard-probe", "ok    AWS access"); code != 0 {
		t.Fatal(output)
	}
	rig.Contains(t, r.must(name, "selftest"), "ok    ConfigMap kube-system/aws-auth", "ok    EC2NodeClass default")

	r.Expect(t, "deny role-not-mapped", rig.Write{Object: dropManaged})
	r.Expect(t, "deny role-not-mapped", rig.Write{Object: scenario.Class("gpu", "role: gpu-node")})
	output, _ = r.Run("", "kubectl", "delete", "--raw", "/api/v1/namespaces/kube-system/configmaps")
	rig.Contains(t, output, "[aws-auth-deleted]")
	rig.Eventually(t, func() error {
		if events := r.Events(); len(events) < 3 {
			return fmt.Errorf("the Events are %q", events)
		}
		return nil
	})

	trusted := r.configuration().Webhooks[0].ClientConfig.CABundle
	r.helm("upgrade", "webhook.failurePolicy=Fail", "enforcement=warn")
	rig.Must(t, guard.Stop())
	guard = r.launch(r.address)
	rig.Must(t, guard.WaitReady())
	rig.Eventually(t, r.Gives("warn role-not-mapped", dropManaged))
	for _, hook := range r.configuration().Webhooks {
		if !bytes.Equal(hook.ClientConfig.CABundle, trusted) {
			t.Errorf("the upgrade changed the caBundle of %s", hook.Name)
		}
	}
	rig.Must(t, guard.Stop())
	r.uninstall()
}

func TestTheChartInstallsUpgradesAndUninstallsWithCertManager(t *testing.T) {
	certManager := buildCertManager(t)
	r := newRelease(t)
	certManager.start(t, r.Cluster)
	r.helm("install", "certificates.mode=cert-manager", "webhook.failurePolicy=Fail")

	// mount does what the kubelet would with the Secret, once it holds another certificate than the given one.
	volume := t.TempDir()
	mount := func(old []byte) []byte {
		secret := &corev1.Secret{}
		rig.Eventually(t, func() error {
			err := r.Client.Get(t.Context(), client.ObjectKey{Namespace: name, Name: name + "-tls"}, secret)
			if err == nil && (len(secret.Data["tls.crt"]) == 0 || bytes.Equal(secret.Data["tls.crt"], old)) {
				return errors.New("no new certificate has been issued")
			}
			return err
		})
		for file, data := range secret.Data {
			rig.Must(t, os.WriteFile(filepath.Join(volume, file), data, 0o600))
		}
		return secret.Data["tls.crt"]
	}
	first := mount(nil)
	guard := r.start("--cert-dir=" + volume)
	if output, code := r.helmTest(); code != 0 {
		t.Fatal(output)
	}
	for _, right := range [][]string{{"create", "secrets"}, {"list", "secrets/" + name + "-ca"}, {"patch", "validatingwebhookconfigurations/" + name}} {
		if output, code := r.Run("", "kubectl", "auth", "can-i", right[0], right[1], r.asGuard()); code == 0 {
			t.Errorf("the guard may %v: %s", right, output)
		}
	}

	// A new lifetime makes cert-manager issue again, and the running guard must take that up.
	r.helm("upgrade", "certificates.mode=cert-manager", "webhook.failurePolicy=Fail", "certificates.lifetime=720h")
	renewed, err := certutil.ParseCertsPEM(mount(first))
	rig.Must(t, err)
	rig.Eventually(t, guard.MetricIs("eks_auth_guard_certificate_expiry_timestamp_seconds", float64(renewed[0].NotAfter.Unix())))
	rig.Eventually(t, r.Gives("deny role-not-mapped", dropManaged))
	rig.Must(t, guard.Stop())
	r.uninstall()
}

// certManager is the real cert-manager's controllers as one program, and the folder of its CRDs.
type certManager struct{ program, crds string }

func buildCertManager(t *testing.T) certManager {
	t.Helper()
	inModule := func(arguments ...string) string {
		command := exec.CommandContext(t.Context(), "go", arguments...)
		command.Dir, command.Stderr = filepath.Join(rig.Root(), "test", "certmanager"), os.Stderr
		output, err := command.Output()
		rig.Must(t, err)
		return strings.TrimSpace(string(output))
	}
	program := filepath.Join(t.TempDir(), "certmanager")
	inModule("build", "-o", program, ".")
	source := inModule("list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/cert-manager")
	return certManager{program, filepath.Join(source, "deploy", "crds")}
}

func (m certManager) start(t *testing.T, c *rig.Cluster) {
	t.Helper()
	_, err := envtest.InstallCRDs(c.Config, envtest.CRDInstallOptions{Paths: []string{m.crds}, MaxTime: time.Minute})
	rig.Must(t, err)

	var log bytes.Buffer
	controllers := c.Command(m.program)
	controllers.Stderr = &log
	rig.Must(t, controllers.Start())
	t.Cleanup(func() {
		_, _ = controllers.Process.Kill(), controllers.Wait()
		if t.Failed() {
			t.Logf("cert-manager's log:\n%s", &log)
		}
	})
}

func TestThePlainManifestsApplyAndRun(t *testing.T) {
	r := newRelease(t)
	r.must("kubectl", "apply", "-k", filepath.Join(rig.Root(), "deploy", "manifests"))
	deployment := &appsv1.Deployment{ObjectMeta: own}
	r.get(deployment)
	pod := &corev1.Pod{ObjectMeta: own, Spec: deployment.Spec.Template.Spec}
	rig.Must(t, r.Client.Create(t.Context(), pod, client.DryRunAll)) // The namespace enforces the restricted profile.

	// Its Service keeps its cluster IP, so nothing here may call the webhook.
	guard := r.launch(r.address, "--audit-interval=0")
	rig.Must(t, guard.WaitReady())
	rig.Contains(t, guard.Log(), `my-cluster\" in eu-west-1`)
	if len(r.configuration().Webhooks[0].ClientConfig.CABundle) == 0 {
		t.Error("the guard is ready, and there is no caBundle")
	}
}
