package compare_test

import (
	"slices"
	"testing"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// verdictsOn returns the verdicts on all that a write does, but for those that are only warnings.
func verdictsOn(write scenario.Case) []compare.Verdict {
	var verdicts []compare.Verdict
	scenario.Build(write.Given...).Judge(scenario.Now, func(cluster *identity.Cluster) rules.Result {
		c := compare.Change(cluster, write.Change(), compare.Options{Now: scenario.Now, NewRoleGrace: 10 * time.Minute})
		verdicts = []compare.Verdict{c.RequesterLoss().Verdict}
		for b := range c.Breakages() {
			verdicts = append(verdicts, b.Verdict)
		}
		for s := range c.UnreadableSections() {
			verdicts = append(verdicts, s.Verdict)
		}
		return rules.Result{Needs: c.Needs()}
	})
	return slices.DeleteFunc(verdicts, func(v compare.Verdict) bool { return v.Ground == compare.NoGround })
}

func TestEachGroundAndWhatMitigatesIt(t *testing.T) {
	given := func(givens ...scenario.Given) []scenario.Given { return givens }
	managed, karpenter, admin := scenario.Managed, scenario.Karpenter, scenario.Operator
	gpuClass := scenario.Class("gpu", "role: gpu-node")
	badUsers := scenario.Healthy().AWSAuth
	badUsers.Data[identity.MapUsers] = "["
	for _, c := range []struct {
		write      scenario.Case
		ground     compare.Ground
		mitigation compare.Mitigation
	}{
		{scenario.Case{Name: "a role in use is dropped", Write: scenario.AWSAuth(managed, admin)}, compare.BreaksConsumer, compare.NoMitigation},
		{
			scenario.Case{Name: "a repair breaks another role", Given: given(scenario.Mapping(managed, admin)),
				Write: scenario.AWSAuth(karpenter, admin)},
			compare.BreaksConsumer, compare.NoMitigation,
		},
		{scenario.Case{Name: "a new class will not work", Write: gpuClass}, compare.LeavesConsumerBroken, compare.NoMitigation},
		{
			scenario.Case{Name: "its role is a minute old",
				Given: given(scenario.Role("gpu-node", fakeaws.Role{Created: scenario.Now.Add(-time.Minute)})), Write: gpuClass},
			compare.LeavesConsumerBroken, compare.NewRole,
		},
		{
			scenario.Case{Name: "a repair brings a bad item", Given: given(scenario.Mapping(managed, admin)),
				Write: scenario.AWSAuth(managed, karpenter, admin, scenario.Linux("a/gpu-node"))},
			compare.LeavesConsumerBroken, compare.Repair,
		},
		{scenario.Case{Name: "mapUsers becomes unreadable", Write: badUsers}, compare.MakesAWSAuthUnreadable, compare.NoMitigation},
		{scenario.Case{Name: "so does a restore's", Given: given(scenario.NoAWSAuth), Write: badUsers}, compare.MakesAWSAuthUnreadable,
			compare.Restore},
		{
			scenario.Case{Name: "mapRoles stays unreadable", Given: given(scenario.Mapping("[")), Write: scenario.AWSAuth("[[")},
			compare.MakesAWSAuthUnreadable, compare.AlreadyUnreadable,
		},
		{scenario.Case{Name: "nothing reads it in API mode", Given: given(scenario.API), Write: badUsers}, compare.NoGround,
			compare.NoMitigation},
		{scenario.Case{Name: "the only administrator leaves", As: "admin", Write: scenario.AWSAuth(managed, karpenter)},
			compare.LocksOutRequester, compare.NoMitigation},
		{
			scenario.Case{Name: "another one stays", As: "admin", Write: scenario.AWSAuth(managed, karpenter, scenario.Admin("readers"))},
			compare.NoGround, compare.NoMitigation,
		},
	} {
		var want []compare.Verdict
		if c.ground != compare.NoGround {
			want = []compare.Verdict{{Ground: c.ground, Mitigation: c.mitigation}}
		}
		if got := verdictsOn(c.write); !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, want %+v", c.write.Name, got, want)
		}
	}
}

func TestIncludingAConsumerLeavesTheComparisonAsItWas(t *testing.T) {
	var audited *compare.Comparison
	scenario.Build(scenario.Mapping(scenario.Managed)).Judge(scenario.Now, func(cluster *identity.Cluster) rules.Result {
		c, needs := compare.Audit(cluster, compare.Options{})
		if c != nil {
			audited, needs = c, c.Needs()
		}
		return rules.Result{Needs: needs}
	})
	role, _ := identity.ParseARN(scenario.IAM + ":role/karpenter-node")
	wider := audited.Including(audited.After().Assess(identity.NodeConsumer("ip-10-0-0-9", role)))
	consumers := func(c *compare.Comparison) int { return len(c.BreakagesOf(identity.RoleNotMapped)[0].Pairs) }
	if consumers(audited) != 1 || consumers(wider) != 2 {
		t.Errorf("the breakage has %d consumers, and %d in the copy; want 1 and 2", consumers(audited), consumers(wider))
	}
}
