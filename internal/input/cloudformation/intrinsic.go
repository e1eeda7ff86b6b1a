package cloudformation

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/document"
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
func function(n document.Node) (string, document.Node) {
	if tag, argument, tagged := n.CutTag(); tagged {
		return tag, argument
	}
	key, argument := n.OnlyField()
	if key == "Ref" || key == "Condition" || strings.HasPrefix(key, "Fn::") {
		return strings.TrimPrefix(key, "Fn::"), argument
	}
	return "", n
}

// choose follows Fn::If to the branch that it takes, where that can be known.
func (s *stacks) choose(t *template, n document.Node) document.Node {
	if name, argument := function(n); name == "If" {
		switch s.evaluate(t, t.root.Get("Conditions", argument.Get("0").Text())) {
		case "true":
			return s.choose(t, argument.Get("1"))
		case "false":
			return s.choose(t, argument.Get("2"))
		}
	}
	return n
}

// evaluate returns the text of a value. A condition is "true" or "false".
func (s *stacks) evaluate(t *template, n document.Node) string {
	s.steps++
	if s.steps > maxSteps {
		return unresolved
	}
	name, argument := function(s.choose(t, n))
	if name == "" {
		if strings.Contains(argument.Text(), "{{resolve:") {
			return unresolved
		}
		return argument.Text()
	}
	text := s.call(t, name, argument)
	if len(text) > maxValueLength {
		return unresolved
	}
	s.hideIfBuiltOnSecret(text)
	return text
}

func (s *stacks) call(t *template, name string, argument document.Node) string {
	item := func(i string) string { return s.evaluate(t, argument.Get(i)) }
	switch name {
	case "Ref":
		return s.ref(t, argument.Text())
	case "GetAtt":
		id, attribute, _ := strings.Cut(cmp.Or(argument.Text(), strings.Join(argument.Texts(), ".")), ".")
		return resource{s, t, id, t.resources[id]}.attribute(attribute)
	case "Join":
		return strings.Join(s.list(t, argument.Get("1")), item("0"))
	case "Sub":
		return s.substitute(t, argument)
	case "Select":
		if i, err := strconv.Atoi(item("0")); err == nil && i >= 0 {
			if items := s.list(t, argument.Get("1")); i < len(items) {
				return items[i]
			}
		}
	case "FindInMap":
		if value := t.root.Get("Mappings", item("0"), item("1"), item("2")); value.Exists() {
			return s.evaluate(t, value)
		}
	case "ImportValue":
		wanted := s.evaluate(t, argument)
		return s.output(func(other *template, _ string, output document.Node) bool {
			return !isUnresolved(wanted) && s.evaluate(other, output.Get("Export", "Name")) == wanted
		})
	case "Condition":
		return s.evaluate(t, t.root.Get("Conditions", argument.Text()))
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

func (s *stacks) list(t *template, n document.Node) []string {
	var texts []string
	name, argument := function(s.choose(t, n))
	switch name {
	case "":
		for _, item := range argument.Items() {
			texts = append(texts, s.evaluate(t, item))
		}
	case "Split":
		whole := s.evaluate(t, argument.Get("1"))
		texts = strings.Split(whole, s.evaluate(t, argument.Get("0")))
		s.hideParts(whole, texts)
	case "Ref": // A list parameter, whose items CloudFormation trims.
		whole := s.evaluate(t, n)
		for item := range strings.SplitSeq(whole, ",") {
			texts = append(texts, strings.TrimSpace(item))
		}
		s.hideParts(whole, texts)
	default:
		texts = []string{unresolved}
	}
	return texts
}

var substitution = regexp.MustCompile(`\$\{[^}]*\}`)

func (s *stacks) substitute(t *template, argument document.Node) string {
	return substitution.ReplaceAllStringFunc(cmp.Or(argument.Text(), argument.Get("0").Text()), func(match string) string {
		name := strings.TrimSpace(match[2 : len(match)-1])
		id, attribute, isAttribute := strings.Cut(name, ".")
		given := argument.Get("1", name)
		switch {
		case strings.HasPrefix(name, "!"):
			return "${" + name[1:] + "}"
		case given.Exists():
			return s.evaluate(t, given)
		case isAttribute:
			return resource{s, t, id, t.resources[id]}.attribute(attribute)
		}
		return s.ref(t, name)
	})
}

func (s *stacks) ref(t *template, name string) string {
	if n, isResource := t.resources[name]; isResource {
		return resource{s, t, name, n}.name()
	}
	switch name {
	case "AWS::Partition":
		return s.b.Partition
	case "AWS::AccountId":
		return s.b.Account
	case "AWS::Region":
		return cmp.Or(s.b.Region, unresolved)
	case "AWS::NoValue":
		return ""
	case "AWS::URLSuffix":
		if s.b.Partition == "aws-cn" {
			return "amazonaws.com.cn"
		}
		return "amazonaws.com"
	}
	return s.parameter(t, name)
}

// output returns the value of the first output of any template that passes a test.
func (s *stacks) output(wanted func(t *template, name string, output document.Node) bool) string {
	for _, t := range s.templates {
		for name, output := range t.root.Get("Outputs").Fields() {
			if wanted(t, name, output) {
				return s.evaluate(t, output.Get("Value"))
			}
		}
	}
	return unresolved
}

// toJSON writes a value out with its functions evaluated.
func (s *stacks) toJSON(t *template, n document.Node) string {
	n = s.choose(t, n)
	var parts []string
	name, _ := function(n)
	switch {
	case name == "" && n.IsMap():
		for key, value := range n.Fields() {
			parts = append(parts, jsonString(key)+":"+s.toJSON(t, value))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case name == "" && n.IsList():
		for _, item := range n.Items() {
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
