package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
)

// expression is what a plan's configuration records of one. It is parsed on first use. A nil one refers to nothing.
type expression struct {
	text jsontext.Value
	once *parsedExpression
}

type parsedExpression struct {
	references []string
	// paths are the references in their parts, padded to the four of a data source's attribute.
	paths [][]segment
	// usesOwnKey is set if it names its instance's key, and dependsOnKey if it may mean something else in each instance.
	usesOwnKey, dependsOnKey bool
}

func (e *expression) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	text, err := decoder.ReadValue()
	e.text = text.Clone()
	return err
}

func (e *expression) tree() document.Node {
	if e == nil {
		return document.Node{}
	}
	return document.JSON(e.text)
}

func (e *expression) parsed() *parsedExpression {
	if e == nil {
		return &parsedExpression{}
	}
	if e.once == nil {
		e.once = parseExpression(e.text)
	}
	return e.once
}

func parseExpression(text jsontext.Value) *parsedExpression {
	e := &parsedExpression{references: references(text)}
	for _, reference := range e.references {
		path := append(segments(reference), make([]segment, 4)...)
		wholeModule := path[0].name == "module" && path[2].name == ""
		e.paths = append(e.paths, path)
		e.usesOwnKey = e.usesOwnKey || reference == "each.key" || reference == "each.value" || reference == "count.index"
		e.dependsOnKey = e.dependsOnKey || e.usesOwnKey || wholeModule || path[0].name == "each"
	}
	return e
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
