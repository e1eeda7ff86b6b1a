package cloudformation

import (
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
)

// References may double a text at each step, so evaluation has limits. docs/check.md states them. Past one, the input is refused.
const (
	maxValueLength = 4 << 20
	maxEvaluated   = 256 << 20
	maxDepth       = 1000
	// itemCost is what a value counts for beside its text.
	itemCost = 16
)

// evaluation is what has been worked out so far.
type evaluation struct {
	// values has nil for one that is being worked out.
	values       map[place]*string
	depth, spent int
	refused      bool
}

// evaluate returns the text of a value, and works each out only once. A condition is "true" or "false".
func (s *stacks) evaluate(t *template, n document.Node) string {
	at := place{t, n}
	text := s.valueAt(at)
	s.spend(at, itemCost+len(text))
	return text
}

func (s *stacks) valueAt(at place) string {
	name, _ := function(at.node)
	value, begun := s.values[at]
	switch {
	case s.refused:
		return unresolved
	case name == "":
		return literal(at.node)
	case value != nil:
		return *value
	case begun:
		s.reportLoop(at)
		return unresolved
	case s.depth >= maxDepth:
		s.refuse(at, "references lead through more than the limit of 1,000 values")
		return unresolved
	}
	s.values[at] = nil
	s.depth++
	text := s.compute(at.template, at.node)
	s.depth--
	s.values[at] = &text
	return text
}

// reportLoop does so once for each loop, since from then on the value is known to be unresolved.
func (s *stacks) reportLoop(at place) {
	s.values[at] = &unresolved
	source := at.template.file.At(at.node.Line(), "")
	s.b.AddUnresolved(build.Unresolved{
		Source: source, Reason: "the value at " + source.String() + " refers to itself",
		Fix: "Break the loop: CloudFormation refuses a circular dependency.",
	})
}

// join is strings.Join for a text within the limit.
func (s *stacks) join(at place, pieces []string, separator string) string {
	length := len(separator) * max(len(pieces)-1, 0)
	for _, piece := range pieces {
		length += len(piece)
	}
	if length > maxValueLength {
		s.refuse(at, "this value grows past the limit of 4 MiB")
		return unresolved
	}
	return strings.Join(pieces, separator)
}

func (s *stacks) spend(at place, bytes int) {
	s.spent += bytes
	if s.spent > maxEvaluated {
		s.refuse(at, "with this value, the templates' references add up to more than the limit of 256 MiB")
	}
}

func (s *stacks) refuse(at place, cause string) {
	if !s.refused {
		s.b.Refuse(at.template.file.Place(at.node.Errorf("%s", cause)))
	}
	s.refused = true
}
