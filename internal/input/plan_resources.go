package input

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// planning adds one plan to a change.
type planning struct {
	*plan
	*assembly
}

// planKinds are the AWS resources that bear on identity. Each adds one side of a resource's change.
var planKinds = map[string]struct {
	noun string
	add  func(planning, identity.Action, values)
}{
	"aws_eks_access_entry":              {"access entry", planning.entry},
	"aws_eks_access_policy_association": {"access policy", planning.policy},
	"aws_eks_node_group":                {groupNoun(false), planning.group},
	"aws_eks_fargate_profile":           {groupNoun(true), planning.group},
	"aws_iam_role":                      {"role", planning.role},
	"aws_iam_instance_profile":          {"instance profile", planning.profile},
	"aws_kms_alias":                     {"key alias", planning.alias},
}

func (p *plan) addTo(a *assembly) {
	g := planning{p, a}
	var kubernetesResources []*planResource
	for _, r := range p.ResourceChanges {
		actions := r.Change.Actions
		kind, relevant := planKinds[r.Type]
		switch {
		case r.Mode == tfjson.DataResourceMode:
		case actions.Forget() || actions.NoOp() && !a.New && r.Type != "aws_eks_access_entry":
			a.Skipped++
		case r.Type == "aws_eks_cluster":
			g.cluster(r)
		case kubernetesKinds[r.Type] != nil:
			kubernetesResources = append(kubernetesResources, r)
		case !relevant:
			a.Skipped++
		case g.addSides(r, kind.add) && (a.New || !actions.NoOp()):
			a.Checked[kind.noun]++
		}
	}
	g.addKubernetes(kubernetesResources)
	g.noteOrder()
}

// addSides adds what a change takes away and what it makes. It reports whether any of that is the target's.
func (g planning) addSides(r *planResource, add func(planning, identity.Action, values)) bool {
	ours := false
	side := func(action identity.Action, v values) {
		if !strings.HasPrefix(r.Type, "aws_eks_") || g.ofTarget(v) {
			add(g, action, v)
			ours = true
		}
	}
	actions := r.Change.Actions
	if slices.Contains(actions, tfjson.ActionDelete) && !g.New {
		side(identity.Remove, r.before())
	}
	switch {
	case actions.Delete():
	case slices.Contains(actions, tfjson.ActionCreate) || g.New:
		side(identity.Create, r.after())
	case actions.NoOp():
		side(identity.Keep, r.after())
	default:
		side(identity.Update, r.after())
	}
	return ours
}

func (g planning) source(r *planResource) identity.Source { return g.file.at(0, r.Address) }

// text returns a known attribute, and keeps it from being printed if it is sensitive.
func (g planning) text(v values, path ...string) string {
	text := v.get(path...).text()
	if marked(v.sensitive, path) {
		g.addSecret(text)
	}
	return text
}

func (g planning) unknownUntilApply(r *planResource, what string) {
	g.gap(g.source(r), fmt.Sprintf("for %s, %s is unknown until apply, and its references could not be followed", r.Address, what),
		"Refer to it directly, and not through a local or a map of several; or check again once it exists (terraform apply -target).")
	switch r.Type {
	case "aws_eks_access_entry", "aws_eks_node_group":
		g.lastGapMayCure(identity.NoLogin, false)
	case "aws_eks_access_policy_association":
		g.lastGapMayCure(identity.NoAutoModePolicy, false)
	}
}

// ofTarget reports whether a resource of a cluster is of the target, and counts or reports it if not.
func (g planning) ofTarget(v values) bool {
	name := g.text(v, "cluster_name")
	if v.isUnknown("cluster_name") {
		cluster := g.origin(v.resource, "cluster_name", "aws_eks_cluster")
		if cluster == nil && !g.New {
			g.unknownUntilApply(v.resource, "the cluster")
			return false
		}
		if name = g.Name; cluster != nil {
			name = clusterName(cluster.after())
		}
	}
	if !g.is(name, g.region(v)) {
		g.otherCluster(name)
		return false
	}
	return true
}

func (p *plan) region(v values) string {
	provider := p.Configuration.Providers[p.block(v.resource).Provider]
	return cmp.Or(v.get("region").text(), jsonNode(provider.Expressions["region"]).get("constant_value").text())
}

