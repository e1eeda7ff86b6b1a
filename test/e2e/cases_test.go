package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestEachCaseGetsItsVerdictAsADryRunAndForReal(t *testing.T) {
	for _, c := range scenario.Cases(time.Now()) {
		t.Run(c.Name, func(t *testing.T) {
			guarded(t, scenario.Build(c.Given...))
			removeAfter(t, c.Write)
			before, write := shared.Version(c.Write), rig.Write{Object: c.Write, Delete: c.Delete, Role: c.As, DryRun: true}
			shared.Expect(t, c.Want, write)
			if shared.Version(c.Write) != before {
				t.Fatal("a dry run changed the stored object")
			}
			write.DryRun = false
			answer := shared.Expect(t, c.Want, write)
			if stored := shared.Version(c.Write) != before; stored != (answer.Err == nil) {
				t.Fatalf("stored: %t, after %q", stored, c.Want)
			}

			// Where every denial comes with AWS commands, running them as printed must get the write accepted.
			commands := rig.Commands(answer.Text())
			if answer.Err == nil || len(commands) == 0 || strings.Contains(answer.Text(), "NODE_ROLE") || strings.HasPrefix(commands[0], "aws iam get-") {
				return
			}
			rig.Must(t, shared.Apply(commands))
			shared.Expect(t, "allow", write)
		})
	}
}

func TestExemptionsTurnADenialIntoAWarning(t *testing.T) {
	const argo = "system:serviceaccount:argocd:argocd-application-controller"
	for _, c := range []struct {
		name  string
		flags []string
		write rig.Write
		want  string
	}{
		{"EKS writes", nil, rig.Write{User: "eks:node-manager"}, "warn role-not-mapped"},
		{"Argo CD makes a dry run", nil, rig.Write{User: argo, DryRun: true}, "warn role-not-mapped"},
		{"Argo CD writes", nil, rig.Write{User: argo}, "deny role-not-mapped"},
		{"another tool is named in short", []string{"--gitops-users=cd:deployer"}, rig.Write{User: "system:serviceaccount:cd:deployer", DryRun: true}, "warn role-not-mapped"},
		{"enforcement is warn", []string{"--enforcement=warn"}, rig.Write{}, "warn role-not-mapped"},
		{"the rule is lowered for the role", []string{"--rule=role-not-mapped:managed-node=warning"}, rig.Write{}, "warn role-not-mapped"},
	} {
		t.Run(c.name, func(t *testing.T) {
			guarded(t, scenario.Healthy(), c.flags...)
			c.write.Object = dropManaged
			shared.Expect(t, c.want, c.write)
		})
	}
}

func TestABulkDeleteIsJudgedThoughItNamesNoObject(t *testing.T) {
	guarded(t, scenario.Healthy())
	output, _ := shared.Run("", "kubectl", "delete", "--raw", "/api/v1/namespaces/kube-system/configmaps?fieldSelector=metadata.name%3Daws-auth")
	rig.Contains(t, output, "[aws-auth-deleted]", "enableConfigMapMutable")
	if shared.Version(scenario.AWSAuth()) == "" {
		t.Fatal("aws-auth is gone")
	}
}

func TestATerminatingClassTakesAnyUpdateAndStillHoldsItsRole(t *testing.T) {
	class := scenario.Class("leaving", "role: gpu-node")
	class.SetFinalizers([]string{"karpenter.k8s.aws/termination"})
	guarded(t, scenario.Build(scenario.Stored(class), scenario.Mapping(scenario.Managed, scenario.Karpenter, scenario.Linux("gpu-node"))))
	shared.Expect(t, "allow", rig.Write{Object: class, Delete: true})
	shared.Expect(t, "deny role-not-mapped", rig.Write{Object: scenario.AWSAuth(scenario.Managed, scenario.Karpenter)})
	output, code := shared.Run("", "kubectl", "patch", "ec2nodeclass", "leaving", "--type=merge", "-p", `{"metadata":{"finalizers":null},"spec":{"role":"gone"}}`)
	if code != 0 || strings.Contains(output, "Warning") {
		t.Fatal(output)
	}
}

func TestManyWarningsAllArriveWithNoCommandCutShort(t *testing.T) {
	guarded(t, scenario.Build(scenario.API))
	items := []string{scenario.Managed, scenario.Karpenter}
	for i := range 40 {
		items = append(items, scenario.Admin(fmt.Sprint("team-", i)))
	}
	answer := shared.Write(rig.Write{Object: scenario.AWSAuth(items...), DryRun: true})
	rig.Contains(t, answer.Text(), "role/team-0 ", "There are 27 more warnings")
	for _, warning := range answer.Warnings {
		if strings.Contains(warning, "aws eks") && !strings.HasSuffix(warning, "type=cluster") {
			t.Errorf("cut short: %s", warning)
		}
	}
}
