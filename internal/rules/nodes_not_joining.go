package rules

import "strings"

const nodesNotJoiningID = "nodes-not-joining"

// Karpenter's claims do not launch or do not register, and no fault of their role explains it.
var nodesNotJoining = rule{id: nodesNotJoiningID, check: func(r *review) {
	r.reportSymptoms(func(first symptom, signs string) Finding {
		f := Finding{Message: sentences(signs, identityVerdict(first.consumer))}
		if a := first.consumer; a != nil && a.Class != nil && len(a.Class.Failing) > 0 {
			f.Message += " " + failingConditions(a.Class)
		}
		if strings.HasPrefix(first.sign, "has not launched") {
			f.Fix.Text = "Follow Karpenter's reason; its log has more."
			return f
		}
		evidence, fix := r.keySuspect(first.consumer)
		f.Message = sentences(f.Message, evidence)
		f.Fix.Text = sentences("Read an instance's console output and kubelet log before Karpenter deletes it, 15 minutes after its launch: "+
			"a bad image, user data or route to the API server shows there.", fix)
		return f
	})
}}
