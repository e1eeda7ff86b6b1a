package rig

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// CSR returns the request that a kubelet files for its serving certificate.
func CSR(node string) (*certificatesv1.CertificateSigningRequest, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	subject := pkix.Name{Organization: []string{identity.GroupNodes}, CommonName: identity.NodePrefix + node}
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: subject, DNSNames: []string{node}}, key)
	return &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "csr-"},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request}), SignerName: certificatesv1.KubeletServingSignerName,
			Usages: []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageServerAuth},
		},
	}, err
}

// Request files a node's serving request as the given user, and deletes it when the test ends.
// session is the session name that the authenticator would record, or "".
func (c *Cluster) Request(tb testing.TB, node, user, session string) *certificatesv1.CertificateSigningRequest {
	tb.Helper()
	config := rest.CopyConfig(c.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: []string{"system:masters"}}
	if session != "" {
		// A header's name loses its capitals unless they are percent-encoded, which client-go does not do.
		config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return withHeader{next, "Impersonate-Extra-Session%4eame", session}
		})
	}
	request, err := CSR(node)
	Must(tb, err)
	request, err = kubernetes.NewForConfigOrDie(config).CertificatesV1().CertificateSigningRequests().Create(tb.Context(), request, metav1.CreateOptions{})
	Must(tb, err)
	tb.Cleanup(func() { Must(tb, c.Client.Delete(context.Background(), request)) })
	return request
}

type withHeader struct {
	next        http.RoundTripper
	name, value string
}

func (h withHeader) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set(h.name, h.value)
	return h.next.RoundTrip(request)
}

// Approve approves a request, as EKS's approver would.
func (c *Cluster) Approve(tb testing.TB, request *certificatesv1.CertificateSigningRequest) {
	tb.Helper()
	request.Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{{Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue}}
	Must(tb, c.Client.SubResource("approval").Update(tb.Context(), request))
}

// Issue gives a request a certificate, as EKS's signer would.
func (c *Cluster) Issue(tb testing.TB, request *certificatesv1.CertificateSigningRequest) {
	tb.Helper()
	c.Approve(tb, request)
	var err error
	request.Status.Certificate, err = os.ReadFile(filepath.Join(c.Dir, "tls.crt"))
	Must(tb, cmp.Or(err, c.Client.Status().Update(tb.Context(), request)))
}
