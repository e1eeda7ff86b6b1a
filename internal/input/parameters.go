package input

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// SetParameters gives CloudFormation parameters their values, each as NAME=VALUE, in every template that declares them.
// AWS::StackName needs no declaration.
func (f *Files) SetParameters(assignments []string) error {
	for _, assignment := range assignments {
		name, value, complete := strings.Cut(assignment, "=")
		if !complete {
			return fmt.Errorf("--parameter: %q is not NAME=VALUE", assignment)
		}
		isDeclared := false
		for _, t := range f.templates {
			if t.root.get("Parameters", name).exists() || name == "AWS::StackName" {
				t.given[name], isDeclared = value, true
			}
		}
		if !isDeclared {
			return fmt.Errorf("--parameter: no CloudFormation template among the files has a parameter %q", name)
		}
	}
	return nil
}

// parameter returns the value of a template's parameter: the one given, or else its default.
func (s *stacks) parameter(t *template, name string) string {
	if value, isGiven := t.given[name]; isGiven {
		return value
	}
	// CDK gives the parameters of nested stacks names that are unique in the app.
	if strings.HasPrefix(name, "referenceto") {
		for r := range s.all() {
			if passed := r.node.get("Properties", "Parameters", name); passed.exists() && r.template != t && passed.get("Ref").text() != name {
				return s.evaluate(r.template, passed)
			}
		}
	}
	switch parameter, namesCluster := t.root.get("Parameters", name), strings.HasSuffix(strings.ToLower(name), "clustername"); {
	case namesCluster && !s.New && cmp.Or(parameter.get("Default").text(), s.Name) != s.Name:
		// The default may be an example, or the template may be another cluster's.
	case parameter.get("NoEcho").isTrue() || strings.HasPrefix(parameter.get("Type").text(), "AWS::SSM::"):
	case parameter.get("Default").exists():
		return parameter.get("Default").text()
	case parameter.exists() && namesCluster:
		return cmp.Or(s.Name, identity.Placeholder(name))
	}
	return unresolved
}

// addSecrets keeps the values given for NoEcho parameters from being printed.
func (t *template) addSecrets(a *assembly) {
	for name, value := range t.given {
		if t.root.get("Parameters", name, "NoEcho").isTrue() {
			a.addSecret(value)
		}
	}
}
