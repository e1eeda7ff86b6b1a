package rules_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
)

func TestTheDocsHaveAnEntryForEachRuleAndNoOther(t *testing.T) {
	page, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented []string
	for _, found := range regexp.MustCompile(`(?m)^### (.+)$`).FindAllStringSubmatch(string(page), -1) {
		documented = append(documented, found[1])
	}
	if slices.Sort(documented); !slices.Equal(documented, slices.Sorted(slices.Values(rules.IDs()))) {
		t.Errorf("documented: %v\nrules: %v", documented, rules.IDs())
	}
}
