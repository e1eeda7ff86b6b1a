package e2e

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestAShutdownLetsALookupFinish(t *testing.T) {
	guard := guarded(t, scenario.Healthy(), "--lookup-timeout=4s")
	shared.AWS.Edit(func(account *fakeaws.Account) { account.Latency = 500 * time.Millisecond })
	shared.AWS.TakeCalls()
	answered := make(chan *rig.Answer)
	go func() { answered <- shared.Write(rig.Write{Object: gpuClass, DryRun: true}) }()
	rig.Eventually(t, func() error {
		if len(shared.AWS.TakeCalls()) == 0 {
			return errors.New("no lookup has begun")
		}
		return nil
	})
	rig.Must(t, guard.Stop())
	if got := (<-answered).Outcome(); got != "deny role-not-mapped" {
		t.Fatalf("got %s", got)
	}
}

func TestEachDecisionIsOneLogLineAndOnlyRealWritesLeaveTraces(t *testing.T) {
	guard := guarded(t, scenario.Healthy())
	shared.Expect(t, "deny role-not-mapped", rig.Write{Object: dropManaged, User: "dry-runner", DryRun: true})
	shared.Expect(t, "deny role-not-mapped", rig.Write{Object: gpuClass, User: "tracer"})
	shared.Expect(t, "warn role-not-mapped", rig.Write{Object: dropManaged, User: "eks:tracer"})
	rig.Must(t, errors.Join(
		guard.MetricIs(`eks_auth_guard_findings_total{outcome="denied",rule="role-not-mapped"}`, 1)(),
		guard.MetricIs(`eks_auth_guard_findings_total{outcome="eks",rule="role-not-mapped"}`, 1)(),
		guard.MetricIs(`eks_auth_guard_decisions_total{dry_run="true",kind="ConfigMap",verdict="deny"}`, 1)(),
		guard.Stop()))

	var decisions []string
	for line := range strings.Lines(guard.Log()) {
		var entry struct{ Msg, Verdict, User string }
		if rig.Must(t, json.Unmarshal([]byte(line), &entry)); entry.Msg == "Decided" {
			decisions = append(decisions, entry.User+" "+entry.Verdict)
		}
	}
	if want := []string{"dry-runner deny", "tracer deny", "eks:tracer warn"}; !slices.Equal(decisions, want) {
		t.Errorf("logged %q, want %q", decisions, want)
	}
	events := slices.DeleteFunc(shared.Events(), func(e string) bool { return !strings.Contains(e, "tracer") && !strings.Contains(e, "dry-runner") })
	if len(events) != 2 || !strings.HasPrefix(events[0], "Denied: [role-not-mapped] EC2NodeClass") || !strings.HasPrefix(events[1], "Exempted: [role-not-mapped] node group") {
		t.Errorf("the Events are %q", events)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for flag, want := range map[string]string{
		"--enforcement=audit": "must be one of deny, warn", "--rule=nope=off": `there is no rule "nope"`, "--cert-dir=/nowhere": "reading tls.crt and tls.key in /nowhere",
		"--webhook-bind-address=9443": "must be [HOST]:PORT", "--lookup-timeout=0s": "--lookup-timeout must be above 0", "--cluster-name=": "pass --cluster-name",
	} {
		output, code := shared.Run("", "eks-auth-guard", "serve", flag)
		if rig.Contains(t, output, want); code != 2 {
			t.Errorf("%s: exit code %d", flag, code)
		}
	}
}
