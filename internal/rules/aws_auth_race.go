package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// A plan destroys one resource for aws-auth and writes another, and the destruction may come last.
var awsAuthRace = rule{id: "aws-auth-race", check: func(r *review) {
	for _, race := range r.change.Races {
		if r.after.AskMode() == identity.ModeAPI {
			return
		}
		removal := race.Removal
		f := Finding{
			Severity: Warning, Location: removal.Source,
			Message: fmt.Sprintf("%s may be destroyed after %s has written aws-auth, and would take its mappings away; the apply may still succeed.",
				removal.Source.Address, race.Write.Address),
			Fix: Fix{Text: "Do not destroy the old resource. If only its address changes, use a moved block. Otherwise forget it, with a removed block " +
				"that has destroy = false, and import aws-auth into the new one if that creates the ConfigMap."},
		}
		if removal.Source == race.Write {
			f.Message = removal.Source.Address + " would be made anew and then destroyed, which takes the mappings out of aws-auth."
			f.Fix.Text = "Take create_before_destroy off the resource, and off those that depend on it; or edit it in place."
		}
		if lost := r.lockedOutIn(r.after.With(&identity.Change{AWSAuth: []identity.AWSAuthEdit{removal}})); len(lost) > 0 {
			f.Severity, f.Role = Error, lost[0].RoleName
			f.Message += " Nodes would then be refused as Unauthorized, running ones too: " + consumersOf(lost) + "."
		}
		r.reportAWSAuth(f)
	}
}}
