package document

import (
	"errors"
	"strings"
	"testing"
)

func TestAnErrorCarriesItsLine(t *testing.T) {
	for text, want := range map[string]Error{
		"a: b: c":                     {Line: 1, Cause: "mapping values are not allowed in this context"},
		"a:\n  b: 1\n  c: 2\n d: 3\n": {Line: 4, Cause: "did not find expected key"},
		"{\n\"a\": [":                 {Line: 2, Cause: "the JSON ends too soon; the file may have been cut short"},
		"a: *b":                       {Cause: "unknown anchor 'b' referenced"},
		"\nname: [s3cret]":            {Line: 2, Cause: "this field cannot be a list"},
		"name: a\nname: b":            {Line: 2, Cause: `mapping key "name" already defined at line 1`},
	} {
		var last error
		for root, err := range All([]byte(text)) {
			last = err
			if err == nil {
				last = Decode(root, &struct{ Name string }{})
			}
		}
		if got, ok := errors.AsType[*Error](last); !ok || *got != want {
			t.Errorf("%q: got %v, want %+v", text, last, want)
		}
	}
}

func TestTextIsUTF8WithNoMark(t *testing.T) {
	for saved, want := range map[string]string{
		"":                      "",
		"\ufeffé":               "é",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
		"# caf\xe9":             "# caf\ufffd",
	} {
		if got, err := Read(strings.NewReader(saved)); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v; want %q", saved, got, err, want)
		}
	}
}
