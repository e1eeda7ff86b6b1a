//go:build unix

package input_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
)

func TestASearchFollowsLinksAndOpensOnlyFiles(t *testing.T) {
	healthy, class := clitest.Against(t), clitest.Write(t, "class.yaml", clitest.ClassYAML)
	link := func(target, name string) func() error { return func() error { return os.Symlink(target, name) } }
	pipe := func(name string) func() error { return func() error { return syscall.Mkfifo(name, 0o600) } }
	own := func() error {
		return errors.Join(os.Mkdir("real", 0o700), os.WriteFile("real/a.yaml", []byte(clitest.ClassYAML), 0o600))
	}
	for _, c := range []struct {
		name  string
		setUp []func() error
		want  string
	}{
		{"a linked folder", []func() error{link(filepath.Dir(class), "common")}, "common/class.yaml:6"},
		{"a linked file", []func() error{link(class, "a.yaml")}, "a.yaml:6"},
		{"a folder that is also linked", []func() error{own, link("real", "alias")}, "real/a.yaml:6"},
		{"looping links", []func() error{own, link("..", "real/up"), link("/", "root"), link("b", "a"), link("a", "b")}, "Checked 1 node class"},
		{"a FIFO", []func() error{own, pipe("pipe.json")}, "skipped 1 unchanged"},
		{"a link to a device", []func() error{own, link("/dev/zero", "zero.yaml")}, "skipped 1 unchanged"},
		{"a FIFO for a kustomization", []func() error{own, pipe("Kustomization")}, "Checked 1 node class"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for _, step := range c.setUp {
				rig.Must(t, step())
			}
			output, code := clitest.Run(t, "", "check", healthy, ".")
			if clitest.Outcome(output, code) != "deny role-not-mapped" || !strings.Contains(output, c.want) {
				t.Errorf("exit code %d and %s", code, output)
			}
		})
	}
}
