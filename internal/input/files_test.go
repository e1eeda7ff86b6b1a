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
		{"looping links", []func() error{own, link("..", "real/up"), link("/", "root"), link("b", "a"), link("a", "b")}, "skipped 4 unchanged"},
		{"a link that leads nowhere", []func() error{own, link("gone", "common")}, "skipped 1 unchanged"},
		{"a folder named like CDK's", []func() error{link(filepath.Dir(class), "asset.prod")}, "asset.prod/class.yaml:6"},
		{"one of CDK's assets", []func() error{own, link(filepath.Dir(class), "asset.0c5f")}, "Checked 1 node class"},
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

func TestAPathLeadsWhereTheSystemTakesIt(t *testing.T) {
	healthy, class := clitest.Against(t), clitest.Write(t, "class.yaml", clitest.ClassYAML)
	beside := filepath.Join(filepath.Dir(class), "beside")
	t.Chdir(t.TempDir())
	rig.Must(t, errors.Join(os.Mkdir(beside, 0o700), os.Symlink(beside, "link"), os.WriteFile("class.yaml", nil, 0o600)))
	if output, code := clitest.Run(t, "", "check", healthy, "link/../class.yaml"); clitest.Outcome(output, code) != "deny role-not-mapped" {
		t.Error(output)
	}
}

func TestAFolderIsAppliedInKubectlsOrder(t *testing.T) {
	healthy := clitest.Against(t)
	t.Chdir(t.TempDir())
	write := func(name, key string) error {
		return os.WriteFile(name, []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: aws-auth}\ndata: {"+key+": '[]'}\n"), 0o600)
	}
	rig.Must(t, errors.Join(os.Mkdir("auth", 0o700), write("auth/accounts.yaml", "mapAccounts"), write("auth-users.yaml", "mapUsers")))
	if output, _ := clitest.Run(t, "", "check", healthy, "."); !strings.Contains(output, "aws-auth would lose mapAccounts") {
		t.Error(output)
	}
}
