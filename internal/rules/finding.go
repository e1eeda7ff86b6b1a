package rules

import (
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// Severity is how much a finding weighs.
type Severity string

// The severities. Off is only ever a setting.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// Verdict sums up a set of findings.
type Verdict string

// The verdicts.
const (
	Allow Verdict = "allow"
	Warn  Verdict = "warn"
	Deny  Verdict = "deny"
)

// VerdictOf returns the verdict that the findings add up to.
func VerdictOf(findings []Finding) Verdict {
	switch {
	case slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error }):
		return Deny
	case len(findings) > 0:
		return Warn
	}
	return Allow
}

// Finding is one cause, with its consequence and its fix.
type Finding struct {
	Rule     string
	Severity Severity
	Message  string
	Fix      Fix
	// Role is the name of the role concerned, if there is just one.
	Role     string
	Location identity.Source
	// Subject tells apart findings of one rule and role, and stays the same from one audit to the next.
	Subject string
	// Excuse says why what would be a denial is only a warning.
	Excuse Excuse
	// Failure is the read that kept something from being checked.
	Failure *identity.Failure

	// window is the excuse that the allow-until annotation of the object at fault gives.
	window Excuse
}

// Excuse is a reason to allow what would be denied. Kind is a fixed word, fit for a metric's label.
type Excuse struct{ Kind, Reason string }

// Statement returns the message, with the reason why it is no denial.
func (f *Finding) Statement() string {
	if f.Excuse.Reason == "" {
		return phrase.Printable(f.Message)
	}
	return phrase.Printable(f.Message + " Not denied, because " + f.Excuse.Reason + ".")
}
