package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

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

func TestCheckEvaluatesWhatATemplateLeavesOpen(t *testing.T) {
	s, both := newSession(t, "testdata/open-values.txt"), against(t, scenario.Both)
	check := func(name, want, stack string, flags ...string) string {
		return s.expect(name, want, stack, append([]string{"check", both, "-f", "-"}, flags...)...)
	}
	entry := func(properties string) string {
		return "Parameters: {Roles: {Type: CommaDelimitedList}, Secret: {Type: String, NoEcho: true}}\nConditions: {Prod: !Equals [!Ref Secret, prod]}\n" +
			"Resources: {Entry: {Type: 'AWS::EKS::AccessEntry', Properties: {" + properties + "}}}\n"
	}
	const node = scenario.IAM + ":role/karpenter-node"
	check("an item of a list", "deny entry-wrong-type", entry("ClusterName: demo, PrincipalArn: !Select [1, !Ref Roles]"), "--parameter=Roles=x, "+node)
	byStack := entry("ClusterName: !Ref 'AWS::StackName', PrincipalArn: '" + node + "'")
	check("the stack's name is not known", "warn not-checked", byStack)
	check("the stack's name is given", "deny entry-wrong-type", byStack, "--parameter=AWS::StackName=demo")
	if output := check("a NoEcho value is no ARN", "warn not-checked", entry("ClusterName: demo, PrincipalArn: !Ref Secret"), "--parameter=Secret=Xy#9k!Qz"); strings.Contains(output, "#9k") {
		t.Errorf("a NoEcho value is printed:\n%s", output)
	}

	auto := entry("ClusterName: demo, Type: EC2, PrincipalArn: '"+node+"', AccessPolicies: !If [Prod, [{PolicyArn: "+identity.AutoNodePolicy+", AccessScope: {Type: cluster}}], []]") +
		"---\n" + yamlOf(t, scenario.AutoModeClass("auto", "karpenter-node"))
	onlyAuto := against(t, scenario.Both, scenario.Entry("karpenter-node", identity.EC2), func(w *scenario.World) {
		w.Classes, w.AWSAuth = nil, scenario.AWSAuth(scenario.Managed, scenario.Operator)
	})
	s.expect("the policies depend on an unknown condition", "warn not-checked", auto, "check", onlyAuto, "-f", "-")
	s.expect("the condition gives the policy", "allow", auto, "check", onlyAuto, "-f", "-", "--parameter=Secret=prod")
	s.expect("the condition gives none", "deny auto-mode-entry", auto, "check", onlyAuto, "-f", "-", "--parameter=Secret=test")

	patch := func(object, text string) string {
		return fmt.Sprintf(`{"Resources":{"Patch":{"Type":"Custom::AWSCDK-EKS-KubernetesPatch","Properties":`+
			`{"ClusterName":"demo","ResourceName":%q,"ResourceNamespace":"kube-system","ApplyPatchJson":%q}}}}`, object, text)
	}
	check("CDK patches a role out of aws-auth", "deny role-not-mapped", patch("configmap/aws-auth", `{"data":{"mapRoles":`+strconv.Quote(scenario.Managed+scenario.Operator)+`}}`))
	check("CDK patches a label in", "allow", patch("configmap/aws-auth", `{"metadata":{"labels":{"team":"platform"}}}`))
	check("CDK applies a JSON patch", "warn not-checked", patch("configmap/aws-auth", `[{"op":"remove","path":"/data/mapRoles"}]`))
	check("CDK patches a class", "warn not-checked", patch("ec2nodeclass/default", `{"spec":{"role":"gpu-node"}}`))
	check("CDK patches something else", "allow", patch("deployment/coredns", `{"spec":{"replicas":3}}`))
}

func TestCheckSpeaksEksctlsLanguage(t *testing.T) {
	s := newSession(t, "testdata/eksctl.txt")
	check := func(name, want, facts, fields string) string {
		return s.expect(name, want, "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: demo}\n"+fields, "check", facts, "-f", "-")
	}
	const windows = "nodeGroups: [{name: win, amiFamily: WindowsServer2022CoreContainer, iam: {instanceRoleARN: '" + scenario.IAM + ":role/managed-node'}}]"
	check("eksctl maps a self-managed Windows group", "allow", against(t), windows)
	check("an entry for Linux stands in its way", "deny entry-wrong-type", against(t, withEntries...), windows)
	check("Auto Mode takes a role in use", "deny entry-wrong-type", against(t, scenario.Both), "autoModeConfig: {enabled: true, nodeRoleARN: '"+scenario.IAM+":role/karpenter-node'}")
	mapping := func(field, arn string) string {
		return "accessConfig: {authenticationMode: CONFIG_MAP}\niamIdentityMappings: [{" + field + ": '" + arn + "', username: '" + identity.DNSUsername + "', groups: ['system:nodes']}]"
	}
	rig.Contains(t, check("a mapping has a path", "deny mapping-arn", "--new-cluster", mapping("arn", scenario.IAM+":role/eks/nodes")), "- arn: ")
	check("a mapping has a variable", "deny mapping-arn", "--new-cluster", mapping("arn", "arn:aws:iam::${ACCOUNT}:role/nodes"))
	check("a mapping has aws-auth's field", "refuse", "--new-cluster", mapping("rolearn", scenario.IAM+":role/nodes"))
	s.expect("the kind is misspelled", "refuse", "{apiVersion: eksctl.io/v1alpha5, kind: clusterconfig}", "check", "--new-cluster", "-f", "-")
}
