package explain

import (
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/diagnose"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// Outbreak returns the finding on symptoms that no breakage explains. Its message says what is seen, and then what that means.
func Outbreak(o diagnose.Outbreak, meaning, advice string) finding.Finding {
	first := o.Symptoms[0]
	objects := make([]string, len(o.Symptoms))
	for i, s := range o.Symptoms {
		objects[i] = s.Object
	}
	f := finding.Finding{
		Severity: finding.Warning, Role: o.Role(), Subject: o.Subject, Location: identity.Source{Address: first.Object},
		Message: phrase.Sentences(first.Object+" "+first.Sign+".", AlsoAffects(objects), meaning), Fix: fix.Advice(advice),
	}
	if first.Grave {
		f.Severity = finding.Error
	}
	return f
}

const maxSymptomsShown = 3

func symptomsExplained(symptoms []diagnose.Symptom) string {
	if len(symptoms) == 0 {
		return ""
	}
	var shown []string
	for _, s := range symptoms[:min(len(symptoms), maxSymptomsShown)] {
		shown = append(shown, s.Object+" "+s.Sign)
	}
	text := "That is why " + strings.Join(shown, "; and why ")
	if more := len(symptoms) - len(shown); more > 0 {
		text += fmt.Sprintf("; and so for %d more", more)
	}
	return text + "."
}

// WhetherIdentityIsTheCause says plainly whether identity can be ruled out, where no breakage explains a symptom.
func WhetherIdentityIsTheCause(a *identity.Assessment) string {
	switch {
	case a == nil || a.Role.IsZero():
		return "Whether identity is the cause is unknown: the nodes cannot be traced to a role."
	case a.Faults != 0:
		return "Identity is not the cause of this, though role " + a.RoleName + " has a finding of its own."
	case a.Undecided:
		return "Whether identity is the cause is unknown: role " + a.RoleName + " could not be checked."
	case a.Needs.Naming == identity.NamingUnknown:
		return fmt.Sprintf("Identity is not the cause, provided that the nodes' names suit %s: role %s has that username from %s.",
			a.Identity.Username, a.RoleName, a.Identity.From())
	}
	return fmt.Sprintf("Identity is not the cause: role %s logs in as a node, through %s.", a.RoleName, a.Identity.From())
}

// FailingConditions gives Karpenter's own word on a class that is not ready.
func FailingConditions(class *identity.NodeClass) string {
	return fmt.Sprintf("%s %q is not ready (%s).", class.Kind(), class.Name, strings.Join(class.Failing, "; "))
}
