package rules

import (
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

const nodeGroupHealthID = "node-group-health"

// A managed node group reports health issues, and no fault of its role explains them.
var nodeGroupHealth = rule{id: nodeGroupHealthID, check: func(r *review) {
	r.reportSymptoms(func(first symptom, signs string) Finding {
		f := Finding{Message: phrase.Sentences(signs, identityVerdict(first.consumer)), Fix: Fix{Text: "Follow EKS's message, and the activity of the group's Auto Scaling group."}}
		if strings.Contains(signs, "NodeCreationFailure") || strings.Contains(signs, "LaunchFailure") {
			evidence, fix := r.keySuspect(first.consumer)
			f.Message, f.Fix.Text = phrase.Sentences(f.Message, evidence), phrase.Sentences(f.Fix.Text, "If instances run, read their kubelet's log.", fix)
		}
		return f
	})
}}
