package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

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

// String returns the fix with its commands or its mapping on lines of their own.
func (f Fix) String() string {
	lines := slices.Clone(f.Commands)
	if m := f.Mapping; m != nil {
		lines = append(lines, "- "+arnField(m)+": "+yamlText(m.ARN), "  username: "+yamlText(m.Username), "  groups: "+phrase.QuotedList(m.Groups))
	}
	text := phrase.Printable(f.Text)
	for _, line := range lines {
		text += "\n  " + phrase.Printable(line)
	}
	return text
}

// OneLine returns the fix on one line, still fit to paste.
func (f Fix) OneLine() string {
	text := strings.TrimSpace(f.Text + " " + strings.Join(f.Commands, " && "))
	if m := f.Mapping; m != nil {
		text += " - {" + arnField(m) + ": " + strconv.Quote(m.ARN) + ", username: " + strconv.Quote(m.Username) + ", groups: " + phrase.QuotedList(m.Groups) + "}"
	}
	return phrase.Printable(text)
}

func arnField(m *identity.Mapping) string {
	if m.Key() == identity.MapUsers {
		return cmp.Or(m.ARNField, "userarn")
	}
	return cmp.Or(m.ARNField, "rolearn")
}

// yamlText leaves an ARN or a node username bare, as AWS's guides write them, and quotes all else.
func yamlText(text string) string {
	if _, isARN := identity.ParseARN(text); isARN && !strings.ContainsAny(text, " #\n") || identity.NamingOf(text) != identity.NamingUnknown {
		return text
	}
	return strconv.Quote(text)
}

// Summary returns the fix without its commands, for a place that may cut a text short.
func (f Fix) Summary() string {
	if len(f.Commands) == 0 {
		return f.OneLine()
	}
	return phrase.Printable(strings.TrimRight(f.Text, ":.")) + ". eks-auth-guard audit or check prints the commands."
}

// FixAt returns the fix of one finding in a list, and does not repeat that of the finding before it.
func FixAt(findings []Finding, i int) string {
	fix := findings[i].Fix.String()
	if i > 0 && strings.Contains(fix, "\n") && fix == findings[i-1].Fix.String() {
		return "The same as above."
	}
	return fix
}
