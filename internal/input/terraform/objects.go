package terraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
	"github.com/eks-auth-guard/eks-auth-guard/internal/objects"
)

func readConfigMap(b *build.Builder, v values) objects.Content {
	metadata := v.Get("metadata", "0")
	row := objects.Find("", "ConfigMap", metadata.Get("namespace").Text(), metadata.Get("name").Text())
	if row == nil {
		return nil
	}
	object := &objects.Object{
		Data: map[string]string{}, Immutable: v.Get("immutable").IsTrue(),
		Locate: func(...string) (identity.Placement, bool) { return identity.Placement{Source: v.source()}, true },
	}
	object.Metadata.Annotations.AllowUntil = v.text("metadata", "0", "annotations", identity.AllowUntil)
	for key, text := range v.Get("data").Fields() {
		if !text.IsNull() {
			object.Data[key] = v.text("data", key)
		}
	}
	content, err := row.Decode(object, nil)
	if err != nil {
		b.Refuse(fmt.Errorf("%s: %w", v.source(), err))
		return nil
	}
	if auth, isAWSAuth := content.(*objects.AWSAuth); isAWSAuth {
		markUnknownKeys(b, auth, v, "data")
	}
	return content
}

// markUnknownKeys handles a text that holds an ARN unknown until apply, which makes the whole text unknown.
func markUnknownKeys(b *build.Builder, auth *objects.AWSAuth, v values, dataPath ...string) {
	unknown := slices.DeleteFunc([]string{identity.MapRoles, identity.MapUsers}, func(key string) bool {
		return !v.IsUnknown(append(slices.Clip(dataPath), key)...)
	})
	if len(unknown) == 0 {
		return
	}
	why := b.AddUnresolved(build.Unresolved{
		Source: v.source(), Reason: fmt.Sprintf("for %s, %s is unknown until apply", v.Resource.Address, unknown[0]),
		Fix: "Create the roles first (terraform apply -target), or write their ARNs from their names, and check again.",
	})
	for _, key := range unknown {
		auth.Sections[key] = identity.OpaqueSection(key, identity.Placement{Source: v.source()}, why)
	}
}

// readEmbedded reads an object inside a resource. The parser's words are left out of an error, since they may quote a secret.
func readEmbedded(b *build.Builder, v values, root document.Node) objects.Content {
	object := build.ManifestOf(root, build.At(v.source()))
	content, err := object.Read()
	if err != nil {
		b.AddUnresolved(build.Unresolved{
			Source: v.source(), Reason: "the object in " + v.Resource.Address + " is not a valid " + object.Kind,
			Fix: "Check the object as a file of its own, to see the line at fault.",
		})
		return nil
	}
	return content
}

// readManifest reads manifest, the desired object; object is the server's, and mostly unknown in a plan.
func readManifest(b *build.Builder, v values) objects.Content {
	root := v.Get("manifest")
	isClass := slices.Contains(objects.NodeClassKinds, build.ManifestOf(root, nil).Row())
	mostlyUnknown := v.IsUnknown("manifest", "spec") || v.IsUnknown("manifest", "metadata", "name")
	if v.IsUnknown("manifest", "kind") || isClass && mostlyUnknown {
		v.reportUnknown("the manifest")
		return nil
	}
	content := readEmbedded(b, v, root)
	if content == nil {
		return nil
	}
	for _, part := range v.SensitiveIn("manifest", "userData") {
		b.SensitiveTree(part)
	}
	switch object := content.(type) {
	case *objects.AWSAuth:
		markUnknownKeys(b, object, v, "manifest", "data")
	case *objects.NodeClass:
		if !completeClass(object, v) {
			return nil
		}
	}
	return content
}

// completeClass fills in what is unknown until apply, and reports whether that could be done.
func completeClass(class *objects.NodeClass, v values) bool {
	if v.IsUnknown("manifest", "spec", "userData") && !class.AutoMode {
		class.Naming = identity.NamingUnknown
	}
	complete := true
	if v.IsUnknown("manifest", "spec", "role") {
		class.Role, complete = v.unknownRoleAsWritten("manifest", "spec", "role")
	}
	if complete && v.IsUnknown("manifest", "spec", "instanceProfile") {
		class.Profile, complete = v.unknownProfile("manifest")
	}
	return complete
}

// readKubectlManifest reads yaml_body. Its provider marks that as sensitive always, and shows it in a plan all the
// same, less the sensitive_fields.
func readKubectlManifest(b *build.Builder, v values) objects.Content {
	if v.IsUnknown("yaml_body") {
		if kind := v.Resource.Before().Get("kind").Text(); kind == "" || slices.Contains(objects.KindNames(), kind) {
			b.AddUnresolved(build.Unresolved{
				Source: v.source(), Reason: "for " + v.Resource.Address + ", yaml_body is unknown until apply, and may be a node class or aws-auth",
				Fix: "Give the role a name in place of a prefix, and refer to that; or check again once what it refers to exists.",
			})
		}
		return nil
	}
	root, err := firstDocument(v.Get("yaml_body").Text())
	if err != nil {
		b.AddUnresolved(build.Unresolved{
			Source: v.source(), Reason: "the yaml_body of " + v.Resource.Address + " is not valid YAML",
			Fix: "Check it as a file of its own, to see the line at fault.",
		})
		return nil
	}
	namespace := cmp.Or(v.Get("override_namespace").Text(), identity.AWSAuthNamespace)
	if root.Get("kind").Text() == "ConfigMap" && namespace != identity.AWSAuthNamespace {
		return nil
	}
	content := readEmbedded(b, v, root)
	if content != nil {
		for _, field := range v.Get("sensitive_fields").Texts() {
			b.SensitiveTree(root.Get(strings.Split(field, ".")...))
		}
	}
	return content
}

// firstDocument returns the first that is not empty, which is all that the provider applies.
func firstDocument(text string) (document.Node, error) {
	for root, err := range document.All([]byte(text)) {
		if err != nil || !root.IsNull() {
			return root, err
		}
	}
	return document.Node{}, nil
}
