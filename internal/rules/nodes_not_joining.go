package rules

import (
	"cmp"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/diagnose"
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// NodesNotJoining is the ID of the rule on claims.
const NodesNotJoining = "nodes-not-joining"

var nodesNotJoining = Rule{
	ID:      NodesNotJoining,
	Summary: "Karpenter's claims do not launch or do not register, and no fault of their role explains it.",
	doors:   AtAudit,
	check:   eachOutbreak(diagnose.ClaimNotJoining, wordNotJoining),
}

func wordNotJoining(e evidence, s diagnose.Symptom) (meaning, advice string) {
	meaning = explain.WhetherIdentityIsTheCause(s.Consumer)
	if s.Consumer != nil && s.Consumer.Class != nil && len(s.Consumer.Class.Failing) > 0 {
		meaning += " " + explain.FailingConditions(s.Consumer.Class)
	}
	if s.Launch == diagnose.NotLaunched {
		return meaning, "Follow Karpenter's reason; its log has more."
	}
	keys, keyAdvice := diagnose.SuspectKeys(e.After(), s.Consumer)
	switch {
	case s.Launch == diagnose.EndedForOtherReason && keyAdvice != "":
		advice = "Follow EC2's reason first, which does not point to the key. If that leads nowhere: " + keyAdvice
	case s.Launch == diagnose.EndedForOtherReason || s.Launch == diagnose.EndedByEC2:
		advice = cmp.Or(keyAdvice, "Follow EC2's reason. An encrypted image brings a key of its own, which the launcher must be allowed to use.")
	case nodeNamesAreWrong(e):
		advice = phrase.Sentences("Put the nodes' names right first: that fault keeps them from registering too.", keyAdvice)
	default:
		advice = phrase.Sentences("Read an instance's console output and kubelet log before Karpenter deletes it, "+
			"15 minutes after its launch: a bad image, user data or route to the API server shows there.", keyAdvice)
	}
	return phrase.Sentences(meaning, keys), advice
}

// nodeNamesAreWrong passes over names that the operator has chosen not to hear of.
func nodeNamesAreWrong(e evidence) bool {
	return slices.ContainsFunc(e.diagnosis.Unexplained(diagnose.WrongNodeName), func(o diagnose.Outbreak) bool {
		return e.isOn(nodeName.ID, o.Role())
	})
}
