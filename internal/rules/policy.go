package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Policy is what the operator has chosen, and what the door knows of the occasion.
type Policy struct {
	Overrides []Override
	// DenyUnknown makes a denial of what could not be checked.
	DenyUnknown bool
	// Exemption, if set, turns every denial into a warning.
	Exemption Excuse
	// NewRoleGrace is how long after its creation an unmapped role is excused in a new class.
	NewRoleGrace time.Duration
	// NewCluster is set if the change creates the cluster, so that nothing in it is a repair.
	NewCluster bool
	// Now is the time against which allow-until is read. A snapshot's facts are older.
	Now time.Time
}

// Override changes one rule's severity, for all roles or one.
type Override struct {
	Rule, Role string
	Severity   Severity
}

// ParseOverride reads ID[:ROLE]=error|warning|off. ROLE is a name or an ARN.
func ParseOverride(text string) (Override, error) {
	at := strings.LastIndexByte(text, '=')
	if at < 0 || !slices.Contains([]Severity{Error, Warning, Off}, Severity(text[at+1:])) {
		return Override{}, fmt.Errorf("%q is not of the form ID[:ROLE]=error|warning|off", text)
	}
	id, role, hasRole := strings.Cut(text[:at], ":")
	if !slices.Contains(IDs(), id) {
		return Override{}, fmt.Errorf("there is no rule %q; the rules are %s", id, strings.Join(IDs(), ", "))
	}
	if role = identity.LastSegment(role); hasRole && !identity.IsRoleName(role) {
		return Override{}, fmt.Errorf("%q in %q is not a role's name or ARN", role, text)
	}
	return Override{id, role, Severity(text[at+1:])}, nil
}

// severity returns a rule's severity for a role. A setting for that role beats one for all roles.
func (p *Policy) severity(rule, role string, usual Severity) Severity {
	for _, wanted := range []string{"", role} {
		for _, o := range p.Overrides {
			if o.Rule == rule && strings.EqualFold(o.Role, wanted) {
				usual = o.Severity
			}
		}
	}
	return usual
}

// weigh settles a finding's severity: first the operator's settings, then whatever excuses a denial.
func (p *Policy) weigh(f *Finding) {
	f.Severity = p.severity(f.Rule, f.Role, f.Severity)
	p.excuse(f)
}

func (p *Policy) excuse(f *Finding) {
	if f.Severity != Error {
		f.Excuse = Excuse{}
		return
	}
	for _, excuse := range []Excuse{f.Excuse, f.window, p.Exemption} {
		if excuse.Kind != "" {
			f.Severity, f.Excuse = Warning, excuse
			return
		}
	}
}
