package identity

import (
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	yaml "go.yaml.in/yaml/v3"
)

// maxExpansion is eight times what a ConfigMap can hold.
const maxExpansion = 8 << 20

// nodeCost is roughly the memory that a decoder spends on a value, apart from its text.
const nodeCost = 16

// checkExpansion refuses a text that its aliases would blow up inside the authenticator's parser.
func (s *Section) checkExpansion() *Failure {
	if !mayHaveAliases(s.Text) {
		return nil
	}
	if root := firstDocument(s.Text); root != nil && !ExpandsPast(root, maxExpansion) {
		return nil
	} else if root == nil && yamlv2.Unmarshal([]byte(s.Text), new(undecoded)) != nil {
		return nil // The authenticator's parser stops at the same syntax error, before it expands anything.
	} else if root == nil && yaml.Unmarshal([]byte(s.Text), new(yaml.Node)) == nil {
		return nil // Comments only.
	}
	return &Failure{
		Origin: FromGuard,
		Reason: "the YAML aliases in " + s.Key + " expand to more than 8 MiB",
		Fix:    "Write the items out, without anchors (&) and aliases (*).",
	}
}

func mayHaveAliases(text string) bool {
	return strings.Contains(text, "*") && strings.Contains(text, "&")
}

// undecoded lets a parser check a text's syntax without building its value.
type undecoded struct{}

func (*undecoded) UnmarshalYAML(func(any) error) error { return nil }

// ExpandsPast reports whether a YAML tree with its aliases written out takes more than limit bytes.
// It takes time in proportion to the tree, not to its expansion.
func ExpandsPast(root *yaml.Node, limit int) bool {
	anchored := map[*yaml.Node]int{}
	var size func(*yaml.Node) int
	size = func(n *yaml.Node) int {
		if n.Kind == yaml.AliasNode {
			if known, done := anchored[n.Alias]; done {
				return known
			}
			return limit + 1 // An alias inside its own anchor never ends.
		}
		total := nodeCost + len(n.Value)
		for _, child := range n.Content {
			total += size(child)
			if total > limit {
				return total
			}
		}
		if n.Anchor != "" {
			anchored[n] = total
		}
		return total
	}
	return size(root) > limit
}
