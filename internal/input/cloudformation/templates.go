// Package cloudformation reads CloudFormation templates, as written or as CDK synthesizes them.
package cloudformation

import (
	"cmp"
	"regexp"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
)

// Templates is the format of CloudFormation's templates.
type Templates struct {
	build.Defaults
	all []*template
}

type template struct {
	file build.File
	root document.Node
	// resources are by logical ID.
	resources map[string]document.Node
	// given are the values of parameters that the user has set.
	given map[string]string
}

// The key is followed by a map, in JSON or in YAML.
var signs = []*regexp.Regexp{regexp.MustCompile(`Resources["']?\s*:(?:\s*[{&*!#]|[ \t]*\r?\n)`)}

// Signs implements [build.Format].
func (*Templates) Signs() []*regexp.Regexp { return signs }

// ReadDocument implements [build.Format].
func (t *Templates) ReadDocument(from build.File, root document.Node) (bool, error) {
	if !root.Get("Resources").IsMap() || root.Get("kind").Exists() {
		return false, nil
	}
	t.all = append(t.all, &template{file: from, root: root, resources: root.Get("Resources").ByKey(), given: map[string]string{}})
	return true, nil
}

// Needs implements [build.Format].
func (t *Templates) Needs() build.Needs {
	return build.Needs{Info: len(t.all) > 0, RoleNames: len(t.all) > 0}
}

// Clusters implements [build.Format].
func (t *Templates) Clusters(target build.Target) []build.Cluster {
	var clusters []build.Cluster
	for r := range newStacks(t.all, build.New(target)).all() {
		if !r.isCluster() || r.included() == "false" {
			continue
		}
		cluster := build.Cluster{Name: r.name(), Mode: identity.Mode(cmp.Or(r.mode(), string(identity.ModeConfigMap)))}
		if isUnresolved(r.mode()) {
			cluster.Mode = ""
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}

// AddTo implements [build.Format].
func (t *Templates) AddTo(b *build.Builder) {
	for r := range newStacks(t.all, b).all() {
		r.add()
	}
}

// resource is one resource of a template.
type resource struct {
	*stacks
	template *template
	id       string
	node     document.Node
}

func (r resource) kind() string { return r.node.Get("Type").Text() }

func (r resource) source() identity.Source { return r.template.file.At(r.node.Line(), r.id) }

// property stops at an Fn::If whose branch is not known, since nothing under it is either.
func (r resource) property(path ...string) document.Node {
	n := r.choose(r.template, r.node.Get("Properties"))
	for _, key := range path {
		if name, _ := function(n); name == "If" {
			break
		}
		n = r.choose(r.template, n.Get(key))
	}
	return n
}

func (r resource) text(path ...string) string {
	return r.evaluate(r.template, r.property(path...))
}

// included returns "true", "false" or unresolved.
func (r resource) included() string {
	if name := r.node.Get("Condition").Text(); name != "" {
		return r.evaluate(r.template, r.lookUp(r.template.root, "Conditions", name))
	}
	return "true"
}

func (r resource) isCluster() bool {
	return r.kind() == "AWS::EKS::Cluster" || r.kind() == "Custom::AWSCDK-EKS-Cluster"
}

func (r resource) mode() string {
	return cmp.Or(r.text("AccessConfig", "AuthenticationMode"), r.text("Config", "accessConfig", "authenticationMode"))
}
