package input

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// name returns what Ref gives for a resource: its physical name.
func (r stackResource) name() string {
	switch {
	case r.isCluster():
		// CloudFormation and CDK both start a cluster's generated name with its logical ID.
		generated := r.standIn()
		if strings.HasPrefix(r.Name, r.id) && !r.New {
			generated = r.Name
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
func (r stackResource) standIn() string {
	if slices.ContainsFunc(r.templates, func(t *template) bool { return t != r.template && t.resources[r.id].exists() }) {
		return r.placeholder(r.template.file.name + "." + r.id)
	}
	return r.placeholder(r.id)
}

// generatedName is STACK-LOGICALID-RANDOM, with the first two parts cut to fit.
var generatedName = regexp.MustCompile(`^.+-([A-Za-z0-9]+)-[A-Za-z0-9]{12,13}$`)

// generatedRoleName finds, in a cluster that the stack is already deployed to, the name that a role was given.
// Taking it for a new role would make the template seem to drop the old one.
func (r stackResource) generatedRoleName() string {
	var found []string
	for _, name := range r.RoleNames {
		parts := generatedName.FindStringSubmatch(name)
		if parts == nil || !strings.HasPrefix(r.id, parts[1]) || parts[1] != r.id && len(name) < 60 {
			continue
		}
		for id, other := range r.template.resources {
			if id != r.id && parts[1] != r.id && strings.HasPrefix(id, parts[1]) && other.get("Type").text() == r.kind() {
				return unresolved
			}
		}
		found = append(found, name)
	}
	switch len(found) {
	case 0:
		return r.standIn()
	case 1:
		return found[0]
	}
	return unresolved
}

// attribute returns what Fn::GetAtt gives.
func (r stackResource) attribute(name string) string {
	if output, isOutput := strings.CutPrefix(name, "Outputs."); isOutput {
		return r.output(func(t *template, name string, _ node) bool { return t != r.template && name == output })
	}
	switch {
	case name == "Arn" && r.kind() == "AWS::IAM::Role":
		return r.roleARN(r.text("Path"), r.name())
	case name == "Arn" && r.kind() == "AWS::IAM::User":
		return r.iamARN("user", r.text("Path"), r.name())
	case name == "Arn" && r.kind() == "AWS::IAM::InstanceProfile":
		return r.iamARN("instance-profile", r.text("Path"), r.name())
	case name == "PrincipalArn" || name == "ClusterName":
		return cmp.Or(r.text(name), unresolved)
	}
	return unresolved
}
