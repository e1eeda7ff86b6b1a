package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var mappingPartial = Rule{
	ID:      "mapping-partial",
	Summary: "The authenticator reads only part of an item of aws-auth, and says nothing of the rest.",
	doors:   everyDoor,
	check:   checkPartialMappings,
}

func checkPartialMappings(e evidence) []finding.Finding {
	if !e.EditsAWSAuth() {
		return nil
	}
	var findings []finding.Finding
	before, after := e.AWSAuth()
	for _, key := range identity.DataKeys {
		section := after.Section(key)
		for _, part := range newlyIgnored(before.Section(key), section) {
			f := finding.Finding{
				Severity: finding.Warning, Location: section.SourceOfPart(part), Fix: fix.Advice(part.Fix),
				Message: "aws-auth " + part.Place + ": " + part.What + ".",
			}
			if arn, ok := identity.ParseARN(part.ARN); ok {
				f.Role = arn.Spelled
				f.Message += fmt.Sprintf(" The item is read as that of %s %s.", arn.Kind, arn.Spelled)
			}
			findings = append(findings, e.onAWSAuth(f))
		}
	}
	return findings
}

// newlyIgnored returns the ignored parts of a text that the stored one did not have, on whatever line.
func newlyIgnored(stored, section *identity.Section) []identity.IgnoredPart {
	onAnyLine := func(part identity.IgnoredPart) identity.IgnoredPart {
		part.Line, part.Place = 0, ""
		return part
	}
	old := map[identity.IgnoredPart]int{}
	for _, part := range stored.Ignored {
		old[onAnyLine(part)]++
	}
	var added []identity.IgnoredPart
	for _, part := range section.Ignored {
		if old[onAnyLine(part)] > 0 {
			old[onAnyLine(part)]--
		} else {
			added = append(added, part)
		}
	}
	return added
}
