package report

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifRule struct {
	ID      string    `json:"id"`
	Summary sarifText `json:"shortDescription"`
	Help    sarifText `json:"help"`
}

type sarifText struct {
	Text string `json:"text"`
}

var doubledBraces = strings.NewReplacer("{", "{{", "}", "}}")

// sarifMessage escapes the braces, which mark placeholders in SARIF (2.1.0, section 3.11.5).
func sarifMessage(text string) sarifText { return sarifText{doubledBraces.Replace(text)} }

type sarifResult struct {
	RuleID    string           `json:"ruleId"`
	RuleIndex int              `json:"ruleIndex"`
	Level     finding.Severity `json:"level"`
	Message   sarifText        `json:"message"`
	Locations []sarifLocation  `json:"locations"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Logical []sarifName `json:"logicalLocations,omitempty"`
}

type sarifName struct {
	Name string `json:"fullyQualifiedName"`
}

func (r *Report) sarif() sarifLog {
	run, ids := sarifRun{Results: []sarifResult{}}, rules.IDs()
	run.Tool.Driver.Name, run.Tool.Driver.Version = "eks-auth-guard", r.Version
	for _, rule := range rules.All() {
		help := sarifMessage("See " + rule.ID + " in eks-auth-guard's docs/rules.md.")
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{rule.ID, sarifMessage(rule.Summary), help})
	}
	for _, e := range r.entries() {
		// GitHub refuses a result without a file, so what is in the cluster or on standard input gets a name for one.
		var at sarifLocation
		uri := url.URL{Path: cmp.Or(repositoryPath(e.File), e.File, "cluster")}
		if path.IsAbs(uri.Path) {
			uri.Scheme = "file"
		}
		at.Physical.Artifact.URI, at.Physical.Region.StartLine = uri.String(), max(e.Line, 1)
		if e.address != "" {
			at.Logical = []sarifName{{e.address}}
		}
		run.Results = append(run.Results, sarifResult{
			RuleID: e.Rule, RuleIndex: slices.Index(ids, e.Rule), Level: e.Severity,
			Message: sarifMessage(e.Message + "\nFix: " + e.Fix), Locations: []sarifLocation{at},
		})
	}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}
