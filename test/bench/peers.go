package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// peer is a webhook under measurement.
type peer struct {
	name, url string
	process   *exec.Cmd
}

func serveFloor(address, certificates string) error {
	ctrllog.SetLogger(logr.Discard())
	host, digits, _ := net.SplitHostPort(address)
	port, _ := strconv.Atoi(digits)
	floor := ctrlwebhook.NewServer(ctrlwebhook.Options{Host: host, Port: port, CertDir: certificates})
	floor.Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		return admission.Allowed("")
	})})
	return floor.Start(context.Background())
}

// startPeers starts OPA and the floor. The caller ends their processes.
func startPeers(c *rig.Cluster) ([]peer, error) {
	opa, opaErr := rig.Tool("opa")
	self, err := os.Executable()
	data := filepath.Join(c.Dir, "facts.json")
	roles := fmt.Sprintf(`{"facts": {"nodeRoles": ["%s:role/managed-node", "%[1]s:role/karpenter-node"]}}`, scenario.IAM)
	if err := errors.Join(opaErr, err, os.WriteFile(data, []byte(roles), 0o600)); err != nil {
		return nil, err
	}
	opaAddress, floorAddress := rig.FreeAddress(), rig.FreeAddress()
	peers := []peer{
		{"opa", "https://" + opaAddress + "/v0/data/system/main", c.Command(opa, "run", "--server", "--skip-version-check", "--log-level=error", "--addr="+opaAddress,
			"--tls-cert-file="+filepath.Join(c.Dir, "tls.crt"), "--tls-private-key-file="+filepath.Join(c.Dir, "tls.key"),
			filepath.Join(rig.Root(), "test", "bench", "policy.rego"), data)},
		{"floor", "https://" + floorAddress + "/validate", c.Command(self, "-floor="+floorAddress, c.Dir)},
	}
	for i, p := range peers {
		if p.process.Stderr = os.Stderr; p.process.Start() != nil {
			return peers[:i], fmt.Errorf("%s does not start", p.name)
		}
	}
	return peers, nil
}

// caller sends admission reviews over TLS.
type caller struct {
	*http.Client
	sent atomic.Int64
}

func newCaller(c *rig.Cluster) (*caller, error) {
	roots, err := certutil.NewPool(filepath.Join(c.Dir, "tls.crt"))
	return &caller{Client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: 100}}}, err
}

// withMappings returns a healthy aws-auth with that many items.
func withMappings(count int) *corev1.ConfigMap {
	items := []string{scenario.Managed, scenario.Karpenter, scenario.Operator}
	for len(items) < count {
		items = append(items, scenario.Viewer(fmt.Sprint("team-", len(items))))
	}
	return scenario.AWSAuth(items...)
}

// edit returns aws-auth with one more person, who is another each time.
func (c *caller) edit(stored *corev1.ConfigMap) *corev1.ConfigMap {
	return scenario.AWSAuth(stored.Data[identity.MapRoles], scenario.Viewer(fmt.Sprint("guest-", c.sent.Add(1))))
}

// send reviews an update of aws-auth as a dry run, and fails unless the answer is the one wanted.
func (c *caller) send(location string, stored, next *corev1.ConfigMap, wantAllowed bool) error {
	answer, err := c.post(location, reviewOf(stored, next))
	if err == nil && (answer.Allowed != wantAllowed || len(answer.Warnings) > 0) {
		return fmt.Errorf("%s answered %v", location, answer)
	}
	return err
}

// reviewOf returns the review of a dry run. stored is nil for a creation.
func reviewOf(stored, next client.Object) []byte {
	request := &admissionv1.AdmissionRequest{
		UID: "1", Kind: metav1.GroupVersionKind(next.GetObjectKind().GroupVersionKind()), Namespace: next.GetNamespace(),
		Operation: admissionv1.Create, DryRun: new(true), Object: k8sruntime.RawExtension{Object: next},
	}
	if stored != nil {
		request.Operation, request.OldObject.Object = admissionv1.Update, stored
	}
	body, err := json.Marshal(admissionv1.AdmissionReview{TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}, Request: request})
	if err != nil {
		panic(err)
	}
	return body
}

func (c *caller) post(location string, review []byte) (*admissionv1.AdmissionResponse, error) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, location, bytes.NewReader(review))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.Do(request)
	if err != nil {
		return nil, err
	}
	var answer admissionv1.AdmissionReview
	if err := errors.Join(json.NewDecoder(response.Body).Decode(&answer), response.Body.Close()); err != nil {
		return nil, err
	}
	if answer.Response == nil {
		return nil, fmt.Errorf("%s sent no response", location)
	}
	return answer.Response, nil
}
