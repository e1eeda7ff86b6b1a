package rules

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var (
	ruleID   = regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`)
	sentence = regexp.MustCompile(`^[^\n]{10,120}\.$`)
)

func TestEveryRuleDeclaresItself(t *testing.T) {
	for i, rule := range all {
		if !ruleID.MatchString(rule.ID) || slices.Index(IDs(), rule.ID) != i {
			t.Errorf("the ID %q is taken, or is not of the form words-with-dashes", rule.ID)
		}
		if !sentence.MatchString(rule.Summary) {
			t.Errorf("%s: the summary must be one sentence of up to 120 characters", rule.ID)
		}
		if rule.doors == 0 || rule.check == nil {
			t.Errorf("%s has no doors or no check", rule.ID)
		}
		for _, s := range rule.supersededBy {
			if !slices.Contains(IDs(), s.rule) {
				t.Errorf("%s is superseded by %q, which is not in the list", rule.ID, s.rule)
			}
		}
	}
}

func always(id string, severity finding.Severity, doors Doors, supersededBy ...supersession) Rule {
	return Rule{ID: id, doors: doors, supersededBy: supersededBy, check: func(evidence) []finding.Finding {
		return []finding.Finding{{Severity: severity}}
	}}
}

func TestDoorsAndSupersessionDecideWhichRulesSpeak(t *testing.T) {
	byDenial, byFinding := supersession{rule: "grave", onlyDenial: true}, supersession{rule: "grave"}
	keepingAll := supersession{rule: "grave", except: func(finding.Finding) bool { return true }}
	for _, c := range []struct {
		name   string
		door   Doors
		grave  finding.Severity
		lesser Rule
		want   string
	}{
		{"a rule is silent at another door", AtCheck, finding.Error, always("lesser", finding.Warning, AtAudit), "grave"},
		{"a denial supersedes", AtCheck, finding.Error, always("lesser", finding.Warning, everyDoor, byDenial), "grave"},
		{"a warning is no denial", AtCheck, finding.Warning, always("lesser", finding.Warning, everyDoor, byDenial), "lesser grave"},
		{"an audit denies nothing", AtAudit, finding.Error, always("lesser", finding.Warning, everyDoor, byDenial), "grave lesser"},
		{"any finding may supersede", AtCheck, finding.Warning, always("lesser", finding.Warning, everyDoor, byFinding), "grave"},
		{"a rule that is off supersedes nothing", AtCheck, finding.Off, always("lesser", finding.Warning, everyDoor, byFinding), "lesser"},
		{"an exception stands", AtCheck, finding.Error, always("lesser", finding.Warning, everyDoor, keepingAll), "grave lesser"},
	} {
		e := evidence{
			Comparison: compare.Change(identity.NewCluster("demo", "", time.Time{}), &identity.Change{}, compare.Options{}),
			policy:     &Policy{Overrides: finding.Overrides{{Rule: "grave", Severity: c.grave}}},
		}
		var got []string
		for _, f := range run([]Rule{c.lesser, always("grave", finding.Error, everyDoor)}, c.door, e) {
			got = append(got, f.Rule)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
