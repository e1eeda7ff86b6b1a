package main

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestTheOrderOfInputsIsIrrelevant(t *testing.T) {
	facts := against(t, withEntries...)
	documents := []string{
		classYAML, yamlOf(t, scenario.Class("win", "role: karpenter-node"+scenario.OnWindows)), handWrittenStack,
		yamlOf(t, scenario.AWSAuth(scenario.Managed, scenario.Session("gpu-node"), scenario.Viewer("readers"))),
		"{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: demo}, karpenter: {}, accessConfig: {authenticationMode: API}}",
	}
	plans := []string{"testdata/plans/delete-group.json", "testdata/plans/replace-role.json", "testdata/plans/replace-entry.json"}
	sorted := func(documents, files []string) []string {
		// Both the documents of one stream and the files that follow it come in the drawn order.
		output, code := run(t, strings.Join(documents, "\n---\n"), append([]string{"check", facts, "-f", "-"}, files...)...)
		return slices.Sorted(slices.Values(strings.Fields(outcome(output, code))))
	}
	rapid.Check(t, func(t *rapid.T) {
		some := rapid.SliceOfDistinct(rapid.SampledFrom(documents), rapid.ID).Draw(t, "documents")
		files := rapid.SliceOfDistinct(rapid.SampledFrom(plans), rapid.ID).Draw(t, "files")
		want, got := sorted(some, files), sorted(rapid.Permutation(some).Draw(t, "order"), rapid.Permutation(files).Draw(t, "order of files"))
		if !slices.Equal(got, want) || slices.Contains(got, "refuse") {
			t.Fatalf("got %v, and in another order %v", got, want)
		}
	})
}
