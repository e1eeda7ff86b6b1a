package input

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// template is a CloudFormation template, as written or as CDK synthesizes it.
type template struct {
	file file
	root node
	// resources are by logical ID.
	resources map[string]node
	// given are the values of parameters that the user has set.
	given map[string]string
}

// stacks is every template that was given, since they may refer to one another.
type stacks struct {
	*Target
	templates []*template
	// steps counts the evaluations of the current resource, which references could else multiply without end.
	steps int
}

func newStacks(templates []*template, target *Target) *stacks {
	for _, t := range templates {
		t.resources = t.root.get("Resources").byKey()
	}
	return &stacks{Target: target, templates: templates}
}

// stackResource is one resource of a template.
type stackResource struct {
	*stacks
	template *template
	id       string
	node     node
}

func (r stackResource) kind() string { return r.node.get("Type").text() }

func (r stackResource) source() identity.Source { return r.template.file.at(r.node.line(), r.id) }

// property stops at an Fn::If whose branch is not known, since nothing under it is either.
func (r stackResource) property(path ...string) node {
	n := r.choose(r.template, r.node.get("Properties"))
	for _, key := range path {
		if name, _ := function(n); name == "If" {
			break
		}
		n = r.choose(r.template, n.get(key))
	}
	return n
}

func (r stackResource) text(path ...string) string {
	return r.evaluate(r.template, r.property(path...))
}

func (s *stacks) all() iter.Seq[stackResource] {
	return func(yield func(stackResource) bool) {
		for _, t := range s.templates {
			for id, n := range t.root.get("Resources").fields() {
				if !yield(stackResource{s, t, id, n}) {
					return
				}
			}
		}
	}
}

func (r stackResource) isCluster() bool {
	return r.kind() == "AWS::EKS::Cluster" || r.kind() == "Custom::AWSCDK-EKS-Cluster"
}

func (r stackResource) mode() string {
	return cmp.Or(r.text("AccessConfig", "AuthenticationMode"), r.text("Config", "accessConfig", "authenticationMode"))
}

func (s *stacks) declared() []declared {
	var all []declared
	for r := range s.all() {
		if s.steps = 0; r.isCluster() && r.included() != "false" {
			cluster := declared{name: r.name(), mode: identity.Mode(cmp.Or(r.mode(), string(identity.ModeConfigMap)))}
			if isUnresolved(r.mode()) {
				cluster.mode = ""
			}
			all = append(all, cluster)
		}
	}
	return all
}

// included returns "true", "false" or unresolved.
func (r stackResource) included() string {
	if name := r.node.get("Condition").text(); name != "" {
		return r.evaluate(r.template, r.template.root.get("Conditions", name))
	}
	return "true"
}

// stackKinds are the resources that bear on identity. A template shows no difference from what is deployed,
// so each is an update, and a resource that was taken out of it is not seen.
var stackKinds = map[string]struct {
	noun string
	add  func(stackResource, *assembly)
}{
	"AWS::EKS::Cluster":                     {"cluster", stackResource.addCluster},
	"Custom::AWSCDK-EKS-Cluster":            {"cluster", stackResource.addCluster},
	"AWS::EKS::AccessEntry":                 {"access entry", stackResource.addEntry},
	"AWS::EKS::Nodegroup":                   {groupNoun(false), stackResource.addGroup},
	"AWS::EKS::FargateProfile":              {groupNoun(true), stackResource.addGroup},
	"Custom::AWSCDK-EKS-FargateProfile":     {groupNoun(true), stackResource.addGroup},
	"Custom::AWSCDK-EKS-KubernetesResource": {"", stackResource.addManifest},
	"Custom::AWSCDK-EKS-KubernetesPatch":    {"", stackResource.addPatch},
	"AWS::IAM::Role":                        {"role", stackResource.addRole},
	"AWS::IAM::InstanceProfile":             {"instance profile", stackResource.addProfile},
	"AWS::KMS::Alias": {"", func(r stackResource, a *assembly) {
		a.Change.KeyAliases = append(a.Change.KeyAliases, identity.KeyAlias(r.text("AliasName")))
	}},
}

func (s *stacks) addTo(a *assembly) {
	for _, t := range s.templates {
		t.addSecrets(a)
	}
	for r := range s.all() {
		s.steps = 0
		if strings.HasPrefix(r.id, "Fn::ForEach") && r.node.anyText(func(text string) bool { return strings.HasPrefix(text, "AWS::EKS::") }) {
			a.gap(r.source(), r.id+" makes EKS resources in a loop, which the guard does not expand", "Check the processed template: aws cloudformation get-template --template-stage Processed.")
			a.lastGapMayCure(identity.NoLogin, false)
			continue
		}
		kind, relevant := stackKinds[r.kind()]
		if !relevant || r.included() == "false" {
			a.Skipped++
			continue
		}
		cluster := cmp.Or(r.text("ClusterName"), r.text("Config", "clusterName"))
		if r.isCluster() {
			cluster = r.name()
		}
		switch ofCluster := strings.Contains(r.kind(), "EKS"); {
		case isUnresolved(r.included()):
			if ofCluster {
				r.unresolved(a, "its condition")
			}
		case ofCluster && isUnresolved(cluster) && !a.New:
			r.unresolved(a, "its cluster")
		case ofCluster && !isUnresolved(cluster) && !a.is(cluster, ""):
			a.otherCluster(cluster)
		default:
			if kind.add(r, a); kind.noun != "" {
				a.Checked[kind.noun]++
			}
		}
	}
}

