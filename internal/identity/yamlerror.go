package identity

import (
	"fmt"
	"regexp"
	"sort"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// maxSearched bounds the text that is parsed several times over to place an error.
const maxSearched = 256 << 10

var lineInError = regexp.MustCompile(`^line \d+: `)

// YAMLError words a parser's error about a text. For a bad indentation the parser names the line on which
// the enclosing block began, which may be hundreds away, so this finds the first line at which the error arises.
func YAMLError(text string, err error) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	cause := lineInError.ReplaceAllString(message, "")
	if cause != "did not find expected '-' indicator" && cause != "did not find expected key" || len(text) > maxSearched {
		return message
	}
	lines := strings.SplitAfter(text, "\n")
	first := sort.Search(len(lines), func(last int) bool {
		for decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines[:last+1], ""))); ; {
			if err := decoder.Decode(new(yaml.Node)); err != nil {
				return strings.HasSuffix(err.Error(), cause)
			}
		}
	})
	if first == len(lines) {
		return message
	}
	return fmt.Sprintf("line %d: %s", first+1, cause)
}
