package plan

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
)

// Identifier is what a resource is called.
type Identifier struct {
	Address string              `json:"address"`
	Mode    tfjson.ResourceMode `json:"mode"`
	Type    string              `json:"type"`
	Name    string              `json:"name"`
	Index   jsontext.Value      `json:"index"`
}

// IsData reports whether it is a data source.
func (id *Identifier) IsData() bool { return id.Mode == tfjson.DataResourceMode }

// local returns the address as the configuration of its module has it.
func (id *Identifier) local() string {
	if id.IsData() {
		return "data." + id.Type + "." + id.Name
	}
	return id.Type + "." + id.Name
}

// Resource is one instance of a resource or a data source.
type Resource struct {
	Identifier
	Module  string `json:"module_address"`
	Deposed string `json:"deposed"`
	Change  struct {
		Actions         tfjson.Actions `json:"actions"`
		Before          jsontext.Value `json:"before"`
		After           jsontext.Value `json:"after"`
		AfterUnknown    jsontext.Value `json:"after_unknown"`
		BeforeSensitive jsontext.Value `json:"before_sensitive"`
		AfterSensitive  jsontext.Value `json:"after_sensitive"`
	} `json:"change"`

	plan *Plan
	// unknown has the attributes that isUnknown has been asked about.
	unknown map[string]bool
}

// Actions returns what the plan does to the resource.
func (r *Resource) Actions() tfjson.Actions { return r.Change.Actions }

// Destroys reports whether the old object goes, for good or to be replaced.
func (r *Resource) Destroys() bool { return slices.Contains(r.Actions(), tfjson.ActionDelete) }

// Creates reports whether a new object is made, as the first or as a replacement.
func (r *Resource) Creates() bool { return slices.Contains(r.Actions(), tfjson.ActionCreate) }

// Values is one side of a resource's change.
type Values struct {
	document.Node
	Resource *Resource
	// unknown and sensitive are trees of flags, of the same shape as the values.
	unknown, sensitive document.Node
}

// Before returns the resource's values as they stand.
func (r *Resource) Before() Values {
	return Values{Node: document.JSON(r.Change.Before), Resource: r, sensitive: document.JSON(r.Change.BeforeSensitive)}
}

// After returns its values as the plan leaves them.
func (r *Resource) After() Values {
	return Values{document.JSON(r.Change.After), r, document.JSON(r.Change.AfterUnknown), document.JSON(r.Change.AfterSensitive)}
}

// isUnknown is After().IsUnknown for a resource that many references may lead to.
func (r *Resource) isUnknown(attribute string) bool {
	if r.unknown == nil {
		r.unknown = map[string]bool{}
	}
	if _, asked := r.unknown[attribute]; !asked {
		r.unknown[attribute] = marked(document.JSON(r.Change.AfterUnknown), []string{attribute})
	}
	return r.unknown[attribute]
}

// IsUnknown reports whether a value, or anything above it, is unknown until apply.
func (v Values) IsUnknown(path ...string) bool { return marked(v.unknown, path) }

// IsSensitive reports whether a value, or anything above it, is marked as sensitive.
func (v Values) IsSensitive(path ...string) bool { return marked(v.sensitive, path) }

func marked(flags document.Node, path []string) bool {
	for _, key := range path {
		if flags.IsTrue() {
			return true
		}
		flags = flags.Get(key)
	}
	return flags.IsTrue()
}

// SensitiveIn returns the parts of an attribute that are marked as sensitive, but for those under one key.
func (v Values) SensitiveIn(attribute, exceptKey string) []document.Node {
	var parts []document.Node
	var walk func(value, flags document.Node)
	walk = func(value, flags document.Node) {
		if flags.IsTrue() {
			parts = append(parts, value)
		}
		for i, flag := range flags.Items() {
			walk(value.Get(strconv.Itoa(i)), flag)
		}
		for key, flag := range flags.Fields() {
			if key != exceptKey {
				walk(value.Get(key), flag)
			}
		}
	}
	walk(v.Get(attribute), v.sensitive.Get(attribute))
	return parts
}
