package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const (
	maxListed = 8
	maxQuoted = 200
)

// tense picks the wording for a change or for an audit.
func (r *review) tense(proposed, present string) string {
	if r.audit {
		return present
	}
	return proposed
}

func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " ")
}

// list joins names with commas and "and", and counts those past the first few.
func list(names []string) string {
	switch last := len(names) - 1; {
	case last < 1:
		return strings.Join(names, "")
	case last >= maxListed:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	default:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
}

// headline and others split a list of consumers, so that the cause comes early in the message.
func headline(consumers []string) string { return consumers[0] }

func others(consumers []string) string {
	if len(consumers) < 2 {
		return ""
	}
	return "This also affects " + list(consumers[1:]) + "."
}

// quote quotes a user's text, cut to a length that a message can carry.
func quote(text string) string {
	kept, ellipsis := shorten(text)
	return strconv.Quote(kept) + ellipsis
}

// shorten cuts a user's text to a length that a message can hold. The ellipsis is empty if all of it fits.
func shorten(text string) (kept, ellipsis string) {
	if runes := []rune(text); len(runes) > maxQuoted {
		return string(runes[:maxQuoted]), "…"
	}
	return text, ""
}

// HasVariable reports whether a name still holds a template's variable or placeholder.
func HasVariable(name string) bool { return strings.ContainsAny(name, "${<") }

// example shows a username as a node would have it.
func example(username string) string {
	shown := strings.NewReplacer("{{EC2PrivateDNSName}}", "ip-…", "{{SessionName}}", "i-…", "{{SessionNameRaw}}", "i-…").Replace(username)
	if shown == username {
		return quote(username)
	}
	return shown
}

func roughly(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%d s", int(max(d, time.Second).Seconds()))
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", int(d.Minutes()))
	}
	return fmt.Sprintf("%d h", int(d.Hours()))
}

// asOf gives the age of last known facts that stood in for a failed read.
func (r *review) asOf(doubts identity.Doubts) string {
	stale := slices.DeleteFunc(slices.Clone(doubts), func(d identity.Doubt) bool { return d.LastRead.IsZero() })
	if len(stale) == 0 {
		return ""
	}
	oldest := slices.MinFunc(stale, func(a, b identity.Doubt) int { return a.LastRead.Compare(b.LastRead) })
	return fmt.Sprintf("This rests on facts read %s ago, because %s.", roughly(r.before.ReadAt.Sub(oldest.LastRead)), stale[0].Reason)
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

// Count returns a number and a noun, in the plural where that is due.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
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
