package input_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	textunicode "golang.org/x/text/encoding/unicode"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func utf16Of(t *testing.T, order textunicode.Endianness, mark textunicode.BOMPolicy, text string) string {
	t.Helper()
	encoded, err := textunicode.UTF16(order, mark).NewEncoder().String(text)
	rig.Must(t, err)
	return encoded
}

func TestFilesAsPeopleSaveThemGetTheSameVerdict(t *testing.T) {
	healthy := clitest.Against(t)
	asJSON, err := k8syaml.YAMLToJSON([]byte(clitest.ClassYAML))
	rig.Must(t, err)
	for name, text := range map[string]string{
		"a byte order mark":                    "\ufeff" + clitest.ClassYAML,
		"CRLF":                                 strings.ReplaceAll(clitest.ClassYAML, "\n", "\r\n"),
		"UTF-16":                               utf16Of(t, textunicode.LittleEndian, textunicode.UseBOM, clitest.ClassYAML),
		"UTF-16, big-endian":                   utf16Of(t, textunicode.BigEndian, textunicode.UseBOM, clitest.ClassYAML),
		"Windows-1252 after a byte order mark": "\ufeff# caf\xe9\n" + clitest.ClassYAML,
		"Windows-1252":                         "# caf\xe9\n" + clitest.ClassYAML,
		"empty documents":                      "---\n---\n# note\n" + clitest.ClassYAML + "...\n---\n",
		"anchors":                              "x: &r {role: gpu-node}\n" + strings.Replace(clitest.ClassYAML, "role: gpu-node", "<<: *r", 1),
		"joined JSON":                          `{"kind":"Pod","note":"\ud83d\ude00"}` + "\n\t" + string(asJSON),
		"a JSON list":                          "[" + string(asJSON) + "]",
	} {
		if output, code := clitest.Run(t, text, "check", healthy, "-f", "-"); clitest.Outcome(output, code) != "deny role-not-mapped" {
			t.Errorf("%s:\n%s", name, output)
		}
	}
}

func TestABadFileIsRefusedWithItsNameLineAndCause(t *testing.T) {
	littleEndian := utf16Of(t, textunicode.LittleEndian, textunicode.IgnoreBOM, clitest.ClassYAML)
	bigEndian := utf16Of(t, textunicode.BigEndian, textunicode.IgnoreBOM, clitest.ClassYAML)
	for text, want := range map[string]string{
		"PK\x03\x04":                           "bad: it is a zip archive, as a binary Terraform plan is",
		"\x7fELF\x02\x01\x01\x00":              "bad: it is a binary file",
		"\nresource \"a\" \"b\" {\n  c = 1\n}": "bad:2: it is Terraform source",
		strings.Replace(clitest.ClassYAML, "gpu-node", "{{ .Values.role }}", 1):                "bad:6: it is a Helm template",
		strings.Replace(clitest.ClassYAML, "gpu-node", `"{{ .Values.role }}"`, 1):              "bad:6: it is a Helm template",
		strings.Replace(clitest.ClassYAML, "gpu-node", "[a]", 1):                               "bad:6: this field cannot be a list",
		clitest.ClassYAML + " tags: {}\n":                                                      "bad:7: did not find expected key",
		clitest.ClassYAML + "  role: other\n":                                                  `bad:7: mapping key "role" already defined`,
		"kind: EC2NodeClass":                                                                   "bad:1: the EC2NodeClass has no apiVersion",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth}, data: {mapRoles: [a]}}": "bad:1: data.mapRoles must be a string",
		"{\n\"format_version\":\"1.2\",\n\"resource_changes\":[":                               "bad:3: the JSON ends too soon",
		`{"format_version":"1.0","values":{}}`:                                                 "bad: it is a Terraform state",
		`{"format_version":"2.0","planned_values":{}}`:                                         `bad: the plan's format_version is "2.0"`,
		`{"@level":"info"}`: "bad:1: it is the log of terraform plan -json",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: AWS-Auth}}": "must be spelled",
		"just words":                    "bad:1: it is not a manifest",
		strings.Repeat("[", 5000) + "]": "nested past the limit of 1000 levels",
		littleEndian:                    "or UTF-16 with no byte order mark; if it is YAML or JSON, save it as UTF-8",
		bigEndian:                       "save it as UTF-8",
		scenario.Bomb:                   "aliases expand past the limit of 256 MiB",
	} {
		output, code := clitest.Run(t, "", "check", "--new-cluster", clitest.Write(t, "bad", text))
		if code != 2 || !strings.Contains(output, want) {
			t.Errorf("want %q, got exit code %d and %s", want, code, output)
		}
	}
}

func TestTwoFilesMayNotDefineOneClassDifferently(t *testing.T) {
	output, _ := clitest.Run(t, "", "check", "--new-cluster", clitest.Write(t, "a.yaml", clitest.ClassYAML),
		clitest.Write(t, "b.yaml", strings.Replace(clitest.ClassYAML, "gpu-node", "other", 1)))
	rig.Contains(t, output, "a.yaml:6", "b.yaml:6", "both define EC2NodeClass gpu, differently")
}

func TestANewClusterNeedsAMode(t *testing.T) {
	s := clitest.NewTranscript(t, "testdata/new-cluster.txt")
	s.Expect("a new cluster of no known mode", "warn not-checked", clitest.ClassYAML, "check", "--new-cluster", "-f", "-")
}

func read(tb testing.TB, file string) string {
	tb.Helper()
	text, err := os.ReadFile(file)
	rig.Must(tb, err)
	return string(text)
}

// Whatever the input, check ends with a verdict or a refusal, and never with a panic.
func FuzzCheck(f *testing.F) {
	for _, pattern := range []string{
		"terraform/testdata/plans/*", "cloudformation/testdata/cdk.out/*.json", "cloudformation/testdata/*.yaml", "../../docs/examples/*.yaml",
	} {
		files, _ := filepath.Glob(pattern)
		if len(files) == 0 {
			f.Fatalf("no file matches %s", pattern)
		}
		for _, file := range files {
			f.Add(read(f, file))
		}
	}
	f.Add(clitest.ClassYAML)
	f.Add("Resources: {A: {Type: 'AWS::IAM::Role', Properties: {RoleName: !Sub '${A}${A}'}}}")
	sources := []string{"--new-cluster", clitest.Against(f, clitest.WithEntries...)}
	f.Fuzz(func(t *testing.T, text string) {
		for _, source := range sources {
			if output, code := clitest.Run(t, text, "check", source, "-f", "-", "-o", "json"); code != 2 && !json.Valid([]byte(output)) {
				t.Fatalf("exit code %d and %s", code, output)
			}
		}
	})
}

func TestOnlyManifestsCanBeDeleted(t *testing.T) {
	for _, file := range []string{"../../docs/examples/eksctl.yaml", "cloudformation/testdata/stack.yaml"} {
		output, code := clitest.Run(t, "", "check", clitest.Against(t), "--delete", file)
		if code != 2 || !strings.Contains(output, "--delete takes Kubernetes manifests") {
			t.Errorf("%s: got exit code %d and %s", file, code, output)
		}
	}
}
