package rules

import (
	"fmt"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// MaxWindow is how far ahead an allow-until annotation may be.
const MaxWindow = 24 * time.Hour

// The allow-until annotation is malformed or too far ahead, and so excuses nothing.
var allowUntil = rule{id: "allow-until", check: func(r *review) {
	denied := VerdictOf(r.findings) == Deny
	check := func(object, was, is string, where identity.Source) {
		until, err := time.Parse(time.RFC3339, is)
		if r.audit && err == nil && until.Before(r.policy.Now) {
			r.report(Finding{
				Severity: Warning, Location: where,
				Message: fmt.Sprintf("%s: the annotation %s has expired. Under failurePolicy: Fail it still lets every write pass while the guard is down.", object, identity.AllowUntil),
				Fix:     Fix{Text: "Remove it:", Commands: []string{"kubectl annotate -n kube-system configmap aws-auth " + identity.AllowUntil + "-"}},
			})
		}
		if is == "" || is == was && !denied || err == nil && until.Sub(r.policy.Now) <= MaxWindow {
			return
		}
		why := "more than 24 hours ahead"
		if err != nil {
			why = "not an RFC 3339 time"
		}
		r.report(Finding{
			Severity: Warning, Location: where,
			Message: fmt.Sprintf("%s: the annotation %s is ignored, because %s is %s.", object, identity.AllowUntil, phrase.Quote(is), why),
			Fix:     Fix{Text: "Remove it, or give a time within the next 24 hours, such as " + SuggestedWindow(r.policy.Now) + "."},
		})
	}
	if r.editsAWSAuth() {
		was, is := r.awsAuth()
		check(identity.AWSAuthName, windowOf(was), windowOf(is), r.awsAuthSource())
	}
	for i := range r.change.Classes {
		if c := &r.change.Classes[i]; !c.Delete {
			check(fmt.Sprintf("%s %q", c.Class.Kind(), c.Class.Name), r.before.StoredClass(c).Value.AllowUntil, c.Class.AllowUntil, c.Class.Source)
		}
	}
}}

// SuggestedWindow returns a value for allow-until, about an hour from now.
func SuggestedWindow(now time.Time) string {
	return now.Add(time.Hour).UTC().Truncate(time.Minute).Format(time.RFC3339)
}

// openWindow returns the excuse that an object's allow-until gives, as stored or as proposed.
func (r *review) openWindow(values ...string) Excuse {
	for _, value := range values {
		if until, err := time.Parse(time.RFC3339, value); err == nil && !r.audit && until.After(r.policy.Now) && until.Sub(r.policy.Now) <= MaxWindow {
			return Excuse{"allow-until", identity.AllowUntil + " is set to " + value}
		}
	}
	return Excuse{}
}

func (r *review) awsAuthWindow() Excuse {
	if !r.editsAWSAuth() {
		return Excuse{}
	}
	was, is := r.awsAuth()
	return r.openWindow(windowOf(was), windowOf(is))
}

func windowOf(a *identity.AWSAuth) string {
	if a == nil {
		return ""
	}
	return a.AllowUntil
}
