package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	textunicode "golang.org/x/text/encoding/unicode"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/report"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
	"github.com/eks-auth-guard/eks-auth-guard/test/golden"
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
	healthy := against(t)
	asJSON, err := k8syaml.YAMLToJSON([]byte(classYAML))
	rig.Must(t, err)
	for name, text := range map[string]string{
		"a byte order mark":                    "\ufeff" + classYAML,
		"CRLF":                                 strings.ReplaceAll(classYAML, "\n", "\r\n"),
		"UTF-16":                               utf16Of(t, textunicode.LittleEndian, textunicode.UseBOM, classYAML),
		"UTF-16, big-endian":                   utf16Of(t, textunicode.BigEndian, textunicode.UseBOM, classYAML),
		"Windows-1252 after a byte order mark": "\ufeff# caf\xe9\n" + classYAML,
		"Windows-1252":                         "# caf\xe9\n" + classYAML,
		"empty documents":                      "---\n---\n# note\n" + classYAML + "...\n---\n",
		"anchors":                              "x: &r {role: gpu-node}\n" + strings.Replace(classYAML, "role: gpu-node", "<<: *r", 1),
		"joined JSON":                          `{"kind":"Pod","note":"\ud83d\ude00"}` + "\n\t" + string(asJSON),
		"a JSON list":                          "[" + string(asJSON) + "]",
	} {
		if output, code := run(t, text, "check", healthy, "-f", "-"); outcome(output, code) != "deny role-not-mapped" {
			t.Errorf("%s:\n%s", name, output)
		}
	}
}

func TestABadFileIsRefusedWithItsNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"PK\x03\x04":                           "bad: it is a zip archive, as a binary Terraform plan is",
		"\x7fELF\x02\x01\x01\x00":              "bad: it is a binary file",
		"\nresource \"a\" \"b\" {\n  c = 1\n}": "bad:2: it is Terraform source",
		strings.Replace(classYAML, "gpu-node", "{{ .Values.role }}", 1):                        "bad:6: it is a Helm template",
		strings.Replace(classYAML, "gpu-node", `"{{ .Values.role }}"`, 1):                      "bad:6: it is a Helm template",
		strings.Replace(classYAML, "gpu-node", "[a]", 1):                                       "bad:6: this field cannot be a list",
		classYAML + " tags: {}\n":                                                              "bad:7: did not find expected key",
		classYAML + "  role: other\n":                                                          `bad:7: mapping key "role" already defined`,
		"kind: EC2NodeClass":                                                                   "bad:1: the EC2NodeClass has no apiVersion",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth}, data: {mapRoles: [a]}}": "bad:1: data.mapRoles must be a string",
		"{\n\"format_version\":\"1.2\",\n\"resource_changes\":[":                               "bad:3: the JSON ends too soon",
		`{"format_version":"1.0","values":{}}`:                                                 "bad: it is a Terraform state",
		`{"format_version":"2.0","planned_values":{}}`:                                         `bad: the plan's format_version is "2.0"`,
		`{"@level":"info"}`:                                                                    "bad:1: it is the log of terraform plan -json",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: AWS-Auth}}":                        "must be spelled",
		"just words":                    "bad:1: it is not a manifest",
		strings.Repeat("[", 5000) + "]": "nested past the limit of 1000 levels",
		utf16Of(t, textunicode.LittleEndian, textunicode.IgnoreBOM, classYAML): "or UTF-16 with no byte order mark; if it is YAML or JSON, save it as UTF-8",
		utf16Of(t, textunicode.BigEndian, textunicode.IgnoreBOM, classYAML):    "save it as UTF-8",
		scenario.Bomb: "aliases expand past the limit of 256 MiB",
	} {
		output, code := run(t, "", "check", "--new-cluster", write(t, "bad", text))
		if code != 2 || !strings.Contains(output, want) {
			t.Errorf("want %q, got exit code %d and %s", want, code, output)
		}
	}
}

func TestTwoFilesMayNotDefineOneClassDifferently(t *testing.T) {
	output, _ := run(t, "", "check", "--new-cluster", write(t, "a.yaml", classYAML), write(t, "b.yaml", strings.Replace(classYAML, "gpu-node", "other", 1)))
	rig.Contains(t, output, "a.yaml:6", "b.yaml:6", "both define EC2NodeClass gpu, differently")
}

func TestABadSnapshotIsRefused(t *testing.T) {
	good := snapshotOf(t, scenario.Healthy())
	for text, want := range map[string]string{
		"{}": "it is not a snapshot", good[:200]: "it is not valid JSON",
		strings.Replace(good, `"version": 1`, `"version": 2`, 1):       "upgrade eks-auth-guard",
		strings.Replace(good, `"state": "known"`, `"state": "yes"`, 1): "the snapshot is damaged",
	} {
		if output, code := run(t, "", "audit", "--snapshot", write(t, "bad", text)); code != 2 || !strings.Contains(output, want) {
			t.Errorf("want %q, got exit code %d and %s", want, code, output)
		}
	}
}

func TestEachFormatEscapesWhatUsersWrite(t *testing.T) {
	healthy, hostile := against(t), strings.NewReplacer("gpu-node", `"a\n::error::\e[2J%"`, "name: gpu", `name: "g\e,:"`).Replace(classYAML)
	folder := t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(folder, "a b,c.yaml"), []byte(hostile), 0o600))
	expected, err := filepath.Abs("testdata/formats.txt")
	rig.Must(t, err)
	t.Chdir(folder)
	var all strings.Builder
	for _, format := range report.Formats {
		output, code := run(t, "", "check", healthy, ".", "-o", format)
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

func TestFailOnWarningMakesAWarningFail(t *testing.T) {
	if _, code := run(t, classYAML, "check", "--new-cluster", "-f", "-", "--fail-on=warning"); code != 1 {
		t.Errorf("exit code %d", code)
	}
}

// Whatever the input, check ends with a verdict or a refusal, and never with a panic.
func FuzzCheck(f *testing.F) {
	for _, pattern := range []string{"testdata/plans/*", "testdata/cdk.out/*.json", "../../docs/examples/*.yaml"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			text, err := os.ReadFile(file)
			rig.Must(f, err)
			f.Add(string(text))
		}
	}
	f.Add(classYAML)
	f.Add(handWrittenStack)
	f.Add("Resources: {A: {Type: 'AWS::IAM::Role', Properties: {RoleName: !Sub '${A}${A}'}}}")
	sources := []string{"--new-cluster", against(f, withEntries...)}
	f.Fuzz(func(t *testing.T, text string) {
		for _, source := range sources {
			if output, code := run(t, text, "check", source, "-f", "-", "-o", "json"); code != 2 && !json.Valid([]byte(output)) {
				t.Fatalf("exit code %d and %s", code, output)
			}
		}
	})
}

func FuzzSnapshot(f *testing.F) {
	saved, err := os.ReadFile("../../test/released/testdata/snapshot-v1.json")
	rig.Must(f, err)
	f.Add(saved)
	f.Fuzz(func(t *testing.T, data []byte) {
		cluster, err := facts.DecodeSnapshot(data)
		if err != nil {
			return
		}
		var result rules.AuditResult
		facts.Settle(t.Context(), cluster, facts.SnapshotSource{}, func() []identity.Need {
			result = rules.Audit(cluster, rules.Policy{}, "karpenter-node")
			return result.Needs
		})
		if len(result.Needs) > 0 {
			t.Fatalf("the audit still needs %v", result.Needs)
		}
	})
}
