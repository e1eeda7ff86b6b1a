package install

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
)

func runIn(t *testing.T, folder, program string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir = folder
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, arguments, err, output)
	}
	return string(output)
}

func TestTheBinaryInstallsFromAClone(t *testing.T) {
	clone, prefix := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	runIn(t, prefix, "git", "clone", "--quiet", "file://"+rig.Root(), clone)
	runIn(t, clone, "make", "install", "PREFIX="+prefix, "VERSION=1.2.3")
	rig.Must(t, os.RemoveAll(clone))
	rig.Contains(t, runIn(t, prefix, filepath.Join(prefix, "bin", name), "version"), "eks-auth-guard 1.2.3 ")

	kubectl, err := rig.Tool("kubectl")
	rig.Must(t, err)
	t.Setenv("PATH", filepath.Join(prefix, "bin"))
	rig.Contains(t, runIn(t, prefix, kubectl, name, "selftest", "--help"), "kubectl eks-auth-guard selftest [flags]")
}

func TestTheBinaryRunsFromAnArchive(t *testing.T) {
	folder := t.TempDir()
	runIn(t, rig.Root(), "make", "dist", "DIST="+folder, "VERSION=1.2.3", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	file := fmt.Sprintf("%s_1.2.3_%s_%s.tar.gz", name, runtime.GOOS, runtime.GOARCH)
	archive, archiveErr := os.ReadFile(filepath.Join(folder, file))
	sums, err := os.ReadFile(filepath.Join(folder, "checksums.txt"))
	rig.Must(t, errors.Join(archiveErr, err))
	rig.Contains(t, string(sums), fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), file))

	runIn(t, folder, "tar", "-xzf", file)
	rig.Contains(t, runIn(t, folder, "./"+name, "version"), "eks-auth-guard 1.2.3 ")
	rig.Contains(t, runIn(t, folder, "ls", "LICENSE", "deploy/chart"), "Chart.yaml")
}
