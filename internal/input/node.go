package input

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// node is a place in a YAML or JSON document, which may not exist. Aliases and merge keys are followed.
type node struct{ raw *yaml.Node }

func wrap(raw *yaml.Node) node {
	for raw != nil && raw.Kind == yaml.AliasNode {
		raw = raw.Alias
	}
	return node{raw}
}

func (n node) exists() bool           { return n.raw != nil }
func (n node) is(kind yaml.Kind) bool { return n.raw != nil && n.raw.Kind == kind }
func (n node) isNull() bool           { return n.raw == nil || n.raw.Tag == "!!null" }
func (n node) isTrue() bool           { return strings.EqualFold(n.text(), "true") }

func (n node) line() int {
	if n.raw == nil {
		return 0
	}
	return n.raw.Line
}

// text returns a scalar's text, and "" for anything else.
func (n node) text() string {
	if n.isNull() || !n.is(yaml.ScalarNode) {
		return ""
	}
	return n.raw.Value
}

func (n node) items() []node {
	if !n.is(yaml.SequenceNode) {
		return nil
	}
	items := make([]node, len(n.raw.Content))
	for i, item := range n.raw.Content {
		items[i] = wrap(item)
	}
	return items
}

func (n node) texts() []string {
	var texts []string
	for _, item := range n.items() {
		texts = append(texts, item.text())
	}
	return texts
}

// fields yields a map's keys and values: its own first, and then those that it merges in.
func (n node) fields() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		if !n.is(yaml.MappingNode) {
			return
		}
		var merged []node
		for pair := range slices.Chunk(n.raw.Content, 2) {
			if value := wrap(pair[1]); pair[0].Tag == "!!merge" {
				merged = append(append(merged, value), value.items()...)
			} else if !yield(pair[0].Value, value) {
				return
			}
		}
		for _, other := range merged {
			for key, value := range other.fields() {
				if !yield(key, value) {
					return
				}
			}
		}
	}
}

// byKey returns a map's values by their keys.
func (n node) byKey() map[string]node {
	all := map[string]node{}
	for key, value := range n.fields() {
		if _, set := all[key]; !set {
			all[key] = value
		}
	}
	return all
}

// get follows a path of keys and list indexes.
func (n node) get(path ...string) node {
	if len(path) == 0 {
		return n
	}
	if n.is(yaml.SequenceNode) {
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(n.raw.Content) {
			return wrap(n.raw.Content[i]).get(path[1:]...)
		}
	}
	for key, value := range n.fields() {
		if key == path[0] {
			return value.get(path[1:]...)
		}
	}
	return node{}
}

// anyText reports whether the text of any scalar at or under the node passes a test.
func (n node) anyText(test func(string) bool) bool {
	return n.raw != nil && (test(n.text()) || slices.ContainsFunc(n.raw.Content, func(child *yaml.Node) bool { return wrap(child).anyText(test) }))
}
