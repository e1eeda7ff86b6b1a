package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	yaml "go.yaml.in/yaml/v3"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Error is a fault at a line of a text, or of the whole text if its Line is 0.
type Error = identity.SyntaxError

// Errorf returns an error at the node's line.
func (n Node) Errorf(format string, arguments ...any) error {
	return &Error{Line: n.Line(), Cause: fmt.Sprintf(format, arguments...)}
}

// LineAt returns the line of a text that an offset is on.
func LineAt(text []byte, offset int) int {
	return bytes.Count(text[:min(offset, len(text))], []byte("\n")) + 1
}

// Decode fills a struct from a node that exists. Its error is an [Error].
func Decode[T any](n Node, into *T) error {
	if err := n.raw.Decode(into); err != nil {
		return DecodingError(err)
	}
	return nil
}

// The YAML library gives these parts of its errors only as text.
var (
	wrongType = regexp.MustCompile(`^cannot unmarshal !!(\w+)`)
	// It leaves out the number of a text's first line.
	onSomeLine = regexp.MustCompile(`^(found |did not find|mapping values)`)
)

// DecodingError turns the library's error in filling a struct into one with a line.
// It words a value of the wrong type without quoting it.
func DecodingError(err error) *Error {
	mismatches, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return identity.YAMLError("", err)
	}
	for _, message := range mismatches.Errors {
		mismatch := identity.YAMLError("", errors.New(message))
		if found := wrongType.FindStringSubmatch(mismatch.Cause); found != nil {
			what := cmp.Or(map[string]string{"seq": "a list", "map": "a map"}[found[1]], "a single value")
			return &Error{Line: mismatch.Line, Cause: "this field cannot be " + what}
		}
	}
	return identity.YAMLError("", errors.New(mismatches.Errors[0]))
}

func yamlError(text []byte, err error) *Error {
	placed := identity.YAMLError(string(text), err)
	if placed.Line == 0 && onSomeLine.MatchString(placed.Cause) {
		placed.Line = 1
	}
	return placed
}

// JSONError gives a decoder's error a line, and leaves out whatever it quotes of the text.
// offset is where the decoder was, for an error that does not say.
func JSONError(text []byte, offset int, err error) *Error {
	cause := err.Error()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, cause = int(syntax.ByteOffset), "it is not valid JSON: "+syntax.Err.Error()
	} else if meaning, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		offset, cause = int(meaning.ByteOffset), string(meaning.JSONPointer)+" is of the wrong type"
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "the JSON ends too soon; the file may have been cut short"
	}
	return &Error{Line: LineAt(text, offset), Cause: cause}
}
