package input

import (
	"bytes"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"
)

// plan is the output of terraform show -json, or OpenTofu's.
//
// terraform-json would build maps of every value in it, three times over. Plans reach hundreds of megabytes
// and a few resources matter, so values stay undecoded until they are asked for.
type plan struct {
	file file

	FormatVersion   string          `json:"format_version"`
	Errored         bool            `json:"errored"`
	PlannedValues   present         `json:"planned_values"`
	ResourceChanges []*planResource `json:"resource_changes"`
	PriorState      struct {
		Values struct {
			RootModule stateModule `json:"root_module"`
		} `json:"values"`
	} `json:"prior_state"`
	Configuration struct {
		Providers  map[string]configBlock `json:"provider_config"`
		RootModule configModule           `json:"root_module"`
	} `json:"configuration"`

	// instances are by module address and resource address, without the instance's key.
	instances map[[2]string][]*planResource
	clusters  []*planResource
	keyed     map[[3]string]*planResource
}

// present notes that a value was there, and skips it.
type present bool

func (p *present) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	*p = true
	return decoder.SkipValue()
}

type stateModule struct {
	Address   string `json:"address"`
	Resources []struct {
		planAddress
		Values jsontext.Value `json:"values"`
	} `json:"resources"`
	Children []stateModule `json:"child_modules"`
}

type planAddress struct {
	Address string              `json:"address"`
	Mode    tfjson.ResourceMode `json:"mode"`
	Type    string              `json:"type"`
	Name    string              `json:"name"`
	Index   jsontext.Value      `json:"index"`
}

// local returns the address as the configuration of its module has it.
func (a *planAddress) local() string {
	if a.Mode == tfjson.DataResourceMode {
		return "data." + a.Type + "." + a.Name
	}
	return a.Type + "." + a.Name
}

type planResource struct {
	planAddress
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
}

// isPlan goes by the first of the top-level keys that only Terraform's JSON has.
func isPlan(data []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenientJSON)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != jsontext.KindBeginObject {
		return false
	}
	for decoder.PeekKind() == jsontext.KindString {
		key, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		switch key.String() {
		case "format_version", "resource_changes", "planned_values":
			return true
		case "apiVersion", "Resources":
			return false
		}
		if decoder.SkipValue() != nil {
			return false
		}
	}
	return false
}

func readPlan(from file, data []byte) (*plan, error) {
	p := &plan{file: from, instances: map[[2]string][]*planResource{}, keyed: map[[3]string]*planResource{}}
	if err := jsonv2.Unmarshal(data, p, lenientJSON); err != nil {
		return nil, placed(from, jsonError(data, 0, err).Error())
	}
	switch major, _, _ := strings.Cut(p.FormatVersion, "."); {
	case major != "0" && major != "1":
		return nil, from.errorf(0, "the plan's format_version is %q, and the guard knows 0.x and 1.x", p.FormatVersion)
	case !bool(p.PlannedValues) && p.ResourceChanges == nil:
		return nil, from.errorf(0, "it is a Terraform state and not a plan; give terraform show -json the plan's file")
	case p.Errored:
		return nil, from.errorf(0, "Terraform failed while it made this plan, so the plan is incomplete")
	}
	p.ResourceChanges = slices.DeleteFunc(p.ResourceChanges, func(r *planResource) bool { return r == nil })
	for _, r := range p.ResourceChanges {
		if r.Deposed == "" && !r.Change.Actions.Delete() && !r.Change.Actions.Forget() {
			p.index(r)
		}
	}
	p.indexData(&p.PriorState.Values.RootModule)
	p.PriorState.Values.RootModule = stateModule{}
	return p, nil
}

func (p *plan) index(r *planResource) {
	if r.Type == "aws_eks_cluster" {
		p.clusters = append(p.clusters, r)
	}
	key := [2]string{r.Module, r.local()}
	p.instances[key], p.keyed[[3]string{key[0], key[1], string(r.Index)}] = append(p.instances[key], r), r
}

// indexData adds the data sources that were read while planning, which are not among the changes.
func (p *plan) indexData(module *stateModule) {
	for i := range module.Resources {
		if from := &module.Resources[i]; from.Mode == tfjson.DataResourceMode {
			r := &planResource{planAddress: from.planAddress, Module: module.Address}
			r.Change.After = from.Values
			p.index(r)
		}
	}
	for i := range module.Children {
		p.indexData(&module.Children[i])
	}
}

// values is one side of a resource's change.
type values struct {
	node
	unknown, sensitive node
	resource           *planResource
}

func (r *planResource) before() values {
	return values{node: jsonNode(r.Change.Before), sensitive: jsonNode(r.Change.BeforeSensitive), resource: r}
}

func (r *planResource) after() values {
	return values{jsonNode(r.Change.After), jsonNode(r.Change.AfterUnknown), jsonNode(r.Change.AfterSensitive), r}
}

// marked reports whether a tree of flags marks a path, or anything above it.
func marked(flags node, path []string) bool {
	for _, key := range path {
		if flags.isTrue() {
			return true
		}
		flags = flags.get(key)
	}
	return flags.isTrue()
}

func (v values) isUnknown(path ...string) bool { return marked(v.unknown, path) }
