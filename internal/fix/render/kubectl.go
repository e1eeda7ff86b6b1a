package render

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// kubectl writes the steps that one command takes in Kubernetes.
func kubectl(_ fix.Cluster, step fix.Step) snippet {
	if _, removes := step.(fix.RemoveAllowUntil); removes {
		return snippet{commands: []string{"kubectl annotate -n kube-system configmap aws-auth " + identity.AllowUntil + "-"}}
	}
	return snippet{}
}
