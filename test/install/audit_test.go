package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
)

// eventsAre returns the condition that the guard's Events begin as given, in their sorted order.
func (r *release) eventsAre(starts ...string) func() error {
	return func() error {
		if events := r.Events(); !slices.EqualFunc(events, starts, strings.HasPrefix) {
			return fmt.Errorf("the Events are %q, want %q", events, starts)
		}
		return nil
	}
}

// audits waits until each guard has completed two more audits.
func audits(t *testing.T, guards ...*rig.Guard) {
	t.Helper()
	after := float64(time.Now().Add(2 * time.Second).Unix())
	for _, guard := range guards {
		rig.Eventually(t, func() error {
			if began, _ := guard.Metric("eks_auth_guard_audit_last_success_timestamp_seconds"); began < after {
				return errors.New("no later audit has been completed")
			}
			return nil
		})
	}
}

func TestAFindingGetsOneEventAsItAppearsAndOneAsItClears(t *testing.T) {
	r := newRelease(t)
	r.AWS.Edit(func(a *fakeaws.Account) { a.Mode = "API_AND_CONFIG_MAP" })
	r.helm("install", "auditInterval=1s")
	guards := []*rig.Guard{r.start(), r.launch(rig.FreeAddress()), r.launch(rig.FreeAddress())}
	audits(t, guards...)
	rig.Must(t, r.eventsAre()())

	const gauge = `eks_auth_guard_audit_findings{role="karpenter-node",rule="entry-wrong-type",severity="error"}`
	const appeared = "AuditFinding: [entry-wrong-type]"
	r.AWS.Edit(func(a *fakeaws.Account) { a.Entries["karpenter-node"] = fakeaws.Entry{Type: "STANDARD"} })
	for _, guard := range guards {
		rig.Eventually(t, guard.MetricIs(gauge, 1))
	}
	rig.Eventually(t, r.eventsAre(appeared))
	guards[1].Kill()
	guards[1] = r.launch(rig.FreeAddress())
	audits(t, guards...)
	rig.Must(t, r.eventsAre(appeared)())

	r.AWS.Edit(func(a *fakeaws.Account) { clear(a.Entries) })
	audits(t, guards...)
	rig.Eventually(t, r.eventsAre("AuditCleared: [entry-wrong-type]", appeared))
	if _, shown := guards[0].Metric(gauge); shown {
		t.Error("the gauge is still there")
	}
}
