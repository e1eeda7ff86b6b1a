package input_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestTheOrderOfInputsIsIrrelevant(t *testing.T) {
	facts := clitest.Against(t, clitest.WithEntries...)
	documents := []string{
		clitest.ClassYAML, clitest.YAMLOf(t, scenario.Class("win", "role: karpenter-node"+scenario.OnWindows)),
		read(t, "cloudformation/testdata/stack.yaml"),
		clitest.YAMLOf(t, scenario.AWSAuth(scenario.Managed, scenario.Session("gpu-node"), scenario.Viewer("readers"))),
		"{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: demo}, karpenter: {}, accessConfig: {authenticationMode: API}}",
	}
	plans := []string{"terraform/testdata/plans/delete-group.json", "terraform/testdata/plans/replace-role.json",
		"terraform/testdata/plans/replace-entry.json"}
	sorted := func(documents, files []string) []string {
		// Both the documents of one stream and the files that follow it come in the drawn order.
		output, _ := clitest.Run(t, strings.Join(documents, "\n---\n"), append([]string{"check", facts, "-o=json", "-f", "-"}, files...)...)
		var r struct {
			Findings []struct{ Rule, Severity, Role string }
		}
		rig.Must(t, json.Unmarshal([]byte(output), &r))
		var findings []string
		for _, f := range r.Findings {
			findings = append(findings, fmt.Sprint(f))
		}
		return slices.Sorted(slices.Values(findings))
	}
	rapid.Check(t, func(t *rapid.T) {
		some := rapid.SliceOfDistinct(rapid.SampledFrom(documents), rapid.ID).Draw(t, "documents")
		files := rapid.SliceOfDistinct(rapid.SampledFrom(plans), rapid.ID).Draw(t, "files")
		want, got := sorted(some, files), sorted(rapid.Permutation(some).Draw(t, "order"), rapid.Permutation(files).Draw(t, "order of files"))
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, and in another order %v", got, want)
		}
	})
}
