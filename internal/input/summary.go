package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// Summary returns a sentence that counts what was checked. against names the facts.
func (r *Result) Summary(against string) string {
	var checked, skipped []string
	for _, noun := range slices.Sorted(maps.Keys(r.Checked)) {
		if noun == identity.AWSAuthName {
			checked = append(checked, noun)
		} else {
			checked = append(checked, phrase.Count(r.Checked[noun], noun))
		}
	}
	if r.Skipped > 0 {
		skipped = append(skipped, fmt.Sprintf("%d unchanged or of other kinds", r.Skipped))
	}
	redact := r.Redactor()
	for _, name := range slices.Sorted(maps.Keys(r.OtherClusters)) {
		skipped = append(skipped, fmt.Sprintf("%d of another cluster (%s)", r.OtherClusters[name], redact(name)))
	}
	text := "Checked " + strings.Join(checked, ", ") + " against " + against
	switch {
	case r.Change.DestroysCluster:
		return "Nothing to check: the plan destroys the cluster. If it also makes it anew, check that with --new-cluster."
	case len(checked) == 0:
		text = "Nothing to check against " + against
	}
	if len(skipped) > 0 {
		text += "; skipped " + strings.Join(skipped, " and ")
	}
	return text + "."
}

// Redactor returns a function that takes sensitive values out of a text. It also shows placeholders as what
// they stand for, so that no one pastes them.
func (r *Result) Redactor() func(string) string {
	secret := map[string]bool{}
	for _, word := range r.Secrets {
		secret[strings.ToLower(word)] = true
	}
	return func(text string) string {
		return secretWord.ReplaceAllStringFunc(text, func(word string) string {
			switch {
			case secret[strings.ToLower(word)]:
				return "(sensitive)"
			case word == identity.UnknownAccount:
				return "<ACCOUNT>"
			case r.placeholders[strings.ToLower(word)] != "":
				return "<" + r.placeholders[strings.ToLower(word)] + ">"
			}
			return word
		})
	}
}
