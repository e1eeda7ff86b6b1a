package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// tense picks the wording for a change or for an audit.
func (r *review) tense(proposed, present string) string {
	if r.audit {
		return present
	}
	return proposed
}

// headline and others split a list of consumers, so that the cause comes early in the message.
func headline(consumers []string) string { return consumers[0] }

func others(consumers []string) string {
	if len(consumers) < 2 {
		return ""
	}
	return "This also affects " + phrase.List(consumers[1:]) + "."
}

// HasVariable reports whether a name still holds a template's variable or placeholder.
func HasVariable(name string) bool { return strings.ContainsAny(name, "${<") }

// example shows a username as a node would have it.
func example(username string) string {
	shown := strings.NewReplacer("{{EC2PrivateDNSName}}", "ip-…", "{{SessionName}}", "i-…", "{{SessionNameRaw}}", "i-…").Replace(username)
	if shown == username {
		return phrase.Quote(username)
	}
	return shown
}

// asOf gives the age of last known facts that stood in for a failed read.
func (r *review) asOf(failedReads identity.FailedReads) string {
	stale := slices.DeleteFunc(slices.Clone(failedReads), func(d identity.FailedRead) bool { return d.LastRead.IsZero() })
	if len(stale) == 0 {
		return ""
	}
	oldest := slices.MinFunc(stale, func(a, b identity.FailedRead) int { return a.LastRead.Compare(b.LastRead) })
	return fmt.Sprintf("This rests on facts read %s ago, because %s.", phrase.Duration(r.before.ReadAt.Sub(oldest.LastRead)), stale[0].Reason)
}

// entryOf names an entry by its type, and by where the change writes it.
func entryOf(entry *identity.Entry) string {
	text := withArticle(entry.Type) + " access entry"
	if entry.Source.Address != "" {
		text += " (from " + entry.Source.Address + ")"
	}
	return text
}

func withArticle(t identity.EntryType) string {
	if strings.HasPrefix(string(t), "E") {
		return "an " + string(t)
	}
	return "a " + string(t)
}

// named returns a principal as a message names it: the end of its ARN.
func named(m *identity.Mapping) string {
	if m.Target.Kind == "root" {
		return "the root user of " + m.Target.Account
	}
	return m.Target.Kind + "/" + m.Target.Spelled
}

func containsFold(text, lowerCase string) bool {
	return strings.Contains(strings.ToLower(text), lowerCase)
}
