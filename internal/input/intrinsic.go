package input

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	yaml "go.yaml.in/yaml/v3"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// unresolved stands for a value that the templates do not show.
var unresolved = identity.Placeholder("unresolved")

func isUnresolved(text string) bool { return strings.Contains(text, unresolved) }

// These bound the evaluation of one resource, whose references may form a loop or double at each step.
const (
	maxSteps       = 20_000
	maxValueLength = 4 << 20
)

// function returns the intrinsic function that a node calls, in its long or its short form, and its argument.
func function(n node) (string, node) {
	if n.exists() && strings.HasPrefix(n.raw.Tag, "!") && !strings.HasPrefix(n.raw.Tag, "!!") {
		plain := *n.raw
		plain.Tag = ""
		return n.raw.Tag[1:], node{&plain}
	}
	if n.is(yaml.MappingNode) && len(n.raw.Content) == 2 {
		if name := n.raw.Content[0].Value; name == "Ref" || name == "Condition" || strings.HasPrefix(name, "Fn::") {
			return strings.TrimPrefix(name, "Fn::"), wrap(n.raw.Content[1])
		}
	}
	return "", n
}

// choose follows Fn::If to the branch that it takes, where that can be known.
func (s *stacks) choose(t *template, n node) node {
	if name, argument := function(n); name == "If" {
		switch s.evaluate(t, t.root.get("Conditions", argument.get("0").text())) {
		case "true":
			return s.choose(t, argument.get("1"))
		case "false":
			return s.choose(t, argument.get("2"))
		}
	}
	return n
}

// evaluate returns the text of a value. A condition is "true" or "false".
func (s *stacks) evaluate(t *template, n node) string {
	if s.steps++; s.steps > maxSteps {
		return unresolved
	}
	name, argument := function(s.choose(t, n))
	if name == "" {
		if strings.Contains(argument.text(), "{{resolve:") {
			return unresolved
		}
		return argument.text()
	}
	if text := s.call(t, name, argument); len(text) <= maxValueLength {
		return text
	}
	return unresolved
}

func (s *stacks) call(t *template, name string, argument node) string {
	item := func(i string) string { return s.evaluate(t, argument.get(i)) }
	switch name {
	case "Ref":
		return s.ref(t, argument.text())
	case "GetAtt":
		id, attribute, _ := strings.Cut(cmp.Or(argument.text(), strings.Join(argument.texts(), ".")), ".")
		return stackResource{s, t, id, t.resources[id]}.attribute(attribute)
	case "Join":
		return strings.Join(s.list(t, argument.get("1")), item("0"))
	case "Sub":
		return s.substitute(t, argument)
	case "Select":
		if i, err := strconv.Atoi(item("0")); err == nil && i >= 0 {
			if items := s.list(t, argument.get("1")); i < len(items) {
				return items[i]
			}
		}
	case "FindInMap":
		if value := t.root.get("Mappings", item("0"), item("1"), item("2")); value.exists() {
			return s.evaluate(t, value)
		}
	case "ImportValue":
		wanted := s.evaluate(t, argument)
		return s.output(func(other *template, _ string, output node) bool {
			return !isUnresolved(wanted) && s.evaluate(other, output.get("Export", "Name")) == wanted
		})
	case "Condition":
		return s.evaluate(t, t.root.get("Conditions", argument.text()))
	case "Equals", "Not", "And", "Or":
		if values := s.list(t, argument); len(values) > 0 && !isUnresolved(strings.Join(values, "")) {
			return strconv.FormatBool(map[string]bool{
				"Equals": values[0] == values[len(values)-1], "Not": values[0] == "false",
				"And": !slices.Contains(values, "false"), "Or": slices.Contains(values, "true"),
			}[name])
		}
	}
	return unresolved
}

func (s *stacks) list(t *template, n node) []string {
	var texts []string
	switch name, argument := function(s.choose(t, n)); name {
	case "":
		for _, item := range argument.items() {
			texts = append(texts, s.evaluate(t, item))
		}
	case "Split":
		texts = strings.Split(s.evaluate(t, argument.get("1")), s.evaluate(t, argument.get("0")))
	case "Ref": // A list parameter, whose items CloudFormation trims.
		for item := range strings.SplitSeq(s.evaluate(t, n), ",") {
			texts = append(texts, strings.TrimSpace(item))
		}
	default:
		texts = []string{unresolved}
	}
	return texts
}

var substitution = regexp.MustCompile(`\$\{[^}]*\}`)

func (s *stacks) substitute(t *template, argument node) string {
	return substitution.ReplaceAllStringFunc(cmp.Or(argument.text(), argument.get("0").text()), func(match string) string {
		name := strings.TrimSpace(match[2 : len(match)-1])
		id, attribute, isAttribute := strings.Cut(name, ".")
		switch given := argument.get("1", name); {
		case strings.HasPrefix(name, "!"):
			return "${" + name[1:] + "}"
		case given.exists():
			return s.evaluate(t, given)
		case isAttribute:
			return stackResource{s, t, id, t.resources[id]}.attribute(attribute)
		}
		return s.ref(t, name)
	})
}

func (s *stacks) ref(t *template, name string) string {
	if n, isResource := t.resources[name]; isResource {
		return stackResource{s, t, name, n}.name()
	}
	if pseudo, known := map[string]string{
		"AWS::Partition": s.Partition, "AWS::AccountId": s.Account, "AWS::Region": cmp.Or(s.Region, unresolved), "AWS::NoValue": "",
		"AWS::URLSuffix": cmp.Or(map[string]string{"aws-cn": "amazonaws.com.cn"}[s.Partition], "amazonaws.com"),
	}[name]; known {
		return pseudo
	}
	return s.parameter(t, name)
}

// output returns the value of the first output of any template that passes a test.
func (s *stacks) output(wanted func(t *template, name string, output node) bool) string {
	for _, t := range s.templates {
		for name, output := range t.root.get("Outputs").fields() {
			if wanted(t, name, output) {
				return s.evaluate(t, output.get("Value"))
			}
		}
	}
	return unresolved
}

// toJSON writes a value out with its functions evaluated.
func (s *stacks) toJSON(t *template, n node) string {
	n = s.choose(t, n)
	var parts []string
	switch name, _ := function(n); {
	case name == "" && n.is(yaml.MappingNode):
		for key, value := range n.fields() {
			parts = append(parts, jsonString(key)+":"+s.toJSON(t, value))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case name == "" && n.is(yaml.SequenceNode):
		for _, item := range n.items() {
			parts = append(parts, s.toJSON(t, item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return jsonString(s.evaluate(t, n))
}

func jsonString(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // Invalid UTF-8 is replaced, which will do.
	return string(quoted)
}
