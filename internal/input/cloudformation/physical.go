package cloudformation

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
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
	if r.templatesWith[r.id] > 1 {
		return r.b.Placeholder(r.template.file.Name + "." + r.id)
	}
	return r.b.Placeholder(r.id)
}

// generatedName is STACK-LOGICALID-RANDOM, with the first two parts cut to fit.
var generatedName = regexp.MustCompile(`^.+-([A-Za-z0-9]+)-[A-Za-z0-9]{12,13}$`)

// cutNameLength is the least length of a generated name that was cut.
const cutNameLength = 60

func byLogicalID(roleNames []string) map[string][]string {
	names := map[string][]string{}
	for _, name := range roleNames {
		if parts := generatedName.FindStringSubmatch(name); parts != nil {
			names[parts[1]] = append(names[parts[1]], name)
		}
	}
	return names
}

// generatedRoleName finds, in a cluster that the stack is already deployed to, the name that a role was given.
// Taking it for a new role would make the template seem to drop the old one.
func (r resource) generatedRoleName() string {
	found := slices.Clone(r.generatedNames[r.id])
	for length := range min(len(r.id), cutNameLength) {
		cutID := r.id[:length]
		for _, name := range r.generatedNames[cutID] {
			if len(name) < cutNameLength {
				continue
			}
			if r.sharesPrefixWithSibling(cutID) {
				return unresolved
			}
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

// outputOfAnother returns the first output of that name in any other template, which is taken to be the nested stack's.
func (r resource) outputOfAnother(name string) string {
	for _, output := range r.outputs[name] {
		if output.template != r.template {
			return r.evaluate(output.template, output.node)
		}
	}
	return unresolved
}

// attribute returns what Fn::GetAtt gives.
func (r resource) attribute(name string) string {
	if output, isOutput := strings.CutPrefix(name, "Outputs."); isOutput {
		return r.outputOfAnother(output)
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
