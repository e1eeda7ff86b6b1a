package monitor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix/render"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
)

// openFinding is what stays the same of a finding from one audit to the next.
type openFinding struct {
	Rule     string           `json:"rule"`
	Role     string           `json:"role,omitempty"`
	Subject  string           `json:"subject,omitempty"`
	Severity finding.Severity `json:"severity"`
	// Despite are the services that could not be read when it was last seen, and so are not needed to see it.
	Despite []identity.Origin `json:"despite,omitempty"`
}

func (f openFinding) key() string { return f.Rule + "/" + strings.ToLower(f.Role) + "/" + f.Subject }

func (f openFinding) labels() [3]string {
	return [3]string{f.Rule, phrase.Printable(f.Role), string(f.Severity)}
}

// findings are by their keys.
type findings map[string]openFinding

// observation is the outcome of one audit.
type observation struct {
	began time.Time
	found findings
	texts map[string]string
	// failing are the services that could not be read.
	failing []identity.Origin
	// launching is set while claims wait to register.
	launching bool
}

func observe(began time.Time, from []finding.Finding, failures []identity.Failure) *observation {
	o := &observation{began: began, found: findings{}, texts: map[string]string{}}
	for _, failure := range failures {
		if !slices.Contains(o.failing, failure.Origin) {
			o.failing = append(o.failing, failure.Origin)
		}
	}
	for i := range from {
		f := &from[i]
		seen := openFinding{f.Rule, f.Role, f.Subject, f.Severity, o.failing}
		if _, repeated := o.found[seen.key()]; !repeated {
			o.found[seen.key()], o.texts[seen.key()] = seen, fmt.Sprintf("[%s] %s Fix: %s", f.Rule, f.Statement(), render.Summary(f.Fix))
		}
	}
	return o
}

// after returns what is open once this audit follows an earlier state. Unknown is not absent:
// a finding that a newly failing read may hide has not cleared.
func (o *observation) after(earlier findings) findings {
	open := maps.Clone(o.found)
	for key, f := range earlier {
		hidden := slices.ContainsFunc(o.failing, func(origin identity.Origin) bool { return !slices.Contains(f.Despite, origin) })
		// Karpenter replaces a failed claim with one that is too young to tell.
		hidden = hidden && f.Rule != rules.NotChecked || o.launching && f.Rule == rules.NodesNotJoining
		if _, seen := open[key]; !seen && hidden {
			open[key] = f
		}
	}
	return open
}

// since returns the findings that are new or have become errors, and those that have gone.
func (fs findings) since(earlier findings) (appeared, cleared []openFinding) {
	for _, key := range slices.Sorted(maps.Keys(fs)) {
		if old, was := earlier[key]; !was || old.Severity != finding.Error && fs[key].Severity == finding.Error {
			appeared = append(appeared, fs[key])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(earlier)) {
		if _, still := fs[key]; !still {
			cleared = append(cleared, earlier[key])
		}
	}
	return appeared, cleared
}
