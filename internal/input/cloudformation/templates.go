// Package cloudformation reads CloudFormation templates, as written or as CDK synthesizes them.
package cloudformation

import (
	"cmp"
	"iter"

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
	for r := range newStacks(t.all, build.New(target)).eachResource() {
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
	for r := range newStacks(t.all, b).eachResource() {
		r.add()
	}
}

// stacks evaluates all the templates together, since they may refer to one another.
type stacks struct {
	b         *build.Builder
	templates []*template
	// secrets are the values given for NoEcho parameters, and the parts that they were split into.
	secrets []string
	// steps counts the evaluations of the current resource, which references could else multiply without end.
	steps int
}

func newStacks(templates []*template, b *build.Builder) *stacks {
	s := &stacks{b: b, templates: templates}
	for _, t := range templates {
		s.secrets = append(s.secrets, t.secrets()...)
	}
	for _, secret := range s.secrets {
		b.Sensitive(secret)
	}
	return s
}

func (s *stacks) all() iter.Seq[resource] {
	return func(yield func(resource) bool) {
		for _, t := range s.templates {
			for id, n := range t.root.Get("Resources").Fields() {
				if !yield(resource{s, t, id, n}) {
					return
				}
			}
		}
	}
}

// eachResource is all, with the count of steps started anew for each.
func (s *stacks) eachResource() iter.Seq[resource] {
	return func(yield func(resource) bool) {
		for r := range s.all() {
			s.steps = 0
			if !yield(r) {
				return
			}
		}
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
		return r.evaluate(r.template, r.template.root.Get("Conditions", name))
	}
	return "true"
}

func (r resource) isCluster() bool {
	return r.kind() == "AWS::EKS::Cluster" || r.kind() == "Custom::AWSCDK-EKS-Cluster"
}

func (r resource) mode() string {
	return cmp.Or(r.text("AccessConfig", "AuthenticationMode"), r.text("Config", "accessConfig", "authenticationMode"))
}
