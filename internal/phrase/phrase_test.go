package phrase

import (
	"strings"
	"testing"
	"time"
)

func TestPhrases(t *testing.T) {
	for _, c := range []struct{ name, got, want string }{
		{"empty sentences are left out", Sentences("", "One.", "", "Two."), "One. Two."},
		{"an empty list", List(nil), ""},
		{"a list of three", List([]string{"a", "b", "c"}), "a, b and c"},
		{"a long list is counted", List(strings.Split("abcdefghij", "")), "a, b, c, d, e, f, g, h and 2 more"},
		{"a quoted list", QuotedList([]string{"a", `b"`}), `["a", "b\""]`},
		{"one", Count(1, "access entry"), "1 access entry"},
		{"a plural in -ies", Count(2, "access entry"), "2 access entries"},
		{"a plural in -es", Count(0, "node class"), "0 node classes"},
		{"less than a second is one", Duration(time.Millisecond), "1 s"},
		{"minutes", Duration(119 * time.Minute), "119 min"},
		{"hours", Duration(50 * time.Hour), "50 h"},
		{"a long text is cut between runes", Quote(strings.Repeat("é", 201)), `"` + strings.Repeat("é", 200) + `"…`},
		{"control characters are escaped", Printable("a\n\x1b[2Jé"), `a\n\x1b[2Jé`},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}
