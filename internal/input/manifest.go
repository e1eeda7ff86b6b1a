package input

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// object is aws-auth or a node class, from a manifest or from inside a plan or a template.
type object struct {
	source   identity.Source
	deletion bool
	// One of these is set.
	auth  *identity.AWSAuth
	class *identity.NodeClass
	// nulled are the keys of aws-auth that are set to null, which removes them.
	nulled []string
}

// edit returns what an object that is aws-auth does to the stored one. op is how it is written, unless it is deleted.
func (o *object) edit(op identity.EditOp) identity.AWSAuthEdit {
	if o.deletion {
		return identity.AWSAuthEdit{Op: identity.Delete, Source: o.source}
	}
	return identity.AWSAuthEdit{Op: op, Object: o.auth, Remove: o.nulled, Source: o.source}
}

type objectMeta struct {
	Name, Namespace string
	Annotations     struct {
		AllowUntil string `yaml:"eks-auth-guard/allow-until"`
	}
}

// locator gives the source of a line of an object, which it is told the name of.
type locator func(line int, name string) identity.Source

// readObject returns nil for an object that is neither aws-auth nor a node class.
func readObject(root node, apiVersion, kind string, at locator) (*object, error) {
	name, namespace := root.get("metadata", "name").text(), cmp.Or(root.get("metadata", "namespace").text(), identity.AWSAuthNamespace)
	isAuth := kind == "ConfigMap" && name == identity.AWSAuthName && namespace == identity.AWSAuthNamespace
	switch {
	case strings.EqualFold(kind+"/"+strings.Trim(name, ". "), "ConfigMap/"+identity.AWSAuthName) && kind+"/"+name != "ConfigMap/"+identity.AWSAuthName:
		return nil, atLine(root, "%s %q must be spelled ConfigMap %q, or Kubernetes refuses it", kind, name, identity.AWSAuthName)
	case apiVersion == "" && (isAuth || kind == identity.KarpenterKind):
		return nil, atLine(root, "the %s has no apiVersion", kind)
	case (isAuth || identity.IsNodeClass(apiVersion, kind)) && root.anyText(helmAction.MatchString),
		kind == "ConfigMap" && name == identity.AWSAuthName && helmAction.MatchString(namespace):
		return nil, atLine(root, "the %s holds a Helm template that has not been rendered", kind)
	case isAuth:
		return readAWSAuth(root, at)
	case identity.IsNodeClass(apiVersion, kind):
		return readClass(root, apiVersion, kind, at)
	}
	return nil, nil
}

func readClass(root node, apiVersion, kind string, at locator) (*object, error) {
	var from struct {
		Metadata objectMeta
		Spec     identity.ClassSpec
	}
	if err := decode(root, &from); err != nil {
		return nil, err
	}
	name := cmp.Or(from.Metadata.Name, root.get("metadata", "generateName").text())
	if name == "" {
		return nil, atLine(root, "the %s has no metadata.name", kind)
	}
	class := identity.NewNodeClass(apiVersion, name, &from.Spec)
	class.AllowUntil = from.Metadata.Annotations.AllowUntil
	class.Source = at(cmp.Or(root.get("spec", "role").line(), root.get("spec", "instanceProfile").line(), root.line()), kind+"/"+name)
	return &object{source: class.Source, class: &class}, nil
}

func readAWSAuth(root node, at locator) (*object, error) {
	var from struct {
		Metadata  objectMeta
		Immutable bool
		Data      map[string]yaml.Node
	}
	if err := decode(root, &from); err != nil {
		return nil, err
	}
	const name = "ConfigMap/" + identity.AWSAuthName
	o := &object{source: at(root.line(), name), auth: &identity.AWSAuth{
		Sections: map[string]*identity.Section{}, Immutable: from.Immutable, AllowUntil: from.Metadata.Annotations.AllowUntil,
	}}
	for _, key := range slices.Sorted(maps.Keys(from.Data)) {
		value := root.get("data", key)
		switch {
		case value.isNull():
			o.nulled = append(o.nulled, key)
		case !value.is(yaml.ScalarNode) || value.raw.Tag != "!!str":
			return nil, atLine(value, "data.%s must be a string, or Kubernetes refuses the ConfigMap: write a | after its colon", key)
		default:
			source := at(value.line(), name)
			place := identity.Placement{Source: source, Block: source.Line == value.line() && value.raw.Style&yaml.LiteralStyle != 0}
			if key == identity.MapRoles {
				o.source = source
			}
			o.auth.Sections[key] = identity.ParseSection(key, value.text(), place)
		}
	}
	return o, nil
}

var wrongType = regexp.MustCompile(`line (\d+): cannot unmarshal !!(\w+)`)

// decode fills a struct, and words a value of the wrong type without quoting it.
func decode[T any](root node, into *T) error {
	err := root.raw.Decode(into)
	if err == nil {
		return nil
	}
	if found := wrongType.FindStringSubmatch(err.Error()); found != nil {
		what := cmp.Or(map[string]string{"seq": "a list", "map": "a map"}[found[2]], "a single value")
		return fmt.Errorf("line %s: this field cannot be %s", found[1], what)
	}
	return err
}
