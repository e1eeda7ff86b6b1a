package monitor

import (
	"testing"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

func TestAFindingThatAFailedReadMayHideHasNotCleared(t *testing.T) {
	noIAM, noEKS := identity.Failure{Origin: identity.FromIAM}, identity.Failure{Origin: identity.FromEKS}
	open := observe(time.Now(), []finding.Finding{{Rule: "role-not-mapped", Role: "node"}}, []identity.Failure{noIAM}).after(nil)
	for _, c := range []struct {
		name     string
		failures []identity.Failure
		want     int
	}{
		{"every read works", nil, 0},
		{"only a read that failed before fails", []identity.Failure{noIAM}, 0},
		{"another read fails", []identity.Failure{noIAM, noEKS}, 1},
	} {
		if got := observe(time.Now(), nil, c.failures).after(open); len(got) != c.want {
			t.Errorf("%s: %d are open, want %d", c.name, len(got), c.want)
		}
	}
}
