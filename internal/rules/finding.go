package rules

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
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

// Fix is what to do about a finding.
type Fix struct {
	Text string
	// Commands are shell commands, to be run in order.
	Commands []string
	// Mapping is an item to put in aws-auth.
	Mapping *identity.Mapping
	// Change is what following the fix does, where the guard can know it.
	Change *identity.Change
}

// Statement returns the message, with the reason why it is no denial.
func (f *Finding) Statement() string {
	if f.Excuse.Reason == "" {
		return Printable(f.Message)
	}
	return Printable(f.Message + " Not denied, because " + f.Excuse.Reason + ".")
}

// String returns the fix with its commands or its mapping on lines of their own.
func (f Fix) String() string {
	lines := slices.Clone(f.Commands)
	if m := f.Mapping; m != nil {
		lines = append(lines, "- "+arnField(m)+": "+yamlText(m.ARN), "  username: "+yamlText(m.Username), "  groups: "+yamlList(m.Groups))
	}
	text := Printable(f.Text)
	for _, line := range lines {
		text += "\n  " + Printable(line)
	}
	return text
}

// OneLine returns the fix on one line, still fit to paste.
func (f Fix) OneLine() string {
	text := strings.TrimSpace(f.Text + " " + strings.Join(f.Commands, " && "))
	if m := f.Mapping; m != nil {
		text += " - {" + arnField(m) + ": " + strconv.Quote(m.ARN) + ", username: " + strconv.Quote(m.Username) + ", groups: " + yamlList(m.Groups) + "}"
	}
	return Printable(text)
}

func arnField(m *identity.Mapping) string {
	if m.Key() == identity.MapUsers {
		return "userarn"
	}
	return "rolearn"
}

// yamlText leaves an ARN or a node username bare, as AWS's guides write them, and quotes all else.
func yamlText(text string) string {
	if _, isARN := identity.ParseARN(text); isARN && !strings.ContainsAny(text, " #\n") || identity.NamingOf(text) != identity.NamingUnknown {
		return text
	}
	return strconv.Quote(text)
}

func yamlList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Printable escapes what a terminal would act on, and what makes the API server drop a warning.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Summary returns the fix without its commands, for a place that may cut a text short.
func (f Fix) Summary() string {
	if len(f.Commands) == 0 {
		return f.OneLine()
	}
	return Printable(strings.TrimRight(f.Text, ":.")) + ". eks-auth-guard audit or check prints the commands."
}

// FixAt returns the fix of one finding in a list, and does not repeat that of the finding before it.
func FixAt(findings []Finding, i int) string {
	fix := findings[i].Fix.String()
	if i > 0 && strings.Contains(fix, "\n") && fix == findings[i-1].Fix.String() {
		return "The same as above."
	}
	return fix
}
