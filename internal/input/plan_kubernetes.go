package input

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// kubernetesKinds are the resources that can hold aws-auth or a node class. Each returns nil for another object.
var kubernetesKinds = map[string]func(planning, values) *object{
	"kubernetes_config_map":    planning.configMap,
	"kubernetes_config_map_v1": planning.configMap,
	dataResource:               planning.configMap,
	"kubernetes_manifest":      planning.manifest,
	"kubectl_manifest":         planning.kubectlManifest,
}

// dataResource owns only the keys that it lists, and replaces each of them whole.
const dataResource = "kubernetes_config_map_v1_data"

func (g planning) addKubernetes(resources []*planResource) {
	var removals, writes, keyWrites []func()
	var destroyed, written []authResource
	several := g.hasSeveralClusters()
	for _, r := range resources {
		cluster, region := g.clusterOf(r)
		if cluster != "" && !g.is(cluster, region) {
			g.otherCluster(cluster)
			continue
		}
		var old, next *object
		before := r.before()
		if !before.isNull() && !g.New {
			old = kubernetesKinds[r.Type](g, before)
		}
		if !r.Change.Actions.Delete() {
			next = kubernetesKinds[r.Type](g, r.after())
		}
		if cmp.Or(old, next) != nil && cluster == "" && several {
			g.gap(g.source(r), "the plan has several clusters, and which of them "+r.Address+" is for cannot be told",
				"Set its provider's host directly from the cluster's resource or data source.")
			continue
		}
		if next != nil {
			g.noteGroupsFirst(r, next)
		}
		destroys := old != nil && slices.Contains(r.Change.Actions, tfjson.ActionDelete) && !before.get("apply_only").isTrue()
		if destroys && old.auth != nil && !r.Change.Actions.DestroyBeforeCreate() {
			destroyed = append(destroyed, authResource{r, old})
		}
		if next != nil && next.auth != nil {
			written = append(written, authResource{r, next})
		}
		if destroys && (next == nil || next.class != nil || !r.Change.Actions.DestroyBeforeCreate()) {
			removals = append(removals, func() { g.addObject(removalOf(r, old), identity.RemoveKeys) })
		}
		switch {
		case next != nil && r.Type == dataResource:
			keyWrites = append(keyWrites, func() { g.write(old, next) })
		case next != nil:
			writes = append(writes, func() { g.write(old, next) })
		case old == nil:
			g.Skipped++
		}
	}
	for _, apply := range slices.Concat(removals, writes, keyWrites) {
		apply()
	}
	g.noteRaces(destroyed, written)
}

// write sets the keys that a resource has, and removes those that it had.
func (g planning) write(old, next *object) {
	if old != nil && old.auth != nil {
		next.nulled = slices.Sorted(maps.Keys(old.auth.Sections))
	}
	g.addObject(next, identity.SetKeys)
}

// removalOf returns what destroying a resource does: it takes away its object, or only the keys that it owns.
func removalOf(r *planResource, old *object) *object {
	if r.Type == dataResource {
		return &object{source: old.source, auth: &identity.AWSAuth{}, nulled: slices.Sorted(maps.Keys(old.auth.Sections))}
	}
	return &object{source: old.source, class: old.class, deletion: true}
}

func (g planning) locator(r *planResource) locator {
	return func(int, string) identity.Source { return g.source(r) }
}

func (g planning) configMap(v values) *object {
	if v.get("metadata", "0", "name").text() != identity.AWSAuthName || v.get("metadata", "0", "namespace").text() != identity.AWSAuthNamespace {
		return nil
	}
	o := &object{source: g.source(v.resource), auth: &identity.AWSAuth{
		Sections: map[string]*identity.Section{}, Immutable: v.get("immutable").isTrue(),
		AllowUntil: g.text(v, "metadata", "0", "annotations", identity.AllowUntil),
	}}
	for key, text := range v.get("data").fields() {
		if !text.isNull() {
			o.auth.Sections[key] = identity.ParseSection(key, g.text(v, "data", key), identity.Placement{Source: o.source})
		}
	}
	g.markUnknownKeys(o, v, "data")
	return o
}

