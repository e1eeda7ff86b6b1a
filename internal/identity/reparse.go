package identity

import (
	"slices"
	"strings"
	"sync"
)

// An edit of aws-auth usually leaves most items as they were, and parsing is most of a request's cost. In a plain list,
// each item begins with "- " at the margin, and YAML lets nothing in one item bear on another, provided that each ends
// outside all quotes and brackets. So the authenticator's parser need only be given the items that differ.

// Reparse returns what ParseSection would for another text of the same key.
func (s *Section) Reparse(text string) *Section {
	starts := itemStarts(text)
	if s.starts == nil || starts == nil {
		return ParseSection(s.Key, text, s.Placement)
	}
	oldCount, count := len(s.starts)-1, len(starts)-1
	same := func(old, next int) bool {
		return s.Text[s.starts[old]:s.starts[old+1]] == text[starts[next]:starts[next+1]]
	}
	head, tail, most := 0, 0, min(oldCount, count)
	for head < most && same(head, head) {
		head++
	}
	for head+tail < most && same(oldCount-1-tail, count-1-tail) {
		tail++
	}
	if head+tail == 0 {
		return ParseSection(s.Key, text, s.Placement)
	}
	var between []*Mapping
	if head+tail < count {
		// An item that leaves a quote or a bracket open makes this fail, or run into the next and so be no plain list.
		changed := ParseSection(s.Key, text[starts[head]:starts[count-tail]], Placement{})
		if changed.starts == nil {
			return ParseSection(s.Key, text, s.Placement)
		}
		between = changed.Mappings
	}
	next := &Section{Key: s.Key, Text: text, Placement: s.Placement, starts: starts}
	next.itemLines = sync.OnceValue(next.findItemLines)
	next.adopt(slices.Concat(s.Mappings[:head], between, s.Mappings[oldCount-tail:]))
	return next
}

// adopt gives the section copies of some mappings as its own.
func (s *Section) adopt(mappings []*Mapping) {
	copies := make([]Mapping, len(mappings))
	for i, m := range mappings {
		copies[i] = *m
		copies[i].section, copies[i].index = s, i
		mappings[i] = &copies[i]
	}
	s.Mappings = mappings
	s.index()
}

// itemStarts returns the offset of each line that begins with "- " and a value, and then the text's length. It returns nil unless all
// other lines are indented under one of those, empty or comments, in printable ASCII that has no anchor.
func itemStarts(text string) []int {
	var starts []int
	offset := 0
	for line := range strings.Lines(text) {
		switch {
		case strings.ContainsFunc(strings.TrimSuffix(line, "\n"), func(r rune) bool { return r < ' ' || r > '~' || r == '&' }):
			return nil
		case len(line) > 2 && line[:2] == "- " && !strings.ContainsAny(line[2:3], " #\n"):
			starts = append(starts, offset)
		case line[0] == '\n' || line[0] == '#':
		case line[0] != ' ' || starts == nil:
			return nil
		}
		offset += len(line)
	}
	if starts == nil {
		return nil
	}
	return append(starts, len(text))
}
