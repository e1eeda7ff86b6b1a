package rules

import (
	"cmp"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// NodesNotJoining is the ID of the rule on claims.
const NodesNotJoining = "nodes-not-joining"

// Karpenter's claims do not launch or do not register, and no fault of their role explains it.
var nodesNotJoining = rule{id: NodesNotJoining, check: func(r *review) {
	r.reportSymptoms(func(first symptom, signs string) Finding {
		f := Finding{Message: phrase.Sentences(signs, identityVerdict(first.consumer))}
		if a := first.consumer; a != nil && a.Class != nil && len(a.Class.Failing) > 0 {
			f.Message += " " + failingConditions(a.Class)
		}
		if first.follows == stopsLaunch {
			f.Fix.Text = "Follow Karpenter's reason; its log has more."
			return f
		}
		evidence, fix := r.keySuspect(first.consumer)
		f.Message = phrase.Sentences(f.Message, evidence)
		switch {
		case first.otherReason && fix != "":
			f.Fix.Text = "Follow EC2's reason first, which does not point to the key. If that leads nowhere: " + fix
		case first.ended:
			f.Fix.Text = cmp.Or(fix, "Follow EC2's reason. An encrypted image brings a key of its own, which the launcher must be allowed to use.")
		case slices.ContainsFunc(r.findings, func(other Finding) bool { return other.Rule == nodeNameID }):
			f.Fix.Text = phrase.Sentences("Put the nodes' names right first: that fault keeps them from registering too.", fix)
		default:
			f.Fix.Text = phrase.Sentences("Read an instance's console output and kubelet log before Karpenter deletes it, 15 minutes after its launch: "+
				"a bad image, user data or route to the API server shows there.", fix)
		}
		return f
	})
}}
