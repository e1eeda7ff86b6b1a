package cloudformation

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
)

// name returns what Ref gives for a resource: its physical name.
func (r resource) name() string {
	switch {
	case r.isCluster():
		// CloudFormation and CDK both start a cluster's generated name with its logical ID.
		generated := r.standIn()
		if strings.HasPrefix(r.b.Name, r.id) && !r.b.New {
			generated = r.b.Name
		}
		return cmp.Or(r.text("Name"), r.text("Config", "name"), generated)
	case r.kind() == "AWS::IAM::Role":
		if name := r.text("RoleName"); name != "" {
			return name
		}
		return r.generatedRoleName()
	case r.kind() == "AWS::IAM::InstanceProfile":
		return cmp.Or(r.text("InstanceProfileName"), r.standIn())
	case r.kind() == "AWS::IAM::User":
		return cmp.Or(r.text("UserName"), r.standIn())
	}
	return unresolved
}

// standIn returns a placeholder that tells apart resources of one logical ID in different templates.
func (r resource) standIn() string {
	if slices.ContainsFunc(r.templates, func(t *template) bool { return t != r.template && t.resources[r.id].Exists() }) {
		return r.b.Placeholder(r.template.file.Name + "." + r.id)
	}
	return r.b.Placeholder(r.id)
}

// generatedName is STACK-LOGICALID-RANDOM, with the first two parts cut to fit.
var generatedName = regexp.MustCompile(`^.+-([A-Za-z0-9]+)-[A-Za-z0-9]{12,13}$`)

// cutNameLength is the least length of a generated name that was cut.
const cutNameLength = 60

// generatedRoleName finds, in a cluster that the stack is already deployed to, the name that a role was given.
// Taking it for a new role would make the template seem to drop the old one.
func (r resource) generatedRoleName() string {
	var found []string
	for _, name := range r.b.RoleNames {
		parts := generatedName.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		id := parts[1]
		mayBeCut := id != r.id && strings.HasPrefix(r.id, id) && len(name) >= cutNameLength
		switch {
		case mayBeCut && r.sharesPrefixWithSibling(id):
			return unresolved
		case mayBeCut || id == r.id:
			found = append(found, name)
		}
	}
	switch len(found) {
	case 0:
		return r.standIn()
	case 1:
		return found[0]
	}
	return unresolved
}

func (r resource) sharesPrefixWithSibling(prefix string) bool {
	for id, other := range r.template.resources {
		if id != r.id && strings.HasPrefix(id, prefix) && other.Get("Type").Text() == r.kind() {
			return true
		}
	}
	return false
}

// attribute returns what Fn::GetAtt gives.
func (r resource) attribute(name string) string {
	if output, isOutput := strings.CutPrefix(name, "Outputs."); isOutput {
		return r.output(func(t *template, name string, _ document.Node) bool { return t != r.template && name == output })
	}
	switch {
	case name == "Arn" && r.kind() == "AWS::IAM::Role":
		return r.b.RoleARN(r.text("Path"), r.name())
	case name == "Arn" && r.kind() == "AWS::IAM::User":
		return r.b.IAMARN("user", r.text("Path"), r.name())
	case name == "Arn" && r.kind() == "AWS::IAM::InstanceProfile":
		return r.b.IAMARN("instance-profile", r.text("Path"), r.name())
	case name == "PrincipalArn" || name == "ClusterName":
		return cmp.Or(r.text(name), unresolved)
	}
	return unresolved
}
