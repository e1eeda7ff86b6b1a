package identity

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// migration takes a cluster to API mode, with an entry on the way. Its parts are listed in another order than they run in.
func migration() (View, *Change) {
	cluster := NewCluster("demo", "eu-west-1", time.Time{})
	cluster.Info = Is(Info{Partition: "aws", Account: "111122223333", Mode: ModeConfigMap})
	cluster.AWSAuth = Is(ParseAWSAuth(map[string]string{MapRoles: "- rolearn: " + testRole}))
	both, api := ModeChange{Mode: ModeBoth}, ModeChange{Mode: ModeAPI}
	entry := EntryChange{Action: Create, Entry: Entry{ARN: testRole, Type: EC2Linux}}
	change := &Change{Modes: []ModeChange{both, api}, Entries: []EntryChange{entry}}
	change.Order.Require(both.Step(), entry.Step())
	change.Order.Require(entry.Step(), api.Step())
	return NewView(cluster), change
}

func stateOf(o Outcome) string {
	return fmt.Sprint(o.AskMode(), map[Via]string{ViaMapping: " by mapping", ViaEntry: " by entry"}[o.Resolve(PrincipalOf(testRole)).Via])
}

func TestTheClusterCanBeSeenAfterEachStep(t *testing.T) {
	before, change := migration()
	steps := change.Steps()
	var states []string
	for n := range len(steps) + 1 {
		states = append(states, stateOf(before.AfterSteps(change, steps[:n]...)))
	}
	want := []string{"CONFIG_MAP by mapping", "API_AND_CONFIG_MAP by mapping", "API_AND_CONFIG_MAP by entry", "API by entry"}
	if !slices.Equal(states, want) {
		t.Errorf("got %q, want %q", states, want)
	}
}

func TestAStepBringsWhatItWaitsForAndNothingElse(t *testing.T) {
	before, change := migration()
	toAPI := change.FinalMode().Step()
	if got := stateOf(before.AfterSteps(change, toAPI)); got != "API by entry" {
		t.Errorf("in order, got %q", got)
	}
	change.Order = Order{}
	if got := stateOf(before.AfterSteps(change, toAPI)); got != "API" {
		t.Errorf("in no order, got %q, want the role locked out", got)
	}
}

func TestStepsThatWaitForEachOtherAreListedOnce(t *testing.T) {
	_, change := migration()
	change.Order.Require(change.Modes[1].Step(), change.Modes[0].Step())
	if steps := change.Steps(); len(steps) != 3 {
		t.Errorf("got %v", steps)
	}
}
