package rules

import (
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// Karpenter itself reports that a node class cannot launch nodes.
var nodeClassNotReady = rule{id: "node-class-not-ready", check: func(r *review) {
	for _, p := range r.pairs {
		if !r.audit || p.is.Class == nil || len(p.is.Class.Failing) == 0 || p.is.Class.Terminating {
			continue
		}
		verdict := "That is apart from identity."
		if p.is.Faults != 0 {
			verdict = "Its other finding waits behind this one."
		}
		r.report(Finding{
			Severity: Warning, Role: p.is.RoleName, Location: p.is.Where(), Subject: p.is.ID,
			Message: phrase.Sentences(failingConditions(p.is.Class), "No node launches from it.", verdict),
			Fix:     Fix{Text: "Follow the condition's message. A selector that matches nothing usually has the wrong " + identity.DiscoveryTag + " value; an AccessDenied is about the controller's role."},
		})
	}
}}

func failingConditions(class *identity.NodeClass) string {
	return fmt.Sprintf("%s %q is not ready (%s).", class.Kind(), class.Name, strings.Join(class.Failing, "; "))
}
