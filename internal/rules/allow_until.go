package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

var allowUntil = Rule{
	ID:      "allow-until",
	Summary: "The allow-until annotation is malformed, too far ahead or expired, and so exempts nothing.",
	doors:   everyDoor,
	check:   checkAllowUntil,
}

func checkAllowUntil(e evidence) []finding.Finding {
	var findings []finding.Finding
	if e.EditsAWSAuth() {
		before, after := e.AWSAuth()
		findings = checkAnnotation(e, identity.AWSAuthName, before.AllowUntilValue(), after.AllowUntilValue(), e.AWSAuthSource())
	}
	for i := range e.Change().Classes {
		change := &e.Change().Classes[i]
		if change.Delete {
			continue
		}
		class, stored := &change.Class, e.Before().StoredClass(change).Value
		object := fmt.Sprintf("%s %q", class.Kind(), class.Name)
		findings = append(findings, checkAnnotation(e, object, stored.AllowUntil, class.AllowUntil, class.Source)...)
	}
	return findings
}

func checkAnnotation(e evidence, object, before, after string, where identity.Source) []finding.Finding {
	now := e.Options().Now
	ignored := func(why string) []finding.Finding {
		return []finding.Finding{{
			Severity: finding.Warning, Location: where, OnlyBesideDenial: after == before,
			Message: fmt.Sprintf("%s: the annotation %s is ignored, because %s is %s.", object, identity.AllowUntil, phrase.Quote(after), why),
			Fix:     fix.Advice("Remove it, or give a time within the next 24 hours, such as " + compare.SuggestedAllowUntil(now) + "."),
		}}
	}
	state := compare.StateOfAllowUntil(after, now)
	switch {
	case state == compare.Malformed:
		return ignored("not an RFC 3339 time")
	case state == compare.TooFarAhead:
		return ignored("more than 24 hours ahead")
	case state == compare.Expired && e.IsAudit():
		return []finding.Finding{{
			Severity: finding.Warning, Location: where, Fix: fix.New("Remove it:", fix.RemoveAllowUntil{}),
			Message: fmt.Sprintf("%s: the annotation %s has expired. "+
				"Under failurePolicy: Fail it still lets every write pass while the guard is down.", object, identity.AllowUntil),
		}}
	}
	return nil
}
