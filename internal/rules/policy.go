package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
)

// Policy is what the operator has chosen, and what the door knows of the occasion.
type Policy struct {
	compare.Options
	Overrides finding.Overrides
	// DenyUnknown makes a denial of what could not be checked.
	DenyUnknown bool
	// Exemption, if set, turns every denial into a warning.
	Exemption finding.Exemption
}

// UnknownSeverity returns the usual severity of what could not be checked.
func (p *Policy) UnknownSeverity() finding.Severity {
	if p.DenyUnknown {
		return finding.Error
	}
	return finding.Warning
}
