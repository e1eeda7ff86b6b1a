package rules

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

const awsAuthUnreadableID = "aws-auth-unreadable"

// mapRoles or mapUsers cannot be parsed. The authenticator keeps no earlier copy, so every item in it is lost.
var awsAuthUnreadable = rule{id: awsAuthUnreadableID, check: func(r *review) {
	if !r.editsAWSAuth() {
		return
	}
	was, is := r.awsAuth()
	for i, s := range is.Lists() {
		old, why := was.Lists()[i], whyUnreadable(s)
		if why == "" || s.Text == old.Text {
			continue
		}
		r.fresh = true
		f := Finding{Severity: Error, Subject: s.Key, Location: s.SourceOf(errorLine(s.Unreadable)), Fix: fixUnreadable(s)}
		effect := "The authenticator " + r.tense("would drop", "drops") + " every item in it."
		switch {
		case r.after.AskMode() == identity.ModeAPI:
			f.Severity, effect = Warning, "In API mode nothing reads it."
		case s.Opaque != nil:
			effect = "The guard will not parse it, and the authenticator may run out of memory on it."
		}
		if r.restore {
			f.Excuse = Excuse{"repair", "this change restores aws-auth"}
		} else if whyUnreadable(old) != "" {
			f.Excuse = Excuse{"repair", "it was unreadable already"}
		}
		f.Message = fmt.Sprintf("aws-auth: %s is unreadable: %s. %s", s.Key, why, effect)
		if s.Key == identity.MapRoles {
			f.Message = phrase.Sentences(f.Message, r.losses())
		}
		r.reportAWSAuth(f)
	}
}}

func whyUnreadable(s *identity.Section) string {
	if s.Opaque != nil && s.Opaque.Origin == identity.FromGuard {
		return s.Opaque.Reason
	}
	if s.Unreadable == nil {
		return ""
	}
	if s.Unreadable.Line == 0 && bareTemplate.MatchString(s.Text) {
		return "a value starts with an unquoted {{, which YAML takes for a map"
	}
	kept, ellipsis := phrase.Shorten(s.Unreadable.Error())
	return kept + ellipsis
}

var bareTemplate = regexp.MustCompile(`(?m)(?:: |- )\s*(\{\{.*)$`)

func errorLine(err *identity.SyntaxError) int {
	if err == nil {
		return 0
	}
	return err.Line
}

func fixUnreadable(s *identity.Section) Fix {
	if s.Opaque != nil {
		return Fix{Text: s.Opaque.Fix}
	}
	lineAt := func(offset int) string { return s.Place(strings.Count(s.Text[:offset], "\n") + 1) }
	if at := bareTemplate.FindStringSubmatchIndex(s.Text); at != nil {
		return Fix{Text: fmt.Sprintf("Put quotes around the value at %s: %s", lineAt(at[2]), phrase.Quote(strings.TrimSpace(s.Text[at[2]:at[3]])))}
	}
	if at := strings.IndexByte(s.Text, '\t'); at >= 0 {
		return Fix{Text: "Indent with spaces: there is a tab at " + lineAt(at) + "."}
	}
	shape := `Each item starts with "- ", and its fields line up under the first one.`
	if line := errorLine(s.Unreadable); line > 0 {
		return Fix{Text: "Correct the YAML at " + s.Place(line) + ". " + shape}
	}
	return Fix{Text: "Write " + s.Key + " as a YAML list. " + shape}
}
