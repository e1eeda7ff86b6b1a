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

// JSON returns the tree of a JSON value, which does not exist if the text is none.
func JSON(text []byte) Node {
	roots, _ := jsonDocuments(text)
	if len(roots) == 0 {
		return Node{}
	}
	return roots[0]
}

// jsonReader builds YAML trees from JSON. A YAML parser would refuse some of JSON's escapes, and joined documents.
type jsonReader struct {
	*jsontext.Decoder
	text         []byte
	offset, line int
}

func jsonDocuments(text []byte) ([]Node, error) {
	r := &jsonReader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text), LenientJSON), text: text, line: 1}
	var roots []Node
	for {
		root, err := r.value()
		switch {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, JSONError(text, r.offset, err)
		}
		roots = append(roots, Node{root})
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
	if n.Kind == yaml.ScalarNode {
		return n, nil
	}
	if r.StackDepth() > maxDepth {
		return nil, errTooDeep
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
