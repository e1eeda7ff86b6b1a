package facts

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// servingSigner selects the CertificateSigningRequests of kubelets for their serving certificates.
var servingSigner = fields.OneTermEqualSelector("spec.signerName", certificatesv1.KubeletServingSignerName)

// RequestedNode returns the node that a serving request's subject names, or "".
func RequestedNode(request *certificatesv1.CertificateSigningRequest) string {
	block, _ := pem.Decode(request.Spec.Request)
	if block == nil {
		return ""
	}
	parsed, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil {
		return ""
	}
	name, isNode := strings.CutPrefix(parsed.Subject.CommonName, identity.NodePrefix)
	if !isNode {
		return ""
	}
	return name
}

// RequesterSession returns the name of the requester's IAM session, which on EC2 is its instance, or "".
func RequesterSession(request *certificatesv1.CertificateSigningRequest) string {
	return firstExtra(request, "sessionName")
}

func firstExtra(request *certificatesv1.CertificateSigningRequest, key string) string {
	if values := request.Spec.Extra[key]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func csrOf(from *certificatesv1.CertificateSigningRequest) identity.CSR {
	request := identity.CSR{
		Name: from.Name, Node: RequestedNode(from), Requester: from.Spec.Username, Created: from.CreationTimestamp.UTC(),
		RoleARN: firstExtra(from, "canonicalArn"), Session: RequesterSession(from),
	}
	for _, c := range from.Status.Conditions {
		if c.Type == certificatesv1.CertificateDenied || c.Type == certificatesv1.CertificateFailed {
			request.Refusal = fmt.Sprintf("%s (%s)", c.Type, cmp.Or(c.Message, c.Reason, "no reason given"))
		}
	}
	return request
}

// pendingCSRs returns the pending requests that still say something: a kubelet asks again every few
// minutes, so one that a later request has overtaken, by its certificate or its requester, is history.
func (s *Session) pendingCSRs(ctx context.Context) identity.Fact[[]identity.CSR] {
	var pending []identity.CSR
	issued, latest := map[string]time.Time{}, map[string]identity.CSR{}
	list := s.kube.CertificatesV1().CertificateSigningRequests().List
	err := eachPage(ctx, list, servingSigner.String(), func(page *certificatesv1.CertificateSigningRequestList) {
		for i := range page.Items {
			from := &page.Items[i]
			request := csrOf(from)
			if request.Created.After(latest[request.Node].Created) {
				latest[request.Node] = request
			}
			if len(from.Status.Certificate) > 0 && request.Created.After(issued[request.Node]) {
				issued[request.Node] = request.Created
			} else if len(from.Status.Certificate) == 0 && request.Node != "" {
				pending = append(pending, request)
			}
		}
	})
	if err != nil {
		return identity.Failed[[]identity.CSR](s.kubeFailure("list certificatesigningrequests", err))
	}
	return known(slices.DeleteFunc(pending, func(r identity.CSR) bool {
		return !issued[r.Node].Before(r.Created) || latest[r.Node].Created.After(r.Created) && latest[r.Node].Requester != r.Requester
	}), time.Now())
}
