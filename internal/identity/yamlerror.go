package identity

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// SyntaxError is a fault in a text. Line is 0 if it has no place, or if that is not known.
type SyntaxError struct {
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.Cause
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

// maxSearched bounds the text that is parsed several times over to place an error.
const maxSearched = 256 << 10

// The YAML parsers give their errors only as text, so here it is taken apart, once.
var yamlMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// For these causes the parser names the line on which the enclosing block began, which may be hundreds away.
var badIndentation = []string{"did not find expected '-' indicator", "did not find expected key"}

// YAMLError turns a parser's error about a text into one with its true line.
func YAMLError(text string, err error) *SyntaxError {
	parsed := parseYAMLMessage(err)
	if slices.Contains(badIndentation, parsed.Cause) && len(text) <= maxSearched {
		parsed.Line = cmp.Or(firstLineWith(text, parsed.Cause), parsed.Line)
	}
	return parsed
}

func parseYAMLMessage(err error) *SyntaxError {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	return &SyntaxError{Line: line, Cause: parts[2]}
}

// firstLineWith returns the first line up to which a text fails for a cause, or 0.
func firstLineWith(text, cause string) int {
	lines := strings.SplitAfter(text, "\n")
	first := sort.Search(len(lines), func(last int) bool {
		decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines[:last+1], "")))
		for {
			if err := decoder.Decode(new(yaml.Node)); err != nil {
				return parseYAMLMessage(err).Cause == cause
			}
		}
	})
	if first == len(lines) {
		return 0
	}
	return first + 1
}