// markUnknownKeys handles a text that holds an ARN unknown until apply, which makes the whole text unknown.
func (g planning) markUnknownKeys(o *object, v values, data ...string) {
	var why *identity.Failure
	for _, key := range []string{identity.MapRoles, identity.MapUsers} {
		if !v.isUnknown(append(slices.Clip(data), key)...) {
			continue
		}
		if why == nil {
			why = new(g.gap(o.source, fmt.Sprintf("for %s, %s is unknown until apply", v.resource.Address, key),
				"Create the roles first (terraform apply -target), or write their ARNs from their names, and check again."))
		}
		o.auth.Sections[key] = identity.OpaqueSection(key, identity.Placement{Source: o.source}, *why)
	}
}

// read reads an object inside a resource. The parser's words are left out of an error, since they may quote a secret.
func (g planning) read(r *planResource, root node) *object {
	o, err := readObject(root, root.get("apiVersion").text(), root.get("kind").text(), g.locator(r))
	if err != nil {
		g.gap(g.source(r), "the object in "+r.Address+" is not a valid "+root.get("kind").text(), "Check the object as a file of its own, to see the line at fault.")
	}
	return o
}

// manifest reads manifest, the desired object; object is the server's, and mostly unknown in a plan.
func (g planning) manifest(v values) *object {
	root := v.get("manifest")
	if v.isUnknown("manifest", "kind") || identity.IsNodeClass(root.get("apiVersion").text(), root.get("kind").text()) &&
		(v.isUnknown("manifest", "spec") || v.isUnknown("manifest", "metadata", "name")) {
		g.unknownUntilApply(v.resource, "the manifest")
		return nil
	}
	o := g.read(v.resource, root)
	if o == nil {
		return nil
	}
	g.addMarkedSecrets(root, v.sensitive.get("manifest"))
	if o.auth != nil {
		g.markUnknownKeys(o, v, "manifest", "data")
		return o
	}
	if v.isUnknown("manifest", "spec", "userData") && !o.class.AutoMode {
		o.class.Naming = identity.NamingUnknown
	}
	if v.isUnknown("manifest", "spec", "role") {
		arn, ok := g.roleOf(v, "manifest", "spec", "role")
		if o.class.Role = identity.LastSegment(arn); !ok {
			return nil
		}
		if all := references(g.block(v.resource).Expressions["manifest"]); slices.ContainsFunc(all, roleARNReference.MatchString) && !slices.ContainsFunc(all, roleNameReference.MatchString) {
			o.class.Role = arn
		}
	}
	if v.isUnknown("manifest", "spec", "instanceProfile") {
		profile := g.origin(v.resource, "manifest", "aws_iam_instance_profile")
		if profile == nil {
			g.unknownUntilApply(v.resource, "the instance profile")
			return nil
		}
		o.class.Profile = g.nameOf(profile.after())
	}
	return o
}

var (
	roleARNReference  = regexp.MustCompile(`^aws_iam_role\..*\.arn$`)
	roleNameReference = regexp.MustCompile(`\.(id|\w*name)$`)
)

// kubectlManifest reads yaml_body. Its provider marks that as sensitive always, and shows it in a plan all the
// same, less the sensitive_fields.
func (g planning) kubectlManifest(v values) *object {
	if v.isUnknown("yaml_body") {
		if kind := v.resource.before().get("kind").text(); slices.Contains([]string{"", "ConfigMap", identity.KarpenterKind, identity.AutoModeKind}, kind) {
			g.gap(g.source(v.resource), "for "+v.resource.Address+", yaml_body is unknown until apply, and may be a node class or aws-auth",
				"Give the role a name in place of a prefix, and refer to that; or check again once what it refers to exists.")
		}
		return nil
	}
	for root, err := range documents([]byte(v.get("yaml_body").text())) {
		if err != nil {
			g.gap(g.source(v.resource), "the yaml_body of "+v.resource.Address+" is not valid YAML", "Check it as a file of its own, to see the line at fault.")
			return nil
		}
		if namespace := v.get("override_namespace").text(); root.get("kind").text() == "ConfigMap" && namespace != "" && namespace != identity.AWSAuthNamespace {
			return nil
		}
		o := g.read(v.resource, root)
		for _, field := range v.get("sensitive_fields").texts() {
			if o != nil {
				g.addSecrets(root.get(strings.Split(field, ".")...))
			}
		}
		if !root.isNull() {
			return o
		}
	}
	return nil
}
