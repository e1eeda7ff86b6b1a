package identity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/aws-iam-authenticator/pkg/mapper/configmap"
)

const testRole = "arn:aws:iam::111122223333:role/node"

func TestSectionsAreReadAsTheAuthenticatorReadsThem(t *testing.T) {
	const item = "- rolearn: " + testRole + "\n"
	for _, c := range []struct{ name, text, want string }{
		{"blank text is skipped", " \n", ""},
		{"a pair of quotes is skipped", `""`, ""},
		{"null has no items", "null", ""},
		{"JSON works", `[{"rolearn":"` + testRole + `","username":"u","groups":["g"]}]`, "u [g]"},
		{"the last duplicate wins", item + "  username: a\n" + item + "  username: b\n", "b []"},
		{"a map is no list", "rolearn: x", "unreadable: it is not a list"},
		{"a late error gets its own line", item + item + item + " username: a\n", "unreadable: line 4: did not find expected '-' indicator"},
		{"a number is no username", item + "  username: 42\n", ` [] ignored at 2: the username is not a string, so it is read as empty`},
		{"a stray colon loses a group", item + "  groups:\n  - a:\n  - b\n",
			` [ b] ignored at 2: one of the groups is not a name, so it is lost`},
		{"an unknown field in JSON is seen", `[{"rolearn":"` + testRole + `","group":["g"]}]`, ` [] ignored at 1: the field "group" is ignored`},
		{"a scalar item is dropped", "- x\n" + item, ` [] ignored at 1: an item has no fields, so it is dropped`},
		{"a comment may hold a colon", "# owner: ops\n" + item, " []"},
		{"a merge key loses nothing", "- &n {rolearn: x, username: u}\n- {<<: *n, rolearn: '" + testRole + "'}", "u []"},
		{"an alias inside its anchor is refused", "&a [*a]", "opaque"},
	} {
		t.Run(c.name, func(t *testing.T) {
			auth := ParseAWSAuth(map[string]string{MapRoles: c.text})
			s, got := auth.Section(MapRoles), ""
			if m, opaque := auth.Lookup(PrincipalOf(testRole)); opaque != nil {
				got = "opaque"
			} else if m != nil {
				got = fmt.Sprint(m.Username, " ", m.Groups)
			}
			if s.Unreadable != nil {
				got += "unreadable: " + s.Unreadable.Error()
			}
			for _, part := range s.Ignored {
				got += fmt.Sprintf(" ignored at %d: %s", part.Line, part.What)
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// The section keeps exactly the items that ParseMap keeps, and is unreadable only if ParseMap fails.
func FuzzSection(f *testing.F) {
	for _, seed := range []string{
		"- rolearn: " + testRole + "\n  username: a\n  groups: [b]\n", "- {sso: {accountID: x}}", "- rolearn: a\n  groups: b\n- ~\n", "{}",
		"- &a [x]\n- *a", "- rolearn: a\n---\n- b", "\t", "- ? [a]\n  : b", "'': ''", "- username: {{a}}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := ParseSection(MapRoles, text, Placement{})
		if s.Opaque != nil {
			return
		}
		_, want, _, err := configmap.ParseMap(map[string]string{MapRoles: text})
		kept := slices.DeleteFunc(slices.Clone(s.Mappings), func(m *Mapping) bool { return m.Dropped })
		if len(kept) != len(want) || s.Unreadable != nil && err == nil {
			t.Fatalf("kept %d items (unreadable: %v), and ParseMap %d (%v)", len(kept), s.Unreadable, len(want), err)
		}
		for _, m := range s.Mappings {
			if !strings.HasPrefix(m.Place(), MapRoles) {
				t.Fatalf("the place of an item is %q", m.Place())
			}
		}
	})
}
