package document

import (
	"bytes"
	"errors"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	yaml "go.yaml.in/yaml/v3"
)

// LenientJSON lets a decoder take what other readers of JSON take.
var LenientJSON = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// JSON returns the tree of a JSON value inside a file that has been accepted, which does not exist if the text is none.
func JSON(text []byte) Node {
	root, err := newJSONReader(text, false).value()
	if err != nil {
		return Node{}
	}
	return Node{root}
}

// jsonReader builds YAML trees from JSON. A YAML parser would refuse some of JSON's escapes, and joined documents.
type jsonReader struct {
	*jsontext.Decoder
	text         []byte
	offset, line int
	// limited is set if the limits on a document apply. values counts those of the present one.
	limited bool
	values  int
}

func newJSONReader(text []byte, limited bool) *jsonReader {
	return &jsonReader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text), LenientJSON), text: text, line: 1, limited: limited}
}

// checkJSON returns an error unless the whole of a text is JSON values, one after another.
func checkJSON(text []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), LenientJSON)
	for {
		err := decoder.SkipValue()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case decoder.StackDepth() > maxDepth:
			return JSONError(text, int(decoder.InputOffset()), errTooDeep)
		case err != nil:
			return JSONError(text, int(decoder.InputOffset()), err)
		}
	}
}

func yieldJSON(text []byte, yield func(Node, error) bool) {
	for r := newJSONReader(text, true); ; r.values = 0 {
		root, err := r.value()
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			yield(Node{}, JSONError(text, r.offset, err))
			return
		case !yield(Node{root}, nil):
			return
		}
	}
}

func (r *jsonReader) value() (*yaml.Node, error) {
	token, err := r.ReadToken()
	if err != nil {
		return nil, err
	}
	end := int(r.InputOffset())
	r.line += bytes.Count(r.text[r.offset:end], []byte("\n"))
	r.offset = end
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line, Value: token.String()}
	switch token.Kind() {
	case jsontext.KindString:
		n.Tag = "!!str"
	case jsontext.KindBeginObject:
		n.Kind, n.Value = yaml.MappingNode, ""
	case jsontext.KindBeginArray:
		n.Kind, n.Value = yaml.SequenceNode, ""
	default:
		n.Tag = n.ShortTag()
	}
	r.values++
	switch {
	case r.limited && r.values > maxValues:
		return nil, errTooManyValues
	case r.limited && r.StackDepth() > maxDepth:
		return nil, errTooDeep
	case n.Kind == yaml.ScalarNode:
		return n, nil
	}
	for r.PeekKind() != jsontext.KindEndObject && r.PeekKind() != jsontext.KindEndArray {
		child, err := r.value()
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, err = r.ReadToken()
	return n, err
}
