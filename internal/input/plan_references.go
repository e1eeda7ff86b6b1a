package input

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"
)

type configModule struct {
	Resources []configBlock          `json:"resources"`
	Calls     map[string]*configCall `json:"module_calls"`
	Outputs   map[string]struct {
		Expression jsontext.Value `json:"expression"`
	} `json:"outputs"`

	// byAddress indexes Resources, on first use.
	byAddress map[string]*configBlock
}

// configBlock is a resource, a provider or a module call.
type configBlock struct {
	Address     string                    `json:"address"`
	Provider    string                    `json:"provider_config_key"`
	Module      string                    `json:"module_address"`
	Expressions map[string]jsontext.Value `json:"expressions"`
	ForEach     jsontext.Value            `json:"for_each_expression"`
	DependsOn   []string                  `json:"depends_on"`
}

type configCall struct {
	Expressions map[string]jsontext.Value `json:"expressions"`
	ForEach     jsontext.Value            `json:"for_each_expression"`
	Module      configModule              `json:"module"`
}

// step is one part of an address, such as module or node["a"].
type step struct{ name, key string }

var addressStep = regexp.MustCompile(`([\w-]+)(?:\[("(?:[^"\\]|\\.)*"|\d+)\])?`)

func steps(address string) []step {
	var all []step
	for _, found := range addressStep.FindAllStringSubmatch(address, -1) {
		all = append(all, step{found[1], found[2]})
	}
	return all
}

func (s step) String() string {
	if s.key == "" {
		return s.name
	}
	return s.name + "[" + s.key + "]"
}

// scope is where an expression stands: in an instance of a module, in a block that may have a key of its own.
type scope struct {
	// module has a step for each call on the way from the root.
	module  []step
	key     string
	forEach jsontext.Value
}

func moduleSteps(address string) []step {
	var calls []step
	for pair := range slices.Chunk(steps(address), 2) {
		calls = append(calls, pair[len(pair)-1])
	}
	return calls
}

func moduleAddress(calls []step) string {
	parts := make([]string, len(calls))
	for i, call := range calls {
		parts[i] = "module." + call.String()
	}
	return strings.Join(parts, ".")
}

// module returns the module that the calls lead to, and the last of them.
func (p *plan) module(calls []step) (*configModule, *configCall) {
	module, last := &p.Configuration.RootModule, &configCall{}
	for _, call := range calls {
		if last = module.Calls[call.name]; last == nil {
			return &configModule{}, &configCall{}
		}
		module = &last.Module
	}
	return module, last
}

func (p *plan) block(r *planResource) *configBlock {
	module, _ := p.module(moduleSteps(r.Module))
	if module.byAddress == nil {
		module.byAddress = map[string]*configBlock{}
		for i := range module.Resources {
			module.byAddress[module.Resources[i].Address] = &module.Resources[i]
		}
	}
	return cmp.Or(module.byAddress[r.local()], &configBlock{})
}

// references returns what an expression refers to, less the shorter forms that Terraform lists after each.
func references(expression jsontext.Value) []string {
	var parsed tfjson.Expression
	if json.Unmarshal(expression, &parsed) != nil || parsed.ExpressionData == nil {
		return nil
	}
	all := parsed.References
	for _, block := range parsed.NestedBlocks {
		for _, name := range slices.Sorted(maps.Keys(block)) {
			if nested := block[name]; nested != nil && nested.ExpressionData != nil {
				all = append(all, nested.References...)
			}
		}
	}
	var longest []string
	for i, reference := range all {
		if i == 0 || !strings.HasPrefix(all[i-1], reference+".") && !strings.HasPrefix(all[i-1], reference+"[") {
			longest = append(longest, reference)
		}
	}
	return longest
}

// trace follows the references of an expression to the resources of some types that its value comes from.
// A plan has no expressions, only what they refer to, and nothing at all of locals.
type trace struct {
	*plan
	wanted []string
	budget int
	// strict is set where the expression holds nothing but the value, so that any unknown in it may be the source.
	strict bool
}

// origin returns the one resource of a type that an attribute comes from, or nil if that cannot be told.
func (p *plan) origin(r *planResource, attribute, wanted string) *planResource {
	return onlyOne((&trace{plan: p, wanted: []string{wanted}, budget: maxFollowed}).attribute(r, attribute))
}

// principalOrigin returns the one role or user that a resource's principal_arn comes from, or nil. Modules take
// their entries as one map, so another item's role must not be mistaken for it.
func (p *plan) principalOrigin(r *planResource) *planResource {
	return onlyOne((&trace{p, []string{"aws_iam_role", "aws_iam_user"}, maxFollowed, true}).attribute(r, "principal_arn"))
}

