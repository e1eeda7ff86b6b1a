package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	yaml "go.yaml.in/yaml/v3"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// documents yields each document of a YAML or JSON text, and stops after an error.
func documents(data []byte) iter.Seq2[node, error] {
	return func(yield func(node, error) bool) {
		var jsonErr error
		if start := bytes.TrimLeft(data, " \t\r\n"); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
			var roots []node
			if roots, jsonErr = jsonDocuments(data); jsonErr == nil {
				for _, root := range roots {
					if !yield(root, nil) {
						return
					}
				}
				return
			}
		}
		decoder := yaml.NewDecoder(bytes.NewReader(data))
		for first := true; ; first = false {
			var document yaml.Node
			err := decoder.Decode(&document)
			switch {
			case errors.Is(err, io.EOF):
				return
			case err != nil && first:
				err = cmp.Or(jsonErr, err) // What starts as JSON is best explained as JSON.
			case err == nil:
				err = withinLimits(&document)
			}
			if err != nil {
				yield(node{}, err)
				return
			}
			if len(document.Content) > 0 && !yield(wrap(document.Content[0]), nil) {
				return
			}
		}
	}
}

func withinLimits(document *yaml.Node) error {
	if deep := tooDeep(document, 0); deep != nil {
		return atLine(node{deep}, "%w", errTooDeep)
	}
	if identity.ExpandsPast(document, maxExpansion) {
		return atLine(node{document}, "the document's aliases expand past the limit of 256 MiB")
	}
	return nil
}

var errTooDeep = fmt.Errorf("it is nested past the limit of %d levels", maxDepth)

func tooDeep(n *yaml.Node, depth int) *yaml.Node {
	if depth > maxDepth {
		return n
	}
	for _, child := range n.Content {
		if deep := tooDeep(child, depth+1); deep != nil {
			return deep
		}
	}
	return nil
}

// jsonReader builds YAML trees from JSON. A YAML parser would refuse some of JSON's escapes, and joined documents.
type jsonReader struct {
	*jsontext.Decoder
	data         []byte
	offset, line int
}

var lenientJSON = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func jsonDocuments(data []byte) ([]node, error) {
	r := &jsonReader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data), lenientJSON), data: data, line: 1}
	var roots []node
	for {
		root, err := r.value()
		if errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, jsonError(data, r.offset, err)
		}
		roots = append(roots, node{root})
	}
}

// jsonError gives a decoder's error a line, and leaves out whatever it quotes of the text.
func jsonError(data []byte, offset int, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = int(syntax.ByteOffset), fmt.Errorf("it is not valid JSON: %w", syntax.Err)
	} else if meaning, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		offset, err = int(meaning.ByteOffset), fmt.Errorf("%s is of the wrong type", meaning.JSONPointer)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the JSON ends too soon; the file may have been cut short")
	}
	return fmt.Errorf("line %d: %w", lineAt(data, offset), err)
}

func (r *jsonReader) value() (*yaml.Node, error) {
	token, err := r.ReadToken()
	if err != nil {
		return nil, err
	}
	end := int(r.InputOffset())
	r.line, r.offset = r.line+bytes.Count(r.data[r.offset:end], []byte("\n")), end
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

// jsonNode returns the tree of a JSON value, which does not exist if there is no such value.
func jsonNode(data []byte) node {
	if roots, _ := jsonDocuments(data); len(roots) > 0 {
		return roots[0]
	}
	return node{}
}
