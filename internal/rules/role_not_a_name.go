package rules

import (
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// spec.role holds an ARN or a path. Karpenter 1.2 and later cut it to the name, but then keep replacing the instance profile.
var roleNotAName = rule{id: "role-not-a-name", check: func(r *review) {
	for _, p := range r.pairs {
		if p.is == nil || p.is.Class == nil {
			continue
		}
		class := p.is.Class
		if class.Beta || p.is.Role.IsZero() || !strings.Contains(class.Role, "/") || p.was != nil && p.was.Class.Role == class.Role {
			continue
		}
		effect := "Karpenter before 1.2 launches nothing with that, and later releases keep redoing the instance profile."
		if class.AutoMode {
			effect = "Auto Mode is documented to take a name."
		}
		r.report(Finding{
			Severity: Warning, Role: p.is.RoleName, Location: p.is.Where(), window: p.window,
			Message: fmt.Sprintf("%s: spec.role should be a bare name, not %s. %s", p.is, phrase.Quote(class.Role), effect),
			Fix:     Fix{Text: "Set spec.role to " + p.is.RoleName + ". On a class that is stored already, that replaces its nodes."},
		})
	}
}}
