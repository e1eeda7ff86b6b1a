package rules

import (
	"fmt"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// An access entry is bound to a role's hidden ID, so it stays listed but dies when the role is made anew.
var entryStale = rule{id: string(identity.EntryStale), fix: fixStaleEntry, cause: func(r *review, b *breakage) string {
	a := b.lead()
	role := r.after.AskRole(a.Role).Value
	if !role.Source.IsZero() {
		return roleOf(a) + " would be created anew, and its access entry stays bound to the old role"
	}
	return fmt.Sprintf("%s was re-created (%s) after its access entry (%s), which is still bound to the old role",
		roleOf(a), role.Created.UTC().Format(time.RFC3339), a.Identity.Entry.Created.UTC().Format(time.RFC3339))
}}

func fixStaleEntry(r *review, b *breakage) Fix {
	fix := r.remedy(b)
	if role := r.after.AskRole(b.lead().Role).Value; !role.Source.IsZero() {
		fix.Text = "Keep the role, or replace its entry in the same apply (replace_triggered_by in Terraform). By hand, right after the apply: " + fix.Text
	}
	return fix
}
