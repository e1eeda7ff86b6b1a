package gate

import (
	"cmp"
	"fmt"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const unregisteredTaint = "karpenter.sh/unregistered"

// obstacleOf says what keeps a node from being released, or returns "". requests are those whose subject names it.
func obstacleOf(node *corev1.Node, requests []certificatesv1.CertificateSigningRequest) string {
	var latest *certificatesv1.CertificateSigningRequest
	issued := false
	for i := range requests {
		if request := &requests[i]; isOwn(request, node) {
			issued = issued || len(request.Status.Certificate) > 0
			if latest == nil || latest.CreationTimestamp.Before(&request.CreationTimestamp) {
				latest = request
			}
		}
	}
	ofKarpenter := node.Labels[facts.NodePoolLabel]+node.Labels[facts.ProvisionerLabel] != ""
	switch {
	case issued && (hasTaint(node, unregisteredTaint) || ofKarpenter && node.Labels[facts.RegisteredLabel] != "true"):
		return "Karpenter has not registered it" // Registration would put the startup taints back.
	case issued:
		return ""
	case latest == nil:
		return "its kubelet has not asked for a serving certificate"
	}
	return "its request " + latest.Name + " " + stateOf(latest, node)
}

// isOwn tells a node's requests from those of an earlier node that had the same address, and so the same name.
func isOwn(request *certificatesv1.CertificateSigningRequest, node *corev1.Node) bool {
	own, _ := facts.NodeOf(node)
	if session := facts.RequesterSession(request); own.Instance != "" && session != "" {
		return session == own.Instance
	}
	return !request.CreationTimestamp.Before(&node.CreationTimestamp)
}

func stateOf(request *certificatesv1.CertificateSigningRequest, node *corev1.Node) string {
	state := "is still pending, though it came from the node itself"
	if request.Spec.Username != identity.NodePrefix+node.Name {
		state = "came from " + request.Spec.Username + " and not from the node, so it will never be approved"
	}
	for _, condition := range request.Status.Conditions {
		if condition.Type != certificatesv1.CertificateApproved {
			return fmt.Sprintf("is %s (%s)", condition.Type, cmp.Or(condition.Message, condition.Reason))
		}
		state = "is approved, but no certificate has been issued"
	}
	return state
}
