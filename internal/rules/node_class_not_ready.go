package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

var nodeClassNotReady = Rule{
	ID:      "node-class-not-ready",
	Summary: "Karpenter itself reports that a node class cannot launch nodes.",
	doors:   AtAudit,
	check:   checkClassesReady,
}

func checkClassesReady(e evidence) []finding.Finding {
	var findings []finding.Finding
	for p := range e.Pairs() {
		a := p.After
		if a.Class == nil || len(a.Class.Failing) == 0 || a.Class.Terminating {
			continue
		}
		besideIdentity := "That is apart from identity."
		if a.Faults != 0 {
			besideIdentity = "Its other finding waits behind this one."
		}
		findings = append(findings, finding.Finding{
			Severity: finding.Warning, Role: a.RoleName, Location: a.Where(), Subject: a.ID,
			Message: phrase.Sentences(explain.FailingConditions(a.Class), "No node launches from it.", besideIdentity),
			Fix: fix.Advice("Follow the condition's message. A selector that matches nothing usually has the wrong " +
				identity.DiscoveryTag + " value; an AccessDenied is about the controller's role."),
		})
	}
	return findings
}
