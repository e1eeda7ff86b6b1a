package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Severity is how much a finding weighs.
type Severity string

// The severities. Off is only ever a setting.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// Override changes one rule's severity, for all roles or one.
type Override struct {
	Rule, Role string
	Severity   Severity
}

// ParseOverride reads ID[:ROLE]=error|warning|off. ID is one of ruleIDs, and ROLE is a name or an ARN.
func ParseOverride(text string, ruleIDs []string) (Override, error) {
	at := strings.LastIndexByte(text, '=')
	severity := Severity(text[at+1:])
	if at < 0 || !slices.Contains([]Severity{Error, Warning, Off}, severity) {
		return Override{}, fmt.Errorf("%q is not of the form ID[:ROLE]=error|warning|off", text)
	}
	id, role, hasRole := strings.Cut(text[:at], ":")
	if !slices.Contains(ruleIDs, id) {
		return Override{}, fmt.Errorf("there is no rule %q; the rules are %s", id, strings.Join(ruleIDs, ", "))
	}
	role = identity.LastSegment(role)
	if hasRole && !identity.IsRoleName(role) {
		return Override{}, fmt.Errorf("%q in %q is not a role's name or ARN", role, text)
	}
	return Override{id, role, severity}, nil
}

// Overrides are the operator's settings, in the order that they were given.
type Overrides []Override

// Severity returns a rule's severity for a role. A setting for that role beats one for all roles.
func (all Overrides) Severity(rule, role string, usual Severity) Severity {
	severity := usual
	for _, wanted := range []string{"", role} {
		for _, o := range all {
			if o.Rule == rule && strings.EqualFold(o.Role, wanted) {
				severity = o.Severity
			}
		}
	}
	return severity
}

// Weighed returns the finding with its severity settled: first by the operator's settings, and then by whatever
// exempts it from a denial. ofRequest is the exemption that covers the whole request, if one does.
func (f *Finding) Weighed(overrides Overrides, ofRequest Exemption) Finding {
	weighed := *f
	weighed.Severity, weighed.Exemption = overrides.Severity(f.Rule, cmp.Or(f.Role, f.WeighAsRole), f.Severity), Exemption{}
	exemption := cmp.Or(f.Exemption, byAllowUntil(f.AllowUntil), ofRequest)
	if weighed.Severity == Error && exemption != (Exemption{}) {
		weighed.Severity, weighed.Exemption = Warning, exemption
	}
	return weighed
}
