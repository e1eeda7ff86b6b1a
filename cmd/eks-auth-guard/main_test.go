package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
	"github.com/eks-auth-guard/eks-auth-guard/test/golden"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// run runs the command in this process, and returns its output and its exit code. An error follows the output.
func run(tb testing.TB, stdin string, arguments ...string) (string, int) {
	tb.Helper()
	var output bytes.Buffer
	root := newRoot()
	root.SetArgs(arguments)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&output)
	root.SetErr(&output)
	code := exitCode(root.ExecuteContext(tb.Context()), &output)
	return output.String(), code
}

// snapshotOf returns a snapshot of a world, edited as given.
func snapshotOf(tb testing.TB, w *scenario.World, edits ...func(*identity.Cluster)) string {
	tb.Helper()
	var data []byte
	var err error
	w.Judge(scenario.Now, func(c *identity.Cluster) rules.Result {
		for _, edit := range edits {
			edit(c)
		}
		v := identity.NewView(c)
		facts.AskForSnapshot(v)
		data, err = facts.EncodeSnapshot(c)
		return rules.Result{Needs: append(v.Needs(), rules.Audit(c, rules.Policy{}, "").Needs...)}
	})
	rig.Must(tb, err)
	return string(data)
}

func write(tb testing.TB, name, text string) string {
	tb.Helper()
	file := filepath.Join(tb.TempDir(), name)
	rig.Must(tb, os.WriteFile(file, []byte(text), 0o600))
	return file
}

// against returns the flag for a snapshot of the healthy world with some departures.
func against(tb testing.TB, givens ...scenario.Given) string {
	tb.Helper()
	return "--snapshot=" + write(tb, "snapshot.json", snapshotOf(tb, scenario.Build(givens...)))
}

var ruleInText = regexp.MustCompile(`(?m)(?:error|warning) \[([a-z-]+)\]$`)

// outcome renders a text report as a verdict and its rules, or "refuse" for exit code 2.
func outcome(output string, code int) string {
	if code == 2 {
		return "refuse"
	}
	lines := strings.Split(strings.TrimSpace(output), "\n")
	verdict, _, _ := strings.Cut(lines[len(lines)-1], ":")
	if (verdict == "deny") != (code == 1) {
		return fmt.Sprint(verdict, " with exit code ", code)
	}
	for _, found := range ruleInText.FindAllStringSubmatch(output, -1) {
		verdict += " " + found[1]
	}
	return verdict
}

// session is a table of commands, each with the outcome that it must have. Their exact output is kept in a file.
type session struct {
	t          *testing.T
	transcript strings.Builder
}

func newSession(t *testing.T, file string) *session {
	t.Helper()
	s := &session{t: t}
	t.Cleanup(func() { golden.Check(t, file, s.transcript.String()) })
	return s
}

func (s *session) expect(name, want, stdin string, arguments ...string) string {
	s.t.Helper()
	output, code := run(s.t, stdin, arguments...)
	if got := outcome(output, code); got != want {
		s.t.Errorf("%s: got %q, want %q\n%s", name, got, want, output)
	}
	fmt.Fprintf(&s.transcript, "# %s\n%s\n", name, output)
	return output
}

func TestTheKubeconfigNamesTheCluster(t *testing.T) {
	exec := func(arguments ...string) *rest.Config {
		return &rest.Config{ExecProvider: &clientcmdapi.ExecConfig{Args: arguments, Env: []clientcmdapi.ExecEnvVar{{Name: "AWS_PROFILE", Value: "ops"}}}}
	}
	for _, c := range []struct {
		cluster string
		config  *rest.Config
		want    eksContext
	}{
		{"arn:aws-cn:eks:cn-north-1:111122223333:cluster/prod", &rest.Config{}, eksContext{"prod", "cn-north-1", ""}},
		{"prod.eu-west-1.eksctl.io", &rest.Config{}, eksContext{"prod", "eu-west-1", ""}},
		{"renamed", exec("--region", "us-east-1", "eks", "get-token", "--cluster-name=prod"), eksContext{"prod", "us-east-1", "ops"}},
		{"kind-kind", &rest.Config{}, eksContext{}},
	} {
		if got := readEKSContext(c.cluster, c.config); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.cluster, got, c.want)
		}
	}
}

func TestTheShellCompletesChoices(t *testing.T) {
	output, _ := run(t, "", cobra.ShellCompRequestCmd, "check", "--output", "")
	rig.Contains(t, output, "text\njson\ngithub\nsarif\n")
}
