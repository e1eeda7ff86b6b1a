package identity

import (
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

func firstDocument(text string) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	return document.Content[0]
}

// lineOf returns the line on which an item starts, or 0.
func (s *Section) lineOf(index int) int {
	if lines := s.itemLines(); index >= 0 && index < len(lines) {
		return lines[index]
	}
	return 0
}

func (s *Section) findItemLines() []int {
	if s.starts == nil {
		return linesOfItems(firstDocument(s.Text))
	}
	lines := make([]int, len(s.Mappings))
	line, from := 1, 0
	for i := range lines {
		line, from = line+strings.Count(s.Text[from:s.starts[i]], "\n"), s.starts[i]
		lines[i] = line
	}
	return lines
}

func linesOfItems(root *yaml.Node) []int {
	if root == nil || root.Kind != yaml.SequenceNode {
		return nil
	}
	lines := make([]int, len(root.Content))
	for i, item := range root.Content {
		lines[i] = item.Line
	}
	return lines
}
