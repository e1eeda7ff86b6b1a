package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/golden"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestTheShellCompletesChoices(t *testing.T) {
	output, _ := clitest.Run(t, "", cobra.ShellCompRequestCmd, "check", "--output", "")
	rig.Contains(t, output, "text\njson\ngithub\nsarif\n")
}

func TestTheREADMEShowsWhatItsCheckPrints(t *testing.T) {
	t.Chdir(rig.Root())
	golden.Check(t, "docs/examples/cluster.snapshot.json",
		clitest.SnapshotOf(t, scenario.Build(scenario.Both, scenario.Running("karpenter-node"))))
	output, _ := clitest.Run(t, "", "check", "--snapshot", "docs/examples/cluster.snapshot.json", "-f", "docs/examples/aws-auth.yaml")
	readme, err := os.ReadFile("README.md")
	rig.Must(t, err)
	rig.Contains(t, strings.Join(strings.Fields(string(readme)), " "), strings.Join(strings.Fields(output), " "))
}

func TestABadSnapshotIsRefused(t *testing.T) {
	good := clitest.SnapshotOf(t, scenario.Healthy())
	for text, want := range map[string]string{
		"{}": "it is not a snapshot", good[:200]: "it is not valid JSON",
		strings.Replace(good, `"version": 1`, `"version": 2`, 1):       "upgrade eks-auth-guard",
		strings.Replace(good, `"state": "known"`, `"state": "yes"`, 1): "the snapshot is damaged",
	} {
		output, code := clitest.Run(t, "", "audit", "--snapshot", clitest.Write(t, "bad", text))
		if code != 2 || !strings.Contains(output, want) {
			t.Errorf("want %q, got exit code %d and %s", want, code, output)
		}
	}
}

func TestFailOnWarningMakesAWarningFail(t *testing.T) {
	if _, code := clitest.Run(t, clitest.ClassYAML, "check", "--new-cluster", "-f", "-", "--fail-on=warning"); code != 1 {
		t.Errorf("exit code %d", code)
	}
}

func FuzzSnapshot(f *testing.F) {
	saved, err := os.ReadFile("../../test/released/testdata/snapshot-v1.json")
	rig.Must(f, err)
	f.Add(saved)
	f.Fuzz(func(t *testing.T, data []byte) {
		cluster, err := facts.DecodeSnapshot(data)
		if err != nil {
			return
		}
		var result rules.AuditResult
		facts.Settle(t.Context(), cluster, facts.SnapshotSource{}, func() []identity.Need {
			result = rules.Audit(cluster, rules.Policy{}, "karpenter-node")
			return result.Needs
		})
		if len(result.Needs) > 0 {
			t.Fatalf("the audit still needs %v", result.Needs)
		}
	})
}
