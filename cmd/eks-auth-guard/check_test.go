package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/golden"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

var (
	withEntries = []scenario.Given{scenario.Both, scenario.Entry("managed-node", identity.EC2Linux), scenario.Entry("karpenter-node", identity.EC2Linux)}
	classYAML   = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata:\n  name: gpu\nspec:\n  role: gpu-node\n"
)

func yamlOf(t *testing.T, objects ...client.Object) string {
	t.Helper()
	var documents []string
	for _, object := range objects {
		text, err := k8syaml.Marshal(object)
		rig.Must(t, err)
		documents = append(documents, string(text))
	}
	return strings.Join(documents, "---\n")
}

func TestCheckJudgesManifests(t *testing.T) {
	s, healthy := newSession(t, "testdata/manifests.txt"), against(t)
	check := func(name, want, text string, flags ...string) string {
		return s.expect(name, want, text, append([]string{"check", healthy, "-f", "-"}, flags...)...)
	}
	withGPU := scenario.AWSAuth(scenario.Managed, scenario.Karpenter, scenario.Operator, scenario.Linux("gpu-node"))
	check("a class alone", "deny role-not-mapped", classYAML)
	check("a class with its mapping, whose role the snapshot lacks", "warn not-checked", classYAML+"---\n"+yamlOf(t, withGPU))
	check("a List", "deny role-not-mapped", "kind: List\napiVersion: v1\nitems:\n- {kind: Pod, apiVersion: v1}\n- "+strings.ReplaceAll(classYAML, "\n", "\n  "))
	check("nothing to check", "allow", "---\n# Source: empty.yaml\n---\napiVersion: v1\nkind: Namespace\n")
	check("another namespace", "allow", "{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth, namespace: x}, data: {mapRoles: '['}}")
	check("keys that the file lacks are kept", "allow", "{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth}, data: {mapUsers: '[]'}}")
	check("a null key is removed", "deny role-not-mapped role-not-mapped admin-access", "{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth}, data: {mapRoles: null}}")
	rig.Contains(t, check("a line inside mapRoles", "deny mapping-username", yamlOf(t, scenario.AWSAuth(scenario.Managed, scenario.Session("karpenter-node"), scenario.Operator))), "stdin:7 ")
	s.expect("aws-auth is deleted", "deny aws-auth-deleted admin-access", yamlOf(t, withGPU), "check", healthy, "--delete", "-")

	terminating := "--snapshot=" + write(t, "terminating.json", snapshotOf(t, scenario.Healthy(), func(c *identity.Cluster) {
		for i := range c.Classes.Value {
			c.Classes.Value[i].Terminating = true
		}
	}))
	s.expect("a class that is being deleted still holds its role", "deny role-not-mapped", yamlOf(t, scenario.AWSAuth(scenario.Managed, scenario.Operator)), "check", terminating, "-f", "-")

	applied := "--snapshot=" + write(t, "applied.json", snapshotOf(t, scenario.Healthy(), func(c *identity.Cluster) {
		if c.AWSAuth.Value != nil {
			c.AWSAuth.Value.Applied = []string{identity.MapRoles}
		}
	}))
	s.expect("a key that the last apply set is removed", "deny role-not-mapped role-not-mapped admin-access",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth}, data: {mapUsers: '[]'}}", "check", applied, "-f", "-")
}

func TestAWindowCoversOnlyItsOwnObject(t *testing.T) {
	opened := scenario.Annotated(scenario.AWSAuth(scenario.Karpenter, scenario.Operator), identity.AllowUntil, compare.SuggestedAllowUntil(time.Now()))
	output, code := run(t, classYAML+"---\n"+yamlOf(t, opened), "check", against(t), "-f", "-")
	if rig.Contains(t, output, "(EC2NodeClass/gpu): error", "(ConfigMap/aws-auth): warning"); code != 1 {
		t.Errorf("exit code %d", code)
	}
}

