package render

import (
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// kubectl writes the steps that one command takes in Kubernetes.
func kubectl(_ fix.Cluster, step fix.Step) snippet {
	removal, removes := step.(fix.RemoveAllowUntil)
	if !removes {
		return snippet{}
	}
	object := []string{"-n", identity.AWSAuthNamespace, "configmap", identity.AWSAuthName}
	if class := removal.Class; class != nil {
		object = []string{class.Resource(), class.Name}
	}
	words := slices.Concat([]string{"kubectl", "annotate"}, object, []string{identity.AllowUntil + "-"})
	return snippet{commands: []string{shellescape.QuoteCommand(words)}}
}