// roleOf returns the ARN of the role, or an entry's user, that an attribute holds the ARN or the name of, and false if it cannot be told.
func (g planning) roleOf(v values, path ...string) (string, bool) {
	if !v.isUnknown(path...) {
		return g.text(v, path...), true
	}
	var role *planResource
	if path[0] == "principal_arn" {
		role = g.principalOrigin(v.resource)
	} else {
		role = g.origin(v.resource, path[0], "aws_iam_role")
	}
	if role != nil {
		if after := role.after(); role.Mode != tfjson.DataResourceMode || !after.isUnknown("name") {
			return g.arnOf(after), true
		}
		if role = g.origin(role, "name", "aws_iam_role"); role != nil && role.Mode != tfjson.DataResourceMode {
			return g.arnOf(role.after()), true
		}
	}
	g.unknownUntilApply(v.resource, "the role")
	return "", false
}

func (g planning) nameOf(v values) string {
	if name := g.text(v, "name"); name != "" {
		return name
	}
	return g.placeholder(v.resource.Address)
}

func (g planning) arnOf(v values) string {
	return cmp.Or(g.text(v, "arn"), g.iamARN(strings.TrimPrefix(v.resource.Type, "aws_iam_"), g.text(v, "path"), g.nameOf(v)))
}

func (g planning) entry(action identity.Action, v values) {
	arn, ok := g.roleOf(v, "principal_arn")
	if ok && v.isUnknown("type") {
		g.unknownUntilApply(v.resource, "the type")
	} else if ok {
		entry := identity.Entry{ARN: arn, Type: identity.EntryType(v.get("type").text()), Username: g.text(v, "user_name"), Source: g.source(v.resource)}
		for i := range v.get("kubernetes_groups").items() {
			entry.Groups = append(entry.Groups, g.text(v, "kubernetes_groups", strconv.Itoa(i)))
		}
		g.addEntry(action, entry)
	}
}

func (g planning) policy(action identity.Action, v values) {
	if v.isUnknown("policy_arn") {
		g.unknownUntilApply(v.resource, "the policy")
	} else if arn, ok := g.roleOf(v, "principal_arn"); ok && g.principal(arn, g.source(v.resource)) {
		g.Change.Policies = append(g.Change.Policies, identity.PolicyChange{
			Principal: identity.PrincipalOf(arn), Remove: action == identity.Remove, Source: g.source(v.resource),
			Policy: policyOf(v.get("policy_arn").text(), v.get("access_scope", "0", "type").text()),
		})
	}
}

func (g planning) group(action identity.Action, v values) {
	fargate, attribute := v.resource.Type == "aws_eks_fargate_profile", "node_role_arn"
	if fargate {
		attribute = "pod_execution_role_arn"
	}
	if arn, ok := g.roleOf(v, attribute); ok {
		group := identity.Group{
			Name: cmp.Or(g.text(v, "node_group_name"), g.text(v, "fargate_profile_name"), v.resource.Address), RoleARN: arn, Source: g.source(v.resource),
		}
		if fargate {
			group.Kind = identity.FargateProfile
		}
		group.GroupImage = identity.ManagedImage(v.get("ami_type").text(), v.get("launch_template", "0").exists())
		change := identity.GroupChange{Action: action, Group: group}
		if n := len(g.Change.Groups); n > 0 && action == identity.Create && v.resource.Change.Actions.DestroyBeforeCreate() {
			if old := g.Change.Groups[n-1]; old.Group.Source == group.Source {
				g.Change.Order.Require(old.Step(), change.Step())
			}
		}
		g.addGroup(change)
	}
}

func (g planning) role(action identity.Action, v values) {
	if arn := g.arnOf(v); g.principal(arn, g.source(v.resource)) {
		role := identity.Role{ARN: arn, Trust: identity.ParseTrust(v.get("assume_role_policy").text()), Source: g.source(v.resource)}
		g.Change.Roles = append(g.Change.Roles, identity.RoleChange{Action: action, Role: role})
	}
}

func (g planning) profile(action identity.Action, v values) {
	role, ok := g.roleOf(v, "role")
	if own := strings.Split(v.get("arn").text(), ":"); !ok || len(own) > 4 && own[4] != g.Account && !g.New {
		return
	}
	if identity.IsRoleName(role) {
		role = g.roleARN("", role)
	}
	g.Change.Profiles = append(g.Change.Profiles, identity.ProfileChange{
		Action: action, Name: g.nameOf(v), Profile: identity.Profile{RoleARN: role, Source: g.source(v.resource)},
	})
}

func (g planning) alias(action identity.Action, v values) {
	if name := g.text(v, "name"); action != identity.Remove && name != "" {
		g.Change.KeyAliases = append(g.Change.KeyAliases, identity.KeyAlias(name), identity.KeyAlias("arn:"+g.Partition+":kms:"+g.Region+":"+g.Account+":"+name))
	}
}