func TestCheckJudgesWhatIfs(t *testing.T) {
	s := newSession(t, "testdata/what-ifs.txt")
	const karpenter = scenario.IAM + ":role/karpenter-node"
	s.expect("API mode, from CONFIG_MAP", "deny mapping-ignored admin-access mapping-inert", "", "check", against(t), "--set-auth-mode=API")
	s.expect("API mode, with the entries", "allow", "", "check", against(t, scenario.Both, scenario.Entry("managed-node", identity.EC2Linux),
		scenario.Entry("admin", identity.Standard, identity.AdminPolicy)), "--set-auth-mode=API", "--add-access-entry="+karpenter+"=EC2_LINUX")
	migrating := func(items ...string) string {
		return against(t, scenario.API, scenario.Both, scenario.Mapping(items...), scenario.Role("gpu-node", fakeaws.Role{Path: "/platform/"}))
	}
	s.expect("API mode, with the mapping of a role that is gone", "warn mapping-ignored", "", "check", migrating(scenario.Linux("gone")), "--set-auth-mode=API")
	monitored := migrating(scenario.Item("gpu-node", identity.DNSUsername, identity.GroupNodes, "monitoring"))
	s.expect("API mode, with a group that no entry gives", "deny mapping-ignored", "", "check", monitored, "--set-auth-mode=API")
	s.expect("an entry has its role's path", "allow", "", "check", monitored, "--add-access-entry="+scenario.IAM+":role/platform/gpu-node=EC2_LINUX")
	s.expect("an entry lacks its role's path", "warn entry-refused", "", "check", monitored, "--add-access-entry="+scenario.IAM+":role/gpu-node=EC2_LINUX")
	s.expect("an entry for nodes of another account", "warn entry-refused", "", "check", monitored, "--add-access-entry=arn:aws:iam::111122224444:role/theirs=EC2_LINUX")
	s.expect("a STANDARD entry", "deny entry-wrong-type", "", "check", against(t), "--add-access-entry="+karpenter+"=STANDARD")
	s.expect("an entry that aws-auth covers is removed", "allow", "", "check", against(t, withEntries...), "--remove-access-entry="+karpenter)
	s.expect("the only entry is removed", "deny mapping-ignored", "", "check", against(t, scenario.API), "--remove-access-entry="+karpenter)
	s.expect("the last administrator's entry is removed", "warn admin-access", "", "check", against(t, scenario.API), "--remove-access-entry="+scenario.IAM+":role/admin")
	s.expect("the mode goes back", "refuse", "", "check", against(t, scenario.API), "--set-auth-mode=CONFIG_MAP")
	s.expect("a type is misspelled", "refuse", "", "check", against(t), "--add-access-entry="+karpenter+"=EC2LINUX")
	s.expect("there is no change", "refuse", "", "check", against(t))
}

func TestCheckRefusesAKustomizePatch(t *testing.T) {
	patch := write(t, "patch.yaml", "{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: default}, spec: {tags: {env: prod}}}")
	folder, healthy := filepath.Dir(patch), against(t)
	for kustomization, want := range map[string]string{
		"patches: [{path: patch.yaml}]":         "refuse",
		"patchesStrategicMerge: [./patch.yaml]": "refuse",
		"resources: [patch.yaml]":               "deny role-invalid",
	} {
		rig.Must(t, os.WriteFile(filepath.Join(folder, "kustomization.yaml"), []byte(kustomization), 0o600))
		output, code := run(t, "", "check", healthy, folder)
		if got := outcome(output, code); got != want || want == "refuse" && !strings.Contains(output, "kustomize build "+folder) {
			t.Errorf("%s: got %q, want %q\n%s", kustomization, got, want, output)
		}
	}
}

func TestTheREADMEShowsWhatItsCheckPrints(t *testing.T) {
	t.Chdir(rig.Root())
	golden.Check(t, "docs/examples/cluster.snapshot.json", snapshotOf(t, scenario.Build(scenario.Both, scenario.Running("karpenter-node"))))
	output, _ := run(t, "", "check", "--snapshot", "docs/examples/cluster.snapshot.json", "-f", "docs/examples/aws-auth.yaml")
	readme, err := os.ReadFile("README.md")
	rig.Must(t, err)
	rig.Contains(t, strings.Join(strings.Fields(string(readme)), " "), strings.Join(strings.Fields(output), " "))
}
