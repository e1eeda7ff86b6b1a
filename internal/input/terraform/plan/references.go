package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"
)

// Origin returns the one resource of a type that an attribute's value comes from, or nil if that cannot be told.
func (r *Resource) Origin(attribute, resourceType string) *Resource {
	t := &trace{plan: r.plan, wanted: []string{resourceType}, budget: maxFollowed}
	return onlyOne(t.attribute(r, attribute))
}

// SoleOrigin is Origin for an attribute that holds nothing but the value, so that any unknown on the way may be its source.
// Modules take many items as one map, and another item's resource must not be mistaken for this one's.
func (r *Resource) SoleOrigin(attribute string, resourceTypes ...string) *Resource {
	t := &trace{plan: r.plan, wanted: resourceTypes, budget: maxFollowed, strict: true}
	return onlyOne(t.attribute(r, attribute))
}

// ProviderOrigin is Origin for an attribute of the resource's provider.
func (r *Resource) ProviderOrigin(attribute, resourceType string) *Resource {
	t, provider := &trace{plan: r.plan, wanted: []string{resourceType}, budget: maxFollowed}, r.provider()
	return onlyOne(t.expression(scope{module: moduleCalls(provider.Module)}, provider.Expressions[attribute]))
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

const maxFollowed = 500

// trace follows the references of an expression to the resources of some types that its value comes from.
// A plan has no expressions, only what they refer to, and nothing at all of locals.
// In what its methods return, a nil is a way that could not be followed.
type trace struct {
	plan   *Plan
	wanted []string
	budget int
	// strict is set for SoleOrigin.
	strict bool
}

// scope is where an expression stands: in an instance of a module, in a block that may have a key of its own.
type scope struct {
	module  []segment
	key     string
	forEach jsontext.Value
}

// onlyOne picks among several the one that is being made, since an unknown value can come from no other.
func onlyOne(found []*Resource) *Resource {
	var distinct []*Resource
	for _, r := range found {
		if r == nil {
			return nil
		}
		if !slices.Contains(distinct, r) {
			distinct = append(distinct, r)
		}
	}
	if len(distinct) > 1 {
		distinct = slices.DeleteFunc(distinct, func(r *Resource) bool { return !r.After().IsUnknown("arn") })
	}
	if len(distinct) != 1 {
		return nil
	}
	return distinct[0]
}

func (t *trace) attribute(r *Resource, name string) []*Resource {
	block := r.block()
	return t.expression(scope{moduleCalls(r.Module), string(r.Index), block.ForEach}, block.Expressions[name])
}

// expression prefers what it names itself to what comes in through variables: modules commonly choose between
// a role of their own and one that is passed in, and do not make their own in the second case.
func (t *trace) expression(at scope, expression jsontext.Value) []*Resource {
	t.budget--
	if t.budget < 0 {
		return []*Resource{nil}
	}
	all := references(expression)
	var direct, indirect []*Resource
	for _, reference := range all {
		path := append(segments(reference), segment{}, segment{}, segment{})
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
func (t *trace) forEachValue(at scope) []*Resource {
	if all := references(at.forEach); len(all) == 1 {
		r := t.plan.keyed[instanceAddress{blockAddress{moduleAddress(at.module), all[0]}, at.key}]
		if r != nil && slices.Contains(t.wanted, r.Type) {
			return []*Resource{r}
		}
	}
	return t.expression(scope{module: at.module}, at.forEach)
}

func (t *trace) variable(at scope, name string) []*Resource {
	last := len(at.module) - 1
	if last < 0 {
		return nil
	}
	_, call := t.plan.module(at.module)
	return t.expression(scope{at.module[:last], at.module[last].key, call.ForEach}, call.Expressions[name])
}

func (t *trace) output(at scope, call segment, name string) []*Resource {
	calls := append(slices.Clip(at.module), call)
	module, config := t.plan.module(calls)
	if name != "" {
		return t.expression(scope{module: calls}, module.Outputs[name].Expression)
	}
	// module.a[each.key].b is recorded as module.a alone, so any of its outputs may be meant.
	if call.key == "" && len(config.ForEach) > 0 {
		if at.key == "" {
			return []*Resource{nil}
		}
		calls[len(calls)-1].key = at.key
	}
	var found []*Resource
	for _, output := range slices.Sorted(maps.Keys(module.Outputs)) {
		found = append(found, t.expression(scope{module: calls}, module.Outputs[output].Expression)...)
	}
	return found
}

// arnParts are the attributes that ARNs are built around, which name no resource.
var arnParts = []string{"account_id", "partition", "dns_suffix"}

func isOwnKey(reference string) bool {
	return reference == "each.key" || reference == "each.value" || reference == "count.index"
}

// resource follows one reference to a resource. all has every reference of its expression.
func (t *trace) resource(at scope, all []string, resourceType string, name segment, attribute string) []*Resource {
	key := name.key
	if key == "" && slices.ContainsFunc(all, isOwnKey) {
		key = at.key
	}
	instances := t.plan.withKey(blockAddress{moduleAddress(at.module), resourceType + "." + name.name}, key)
	if len(instances) > maxFollowed {
		return []*Resource{nil}
	}
	var found []*Resource
	for _, r := range instances {
		switch {
		case slices.Contains(t.wanted, r.Type):
			found = append(found, r)
		case attribute != "":
			found = append(found, t.through(r, attribute)...)
		}
	}
	return found
}

// through follows an attribute of a resource that is of no wanted type, and may pass the value on.
func (t *trace) through(r *Resource, attribute string) []*Resource {
	behind := t.attribute(r, attribute)
	if len(behind) > 0 || !t.strict {
		return behind
	}
	if !slices.Contains(arnParts, attribute) && r.After().IsUnknown(attribute) {
		return []*Resource{nil}
	}
	return nil
}

// withKey returns the instance of a resource that has a key, or all of them if there is no such key.
func (p *Plan) withKey(block blockAddress, key string) []*Resource {
	if r := p.keyed[instanceAddress{block, key}]; r != nil {
		return []*Resource{r}
	}
	return p.instances[block]
}
