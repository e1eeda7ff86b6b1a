package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// The authenticator reads only part of an item of aws-auth, and says nothing of the rest.
var mappingPartial = rule{id: "mapping-partial", check: func(r *review) {
	if !r.editsAWSAuth() {
		return
	}
	was, is := r.awsAuth()
	for _, key := range identity.DataKeys {
		old := map[[2]string]int{}
		for _, flaw := range was.Section(key).Ignored {
			old[[2]string{flaw.ARN, flaw.What}]++
		}
		s := is.Section(key)
		for _, flaw := range s.Ignored {
			if same := [2]string{flaw.ARN, flaw.What}; old[same] > 0 {
				old[same]--
				continue
			}
			f := Finding{
				Severity: Warning, Location: s.SourceOf(flaw.Line), Fix: Fix{Text: flaw.Fix},
				Message: "aws-auth " + s.Place(flaw.Line) + ": " + flaw.What + ".",
			}
			if arn, ok := identity.ParseARN(flaw.ARN); ok {
				f.Role = arn.Spelled
				f.Message += fmt.Sprintf(" The item is read as that of %s %s.", arn.Kind, arn.Spelled)
			}
			r.reportAWSAuth(f)
		}
	}
}}