// arnParts are the attributes that ARNs are built around, which name no principal.
var arnParts = []string{"account_id", "partition", "dns_suffix"}

const maxFollowed = 500

// onlyOne picks among several the one that is being made, since an unknown value can come from no other.
// A nil among them is a way that could not be followed.
func onlyOne(found []*planResource) *planResource {
	var distinct []*planResource
	for _, r := range found {
		if r == nil {
			return nil
		} else if !slices.Contains(distinct, r) {
			distinct = append(distinct, r)
		}
	}
	if len(distinct) > 1 {
		distinct = slices.DeleteFunc(distinct, func(r *planResource) bool { return !r.after().isUnknown("arn") })
	}
	if len(distinct) != 1 {
		return nil
	}
	return distinct[0]
}

func (t *trace) attribute(r *planResource, name string) []*planResource {
	block := t.block(r)
	return t.expression(scope{moduleSteps(r.Module), string(r.Index), block.ForEach}, block.Expressions[name])
}

// expression prefers what it names itself to what comes in through variables: modules commonly choose between
// a role of their own and one that is passed in, and do not make their own in the second case.
func (t *trace) expression(at scope, expression jsontext.Value) []*planResource {
	if t.budget--; t.budget < 0 {
		return []*planResource{nil}
	}
	all := references(expression)
	var direct, indirect []*planResource
	for _, reference := range all {
		path := append(steps(reference), step{}, step{}, step{})
		switch path[0].name {
		case "local":
			direct = append(direct, nil)
		case "var":
			indirect = append(indirect, t.variable(at, path[1].name)...)
		case "each":
			if path[1].name == "value" {
				indirect = append(indirect, t.forEachValue(at)...)
			}
		case "module":
			direct = append(direct, t.output(at, path[1], path[2].name)...)
		case "data":
			direct = append(direct, t.resource(at, all, "data."+path[1].name, path[2], path[3].name)...)
		default:
			direct = append(direct, t.resource(at, all, path[0].name, path[1], path[2].name)...)
		}
	}
	if len(direct) > 0 {
		return direct
	}
	return indirect
}

// forEachValue follows each.value to the collection, whose keys are its instances' if it is one whole resource.
func (t *trace) forEachValue(at scope) []*planResource {
	if all := references(at.forEach); len(all) == 1 {
		if r := t.keyed[[3]string{moduleAddress(at.module), all[0], at.key}]; r != nil && slices.Contains(t.wanted, r.Type) {
			return []*planResource{r}
		}
	}
	return t.expression(scope{module: at.module}, at.forEach)
}

func (t *trace) variable(at scope, name string) []*planResource {
	last := len(at.module) - 1
	if last < 0 {
		return nil
	}
	_, call := t.module(at.module)
	return t.expression(scope{at.module[:last], at.module[last].key, call.ForEach}, call.Expressions[name])
}

func (t *trace) output(at scope, call step, name string) []*planResource {
	calls := append(slices.Clip(at.module), call)
	module, config := t.module(calls)
	if name != "" {
		return t.expression(scope{module: calls}, module.Outputs[name].Expression)
	}
	// module.a[each.key].b is recorded as module.a alone, so any of its outputs may be meant.
	if call.key == "" && len(config.ForEach) > 0 {
		if calls[len(calls)-1].key = at.key; at.key == "" {
			return []*planResource{nil}
		}
	}
	var found []*planResource
	for _, output := range slices.Sorted(maps.Keys(module.Outputs)) {
		found = append(found, t.expression(scope{module: calls}, module.Outputs[output].Expression)...)
	}
	return found
}

func (t *trace) resource(at scope, all []string, kind string, name step, attribute string) []*planResource {
	key := name.key
	if key == "" && (slices.Contains(all, "each.key") || slices.Contains(all, "count.index") || slices.Contains(all, "each.value")) {
		key = at.key
	}
	instances := t.withKey([2]string{moduleAddress(at.module), kind + "." + name.name}, key)
	if len(instances) > maxFollowed {
		return []*planResource{nil}
	}
	var found []*planResource
	for _, r := range instances {
		if slices.Contains(t.wanted, r.Type) {
			found = append(found, r)
		} else if attribute != "" {
			behind := t.attribute(r, attribute)
			if len(behind) == 0 && t.strict && !slices.Contains(arnParts, attribute) && r.after().isUnknown(attribute) {
				behind = []*planResource{nil}
			}
			found = append(found, behind...)
		}
	}
	return found
}

// withKey returns the instance of a resource that has a key, or all of them if there is no such key.
func (p *plan) withKey(address [2]string, key string) []*planResource {
	if r := p.keyed[[3]string{address[0], address[1], key}]; r != nil {
		return []*planResource{r}
	}
	return p.instances[address]
}