func (r stackResource) unresolved(a *assembly, what string) identity.Failure {
	why := a.gap(r.source(), fmt.Sprintf("for %s, %s is not known until the stack is deployed", r.id, what),
		"Give its parameters, AWS::StackName too, with --parameter NAME=VALUE, and check it together with the templates that it refers to.")
	if r.kind() == "AWS::EKS::AccessEntry" {
		a.lastGapMayCure(identity.NoLogin, false)
	}
	return why
}

// arn returns a property that is a role's ARN, and false if it cannot be known.
func (r stackResource) arn(a *assembly, paths ...[]string) (string, bool) {
	var arn string
	for _, path := range paths {
		arn = cmp.Or(arn, r.text(path...))
	}
	if isUnresolved(arn) {
		r.unresolved(a, "its role")
	}
	return arn, !isUnresolved(arn)
}

func (r stackResource) addCluster(a *assembly) {
	if mode := r.mode(); isUnresolved(mode) {
		r.unresolved(a, "its authentication mode")
	} else if mode != "" {
		a.setMode(identity.ModeChange{Mode: identity.Mode(mode), Source: r.source()})
	}
	if arn, ok := r.arn(a, []string{"ComputeConfig", "NodeRoleArn"}); ok && arn != "" {
		a.addAutoModeRole(arn, r.source())
	}
}

func (r stackResource) addEntry(a *assembly) {
	arn, ok := r.arn(a, []string{"PrincipalArn"})
	if ok && isUnresolved(r.text("Type")) {
		r.unresolved(a, "its type")
	} else if ok {
		entry := identity.Entry{ARN: arn, Type: identity.EntryType(r.text("Type")), Username: r.text("Username"), Source: r.source()}
		entry.Groups = slices.DeleteFunc(r.list(r.template, r.property("KubernetesGroups")), func(group string) bool { return group == "" || isUnresolved(group) })
		if isUnresolved(r.toJSON(r.template, r.property("AccessPolicies"))) {
			r.unresolved(a, "an access policy")
			a.lastGapMayCure(identity.NoAutoModePolicy, true)
		}
		var policies []identity.Policy
		for i := range r.property("AccessPolicies").items() {
			at := strconv.Itoa(i)
			if arn := r.text("AccessPolicies", at, "PolicyArn"); arn != "" && !isUnresolved(arn) {
				policies = append(policies, policyOf(arn, r.text("AccessPolicies", at, "AccessScope", "Type")))
			}
		}
		a.addEntry(identity.Update, entry, policies...)
	}
}

func (r stackResource) addGroup(a *assembly) {
	if arn, ok := r.arn(a, []string{"NodeRole"}, []string{"PodExecutionRoleArn"}, []string{"Config", "podExecutionRoleArn"}); ok {
		group := identity.Group{
			Name: cmp.Or(r.text("NodegroupName"), r.text("FargateProfileName"), r.text("Config", "fargateProfileName"), r.id), RoleARN: arn, Source: r.source(),
		}
		if strings.Contains(r.kind(), "Fargate") {
			group.Kind = identity.FargateProfile
		}
		group.GroupImage = identity.ManagedImage(r.text("AmiType"), r.property("LaunchTemplate").exists())
		a.addGroup(identity.GroupChange{Action: identity.Update, Group: group})
	}
}

func (r stackResource) addRole(a *assembly) {
	if arn := r.attribute("Arn"); isUnresolved(arn) {
		r.unresolved(a, "its name")
		a.lastGapMayCure(identity.NoRole, true)
	} else if !identity.PrincipalOf(arn).IsZero() {
		trust := identity.ParseTrust(r.toJSON(r.template, r.property("AssumeRolePolicyDocument")))
		a.Change.Roles = append(a.Change.Roles, identity.RoleChange{Action: identity.Update, Role: identity.Role{ARN: arn, Trust: trust, Source: r.source()}})
	}
}

func (r stackResource) addProfile(a *assembly) {
	if name, role := r.name(), r.text("Roles", "0"); !isUnresolved(name+role) && identity.IsRoleName(role) {
		a.Change.Profiles = append(a.Change.Profiles, identity.ProfileChange{
			Action: identity.Update, Name: name, Profile: identity.Profile{RoleARN: a.roleARN("", role), Source: r.source()},
		})
	}
}
