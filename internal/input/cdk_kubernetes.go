package input

import (
	"fmt"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

func (r stackResource) at(int, string) identity.Source { return r.source() }

// addManifest adds the objects of CDK's KubernetesResource: a JSON list, with names and ARNs spliced in.
func (r stackResource) addManifest(a *assembly) {
	manifest := jsonNode([]byte(r.text("Manifest")))
	if !manifest.is(yaml.SequenceNode) {
		r.unresolved(a, "its manifest")
	}
	for _, root := range manifest.items() {
		o, err := readObject(root, root.get("apiVersion").text(), root.get("kind").text(), r.at)
		r.addObject(a, o, identity.Apply, err)
	}
}

// addPatch adds CDK's KubernetesPatch. Only a merge into aws-auth says by itself what the object becomes.
func (r stackResource) addPatch(a *assembly) {
	kind, name, _ := strings.Cut(strings.ToLower(r.text("ResourceName")), "/")
	isAuth := slices.Contains([]string{"configmap", "configmaps", "cm"}, kind) && name == identity.AWSAuthName &&
		r.text("ResourceNamespace") == identity.AWSAuthNamespace
	switch patch := jsonNode([]byte(r.text("ApplyPatchJson"))); {
	case isAuth && patch.is(yaml.MappingNode):
		o, err := readAWSAuth(patch, r.at)
		r.addObject(a, o, identity.SetKeys, err)
	case isAuth || strings.HasPrefix(strings.TrimPrefix(kind, "ec2"), "nodeclass"):
		a.gap(r.source(), fmt.Sprintf("%s patches %s/%s in a way that the guard does not follow", r.id, kind, name),
			"Check the object as the patch leaves it: kubectl patch --dry-run=client -o yaml.")
	default:
		a.Skipped++
	}
}

func (r stackResource) addObject(a *assembly, o *object, op identity.EditOp, err error) {
	switch {
	case err != nil:
		a.problems = append(a.problems, fmt.Errorf("%s: in its manifest, %w", r.source(), err))
	case o == nil:
		a.Skipped++
	case o.class != nil && isUnresolved(o.class.Role+o.class.Profile):
		r.unresolved(a, "the role of "+o.class.Kind()+" "+o.class.Name)
	default:
		for _, key := range []string{identity.MapRoles, identity.MapUsers} {
			if s := o.auth.Section(key); isUnresolved(s.Text) {
				o.auth.Sections[key] = identity.OpaqueSection(key, s.Placement, r.unresolved(a, "an ARN in "+key))
			}
		}
		a.addObject(o, op)
	}
}
