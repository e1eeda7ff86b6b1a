package phrase

import (
	"strings"
	"testing"
)

func TestASecretIsRedactedByValue(t *testing.T) {
	long := strings.Repeat("s3cret ", 40)
	for _, c := range []struct{ name, secret, text, want string }{
		{"its words stay", "the nodes", "the role of the nodes", "the role of (sensitive)"},
		{"in any case", "Vendor-Role", "role vendor-role.", "role (sensitive)."},
		{"inside a longer name", "s3cret", "role s3cret-node", "role (sensitive)-node"},
		{"not inside a word", "s3c", "s3cret", "s3cret"},
		{"a plain word only by itself", "admin", "admin, eks-admin and administrator", "(sensitive), eks-admin and administrator"},
		{"a public value stays, though a secret is part of it", "system", "system, not system:nodes", "(sensitive), not system:nodes"},
		{"or is its misspelling", "system:Nodes", "system:Nodes, not system:nodes", "(sensitive), not system:nodes"},
		{"a secret that begins with a public value goes", "system:nodes:x", "system:nodes:x", "(sensitive)"},
		{"as it is quoted", "a\"b\n", Quote("a\"b\n"), `"(sensitive)"`},
		{"as it is cut short", long, Quote(long), `"(sensitive)"…`},
		{"as a shell has it", "it's", `'it'"'"'s'`, "'(sensitive)'"},
		{"beside letters that change their length with their case", "s3cret", "İ s3cret İ", "İ (sensitive) İ"},
	} {
		if got := NewSecrets([]string{c.secret}, []string{"system:nodes"}).Redact(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
