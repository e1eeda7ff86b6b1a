package main

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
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
	s.expect("the role of a class that is being deleted is dropped", "warn leaving-nodes", yamlOf(t, scenario.AWSAuth(scenario.Managed, scenario.Operator)), "check", terminating, "-f", "-")

	applied := "--snapshot=" + write(t, "applied.json", snapshotOf(t, scenario.Healthy(), func(c *identity.Cluster) {
		if c.AWSAuth.Value != nil {
			c.AWSAuth.Value.Applied = []string{identity.MapRoles}
		}
	}))
	s.expect("a key that the last apply set is removed", "deny role-not-mapped role-not-mapped admin-access",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth}, data: {mapUsers: '[]'}}", "check", applied, "-f", "-")
}

func TestAWindowCoversOnlyItsOwnObject(t *testing.T) {
	opened := scenario.Annotated(scenario.AWSAuth(scenario.Karpenter, scenario.Operator), identity.AllowUntil, rules.SuggestedWindow(time.Now()))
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

// The plans are Terraform's and OpenTofu's own; testdata/regenerate.sh makes them.
func TestCheckJudgesTerraformPlans(t *testing.T) {
	s, both := newSession(t, "testdata/plans.txt"), against(t, withEntries...)
	plan := func(name, want, file, facts string) string {
		return s.expect(name, want, "", "check", facts, "testdata/plans/"+file+".json")
	}
	output := plan("modules, for_each, a local and a secret", "deny entry-wrong-type entry-wrong-type mapping-partial not-checked", "modules", both)
	if strings.Contains(output, "s3cret") {
		t.Errorf("a sensitive value is printed:\n%s", output)
	}
	plan("an entry moves and another is forgotten", "allow", "move-and-forget", against(t, scenario.API))
	plan("a role is replaced under its entry", "deny entry-stale", "replace-role", against(t, scenario.API))
	plan("a role is replaced, and aws-auth may take over", "warn entry-stale", "replace-role", both)
	plan("a role is replaced, and aws-auth would not serve its Windows nodes", "deny entry-stale", "replace-role", "--snapshot=testdata/snapshot-v1.json")
	plan("OpenTofu replaces a role under its entry", "deny entry-stale", "replace-role-opentofu", against(t, scenario.API))
	plan("an entry is replaced", "warn entry-gap", "replace-entry", both)
	plan("a group with a role of its own is deleted", "allow", "delete-group", against(t, scenario.Both))
	plan("a group takes a shared role with it", "deny role-not-mapped", "delete-group", against(t, scenario.Both, scenario.Stored(scenario.Class("shared", "role: managed-node"))))
	plan("API mode, with the entries there", "warn admin-access mapping-inert", "enter-api-mode", both)
	plan("API mode, straight from CONFIG_MAP", "deny mapping-ignored mode-order admin-access mapping-inert", "enter-api-mode", against(t))
	plan("the cluster is destroyed", "allow", "destroy", both)
	plan("a new cluster in the default mode gets an entry", "deny mode-order not-checked", "new-cluster", "--new-cluster")
}

// planOf writes by hand a plan for what the fixtures lack: the kubectl provider, and an order of steps.
func planOf(configuration string, changes ...string) string {
	return `{"format_version":"1.2","resource_changes":[` + strings.Join(changes, ",") + `],"configuration":{"root_module":{"resources":[` + configuration + `]}}}`
}

func changeOf(address, change string) string {
	kind, name, _ := strings.Cut(address, ".")
	return fmt.Sprintf(`{"address":%q,"mode":"managed","type":%q,"name":%q,"change":{%s}}`, address, kind, name, change)
}

func TestCheckJudgesStepsAndOtherProviders(t *testing.T) {
	s := newSession(t, "testdata/steps.txt")
	almost := against(t, scenario.Both, scenario.Entry("managed-node", identity.EC2Linux), scenario.Entry("admin", identity.Standard, identity.AdminPolicy))
	check := func(name, want, plan string) { s.expect(name, want, plan, "check", almost, "-f", "-") }
	toAPI := changeOf("aws_eks_cluster.this", `"actions":["update"],"before":{"name":"demo"},"after":{"name":"demo","access_config":[{"authentication_mode":"API"}]}`)
	entry := changeOf("aws_eks_access_entry.karpenter", `"actions":["create"],"after":{"cluster_name":"demo","type":"EC2_LINUX","principal_arn":"`+scenario.IAM+`:role/karpenter-node"}`)
	check("the mode may come first", "deny mode-order", planOf("", toAPI, entry))
	check("the mode depends on the entry", "allow", planOf(`{"address":"aws_eks_cluster.this","depends_on":["aws_eks_access_entry.karpenter"]}`, toAPI, entry))
	check("kubectl_manifest", "deny role-not-mapped", planOf("", changeOf("kubectl_manifest.gpu",
		`"actions":["create"],"after":{"yaml_body":`+strconv.Quote(classYAML)+`},"after_sensitive":{"yaml_body":true}`)))
	check("kubectl_manifest, unknown", "warn not-checked", planOf("", changeOf("kubectl_manifest.gpu", `"actions":["create"],"after":{},"after_unknown":{"yaml_body":true}`)))
	check("the keys of aws-auth are destroyed", "deny role-not-mapped", planOf("", changeOf("kubernetes_config_map_v1_data.auth",
		`"actions":["delete"],"before":{"metadata":[{"name":"aws-auth","namespace":"kube-system"}],"data":{"mapRoles":"[]"}}`)))
	unknownEntry := changeOf("aws_eks_access_entry.some", `"actions":["create"],"after":{"cluster_name":"demo","type":"EC2_LINUX"},"after_unknown":{"principal_arn":true}`)
	gpu := changeOf("kubectl_manifest.gpu", `"actions":["create"],"after":{"yaml_body":`+strconv.Quote(classYAML)+`}`)
	check("an entry that cannot be followed may be the class's", "warn not-checked not-checked", planOf("", unknownEntry, gpu))

	group := changeOf("aws_eks_node_group.gpu", `"actions":["create"],"after":{"cluster_name":"demo","node_role_arn":"`+scenario.IAM+`:role/gpu-node"}`)
	overwrite := changeOf("kubernetes_config_map_v1_data.auth", `"actions":["create"],"after":{"metadata":[{"name":"aws-auth","namespace":"kube-system"}],"data":{"mapRoles":`+
		strconv.Quote(scenario.Managed+scenario.Karpenter+scenario.Operator)+`}}`)
	s.expect("EKS maps a new group", "allow", planOf("", group, overwrite), "check", against(t), "-f", "-")
	s.expect("aws-auth is overwritten after that", "deny role-not-mapped",
		planOf(`{"address":"kubernetes_config_map_v1_data.auth","depends_on":["aws_eks_node_group.gpu"]}`, group, overwrite), "check", against(t), "-f", "-")
	check("a role in use is destroyed", "deny role-not-found", planOf("", changeOf("aws_iam_role.node",
		`"actions":["delete"],"before":{"name":"karpenter-node","arn":"`+scenario.IAM+`:role/karpenter-node"}`)))
}

const handWrittenStack = `
Parameters:
  ClusterName: {Type: String}
  Kind: {Type: String, Default: windows}
  Outside: {Type: String, NoEcho: true}
Conditions:
  IsWindows: !Equals [!Ref Kind, windows]
  IsLinux: !Not [!Condition IsWindows]
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties: {RoleName: !Sub "${ClusterName}-win", Path: /nodes/}
  Entry:
    Type: AWS::EKS::AccessEntry
    Properties: {ClusterName: !Ref ClusterName, PrincipalArn: !Sub "arn:${AWS::Partition}:iam::${AWS::AccountId}:role/nodes/${Role}", Type: EC2_LINUX}
  Group:
    Type: AWS::EKS::Nodegroup
    Properties: {ClusterName: !Ref ClusterName, NodeRole: !GetAtt Role.Arn, AmiType: !If [IsWindows, WINDOWS_CORE_2022_x86_64, AL2_x86_64]}
  Unused:
    Type: AWS::EKS::AccessEntry
    Condition: IsLinux
    Properties: {ClusterName: !Ref ClusterName, PrincipalArn: !Join ["", [arn:aws:iam::111122223333:role/, karpenter-node]]}
  Unknown:
    Type: AWS::EKS::AccessEntry
    Properties: {ClusterName: !Ref ClusterName, PrincipalArn: !Ref Outside}
`

func TestCheckTakesTheParametersOfTemplates(t *testing.T) {
	s, both := newSession(t, "testdata/parameters.txt"), against(t, scenario.Both)
	check := func(name, want string, flags ...string) string {
		return s.expect(name, want, handWrittenStack, append([]string{"check", both, "-f", "-"}, flags...)...)
	}
	const outside = "--parameter=Outside=" + scenario.IAM + ":role/"
	check("a value overrides a default, and decides a condition", "deny entry-wrong-type not-checked", "--parameter=Kind=linux")
	check("the stack is another cluster's", "allow", "--parameter=ClusterName=staging")
	if output := check("a NoEcho value counts, and is not printed", "deny entry-wrong-type entry-wrong-type", outside+"karpenter-node"); strings.Contains(output, "karpenter-node") {
		t.Errorf("a NoEcho value is printed:\n%s", output)
	}
	check("a name is misspelled", "refuse", "--parameter=kind=linux")
	check("a value is missing", "refuse", "--parameter=Kind")
}

func TestCheckJudgesTemplatesAndConfigs(t *testing.T) {
	s := newSession(t, "testdata/templates.txt")
	s.expect("CDK, across stacks", "deny entry-wrong-type", "", "check", "--new-cluster", "testdata/cdk.out")
	s.expect("CloudFormation in YAML", "deny entry-wrong-type not-checked", handWrittenStack, "check", against(t, scenario.Both), "-f", "-")
	s.expect("eksctl in API mode", "deny mapping-ignored", "", "check", "--new-cluster", "../../docs/examples/eksctl.yaml")
	s.expect("eksctl of another cluster", "allow", "", "check", against(t), "../../docs/examples/eksctl.yaml")

	config := "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: shop, region: eu-west-1, tags: {karpenter.sh/discovery: %s}}\nkarpenter: {}\n---\n" +
		yamlOf(t, scenario.Class("default", "role: eksctl-KarpenterNodeRole-shop"))
	s.expect("eksctl with the class's tag", "allow", fmt.Sprintf(config, "demo"), "check", "--new-cluster", "-f", "-")
	s.expect("eksctl with another tag", "warn discovery-tag", fmt.Sprintf(config, "demo-1"), "check", "--new-cluster", "-f", "-")
	s.expect("eksctl does not map an existing self-managed group anew", "deny mapping-ignored",
		"{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: demo}, accessConfig: {authenticationMode: API}, nodeGroups: [{name: gpu, iam: {instanceRoleName: gpu-node}}]}",
		"check", against(t, scenario.API, scenario.Both, scenario.Mapping(scenario.Linux("gpu-node"))), "-f", "-")
	s.expect("a new cluster of no known mode", "warn not-checked", classYAML, "check", "--new-cluster", "-f", "-")

	// The stack is deployed already, so its generated names must be recognised and not taken for new roles.
	const group, node = "Platform-ClusterNodegroupDefaultCapacityNodeGroupRo-0123456789AB", "Roles-NodeRoleB5643E21-0123456789AB"
	deployed := func(w *scenario.World) {
		w.Roles[group], w.Roles[node] = fakeaws.Role{}, fakeaws.Role{}
		w.NodeGroups["system"], w.Classes = fakeaws.NodeGroup{Role: group}, []*unstructured.Unstructured{scenario.Class("default", "role: "+node)}
	}
	s.expect("CDK, deployed again", "allow", "", "check", against(t, scenario.Both, deployed, scenario.Mapping(scenario.Linux(group), scenario.Linux(node))),
		"testdata/cdk.out/Platform.template.json", "testdata/cdk.out/Roles.template.json")
}

func TestTheREADMEShowsWhatItsCheckPrints(t *testing.T) {
	t.Chdir(rig.Root())
	golden.Check(t, "docs/examples/cluster.snapshot.json", snapshotOf(t, scenario.Build(scenario.Both, scenario.Running("karpenter-node"))))
	output, _ := run(t, "", "check", "--snapshot", "docs/examples/cluster.snapshot.json", "-f", "docs/examples/aws-auth.yaml")
	readme, err := os.ReadFile("README.md")
	rig.Must(t, err)
	rig.Contains(t, strings.Join(strings.Fields(string(readme)), " "), strings.Join(strings.Fields(output), " "))
}

// testdata/snapshot-v1.json was written by the first release, and must never be written again.
func TestEverySnapshotVersionOpensWhole(t *testing.T) {
	saved, err := os.ReadFile("testdata/snapshot-v1.json")
	rig.Must(t, err)
	cluster, err := facts.DecodeSnapshot(saved)
	rig.Must(t, err)
	again, err := facts.EncodeSnapshot(cluster)
	if rig.Must(t, err); !bytes.Equal(again, saved) {
		t.Errorf("something was lost:\n%s", again)
	}
}
