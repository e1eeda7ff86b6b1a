package identity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// describe gives all that a caller can see of a section.
func describe(s *Section) string {
	var text strings.Builder
	fmt.Fprintln(&text, s.Key, s.Unreadable, s.Opaque, s.Ignored)
	for _, m := range s.Mappings {
		fmt.Fprintf(&text, "%q %q %q %v %t %t %s %d\n",
			m.ARN, m.Username, m.Groups, m.Target, m.SSO, m.Dropped, m.Place(), len(s.byTarget[anyPartition(m.Target.Principal)]))
	}
	return text.String()
}

func item(name string) string {
	return "- rolearn: arn:aws:iam::111122223333:role/" + name + "\n  username: u\n  groups:\n  - g\n"
}

// awkwardLines can each make one item bear on another, or a line at the margin be no item.
var awkwardLines = []string{
	"\n", "# note\n", "# - rolearn: x\n", "  # indented\n", "  - more\n", "    continued\n",
	"---\n", "...\n", "%YAML 1.1\n", "\t\n", "\r\n", "-\n",
	"- rolearn: \"open\n", "- close\"\n", "- rolearn: 'open\n", "- close'\n", "- {rolearn: a,\n", "- b}\n", "- groups: [a,\n", "- b]\n",
	"- username: |\n", "- username: >+\n", "  rolearn: arn:aws:iam::111122223333:role/late\n", "  username: again\n", "  note: x\n",
	"- &a {rolearn: 'arn:aws:iam::111122223333:role/a'}\n", "- *a\n", "- <<: *a\n",
	"- ? a\n", "- text\n", "- - nested\n", "- \n", "key: value\n",
	"- {rolearn: 'arn:aws:iam::111122223333:role/flow', groups: [g]}\n", "  groups: 7\n",
	"- rolearn: a\u2028- rolearn: b\n", "- rolearn: no-end",
	"- rolearn: \"arn:aws:iam::111122223333:role/a\n- b\"\n", "- rolearn: a\r- rolearn: b\n", "- !!map\n", "- sso: {permissionSetName: a}\n",
}

func TestReparseGivesWhatAWholeParseDoes(t *testing.T) {
	piece := rapid.OneOf(
		rapid.Map(rapid.SampledFrom([]string{"a", "b", "c", "d"}), item), rapid.Map(rapid.SampledFrom([]string{"a", "e"}), item),
		rapid.SampledFrom(awkwardLines))
	rapid.Check(t, func(t *rapid.T) {
		pieces := []string{item("a"), item("b"), item("c"), item("d")}
		section := ParseSection(MapRoles, strings.Join(pieces, ""), Placement{})
		for range 6 {
			from := rapid.IntRange(0, len(pieces)).Draw(t, "from")
			to := rapid.IntRange(from, min(from+2, len(pieces))).Draw(t, "to")
			pieces = slices.Replace(pieces, from, to, rapid.SliceOfN(piece, 0, 3).Draw(t, "pieces")...)
			text := strings.Join(pieces, "")
			section = section.Reparse(text)
			whole := ParseSection(MapRoles, text, Placement{})
			if got, want := describe(section), describe(whole); got != want {
				t.Fatalf("of\n%s\ngot\n%s\nwant\n%s", text, got, want)
			}
			if got, want := section.itemLines(), linesOfItems(firstDocument(text)); !slices.Equal(got, want) {
				t.Fatalf("the items of\n%s\nare on the lines %v, not %v", text, want, got)
			}
		}
	})
}

func TestReparseKeepsTheItemsThatAreAsTheyWere(t *testing.T) {
	old := ParseSection(MapRoles, item("a")+item("b")+item("c"), Placement{})
	next := old.Reparse(item("a") + item("x") + item("y") + item("c"))
	shares := func(was, is int) bool { return &old.Mappings[was].Groups[0] == &next.Mappings[is].Groups[0] }
	if len(next.Mappings) != 4 || !shares(0, 0) || !shares(2, 3) || next.Mappings[3].Place() != "mapRoles line 13" {
		t.Errorf("got %s", describe(next))
	}
}
