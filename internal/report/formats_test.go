package report_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/report"
	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/golden"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
)

func TestEachFormatEscapesWhatUsersWrite(t *testing.T) {
	healthy := clitest.Against(t)
	hostile := strings.NewReplacer("gpu-node", `"a\n::error::\e[2J%"`, "name: gpu", `name: "g\e,:"`).Replace(clitest.ClassYAML)
	folder := t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(folder, "a b,c.yaml"), []byte(hostile), 0o600))
	expected, err := filepath.Abs("testdata/formats.txt")
	rig.Must(t, err)
	t.Chdir(folder)
	var all strings.Builder
	for _, format := range report.Formats {
		output, code := clitest.Run(t, "", "check", healthy, ".", "-o", format)
		if code != 1 || strings.Contains(output, "\x1b") || strings.Contains(output, "\n::error::") {
			t.Errorf("%s: exit code %d and %q", format, code, output)
		}
		if _, results, isSARIF := strings.Cut(output, `"results"`); isSARIF && json.Valid([]byte(output)) {
			output = results
		}
		all.WriteString(output)
	}
	golden.Check(t, expected, all.String())
}
