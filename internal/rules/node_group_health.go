package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/diagnose"
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

var nodeGroupHealth = Rule{
	ID:      "node-group-health",
	Summary: "A managed node group reports health issues, and no fault of its role explains them.",
	doors:   AtAudit,
	check:   eachOutbreak(diagnose.GroupUnhealthy, wordGroupHealth),
}

func wordGroupHealth(e evidence, s diagnose.Symptom) (meaning, advice string) {
	meaning = explain.WhetherIdentityIsTheCause(s.Consumer)
	advice = "Follow EKS's message, and the activity of the group's Auto Scaling group."
	if s.Launch != diagnose.FailedToLaunchOrJoin {
		return meaning, advice
	}
	keys, keyAdvice := diagnose.SuspectKeys(e.After(), s.Consumer)
	return phrase.Sentences(meaning, keys), phrase.Sentences(advice, "If instances run, read their kubelet's log.", keyAdvice)
}
