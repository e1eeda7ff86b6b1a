package input

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var (
	hclBlock    = regexp.MustCompile(`(?m)^(?:(?:resource|data|module|provider|variable|output) +"[^\n]*|(?:terraform|locals) *)\{`)
	planInWords = regexp.MustCompile(`(?:Terraform|OpenTofu) will perform the following actions`)
	// helmAction is what only Helm writes. Other Go templates may rightly stand in user data.
	helmAction   = regexp.MustCompile(`\{\{[^}\n]*(?:\.Values|\.Release|\.Chart|\.Files|include "|toYaml )`)
	goAction     = regexp.MustCompile(`(?m)^\s*\{\{-? *(?:if|range|with|end|define|template)\b`)
	numberedLine = regexp.MustCompile(`(?s)^(?:yaml: )?(?:unmarshal errors:\s*)?line (\d+): ([^\n]*)`)
)

func lineAt(data []byte, offset int) int {
	return bytes.Count(data[:min(offset, len(data))], []byte("\n")) + 1
}

func (f *Files) parse(from file, data []byte) error {
	if isPlan(data) {
		if from.deletion {
			return from.errorf(0, "--delete takes Kubernetes manifests; a plan holds its own deletions, so give it to --filename")
		}
		p, err := readPlan(from, data)
		if err == nil {
			f.plans = append(f.plans, p)
		}
		return err
	}
	if len(data) > maxFileSize {
		return from.errorf(0, "it is larger than 64 MiB, the limit for anything but a Terraform plan")
	}
	for root, err := range documents(data) {
		if err == nil {
			err = f.recognise(from, root)
		}
		if err != nil {
			return explain(from, data, err)
		}
	}
	return nil
}

// explain names the file and line of an error, and the likely mistake behind it.
func explain(from file, data []byte, err error) error {
	for _, action := range []*regexp.Regexp{helmAction, goAction} {
		if at := action.FindIndex(data); at != nil {
			return from.errorf(lineAt(data, at[1]), "it is a Helm template that has not been rendered; give the output of: helm template")
		}
	}
	if at := planInWords.FindIndex(data); at != nil {
		return from.errorf(lineAt(data, at[0]), "it is a Terraform plan as printed for people; give the output of: terraform show -json PLAN")
	}
	if at := hclBlock.FindIndex(data); at != nil {
		return from.errorf(lineAt(data, at[0]), "it is Terraform source (HCL); give the output of: terraform plan -out PLAN && terraform show -json PLAN")
	}
	message := identity.YAMLError(string(data), err).Error()
	if strings.HasPrefix(message, "found ") || strings.HasPrefix(message, "did not find") || strings.HasPrefix(message, "mapping values") {
		message = "line 1: " + message // The parser leaves out the number of the first line.
	}
	return placed(from, message)
}

// placed turns a message that may start with "line N: " into an error at that line of the file.
func placed(from file, message string) error {
	if found := numberedLine.FindStringSubmatch(message); found != nil {
		line, _ := strconv.Atoi(found[1])
		return from.errorf(line, "%s", found[2])
	}
	return from.errorf(0, "%s", message)
}

// atLine returns an error that explain will place.
func atLine(n node, format string, arguments ...any) error {
	return fmt.Errorf("line %d: %w", n.line(), fmt.Errorf(format, arguments...))
}

func (f *Files) recognise(from file, root node) error {
	awsSide := func(add func() error) error {
		if from.deletion {
			return atLine(root, "--delete takes Kubernetes manifests; for an entry, use --remove-access-entry")
		}
		return add()
	}
	mistake := ""
	switch {
	case root.isNull():
		return nil
	case root.is(yaml.SequenceNode) && root.get("0", "kind").exists():
		return f.addAll(from, root.items(), "", "")
	case root.is(yaml.SequenceNode) && (root.get("0", "rolearn").exists() || root.get("0", "userarn").exists()):
		mistake = "it is the text of one key of aws-auth; give the whole ConfigMap"
	case root.is(yaml.SequenceNode):
	case !root.is(yaml.MappingNode):
		mistake = "it is not a manifest, a Terraform plan, an eksctl config or a CloudFormation template"
	case strings.HasPrefix(root.get("apiVersion").text(), "eksctl.io/") && root.get("kind").text() == "ClusterConfig":
		return awsSide(func() error { return f.addEksctl(from, root) })
	case strings.HasPrefix(root.get("apiVersion").text(), "eksctl.io/"):
		mistake = "the kind of an eksctl config must be ClusterConfig"
	case root.get("kind").text() == facts.SnapshotKind:
		mistake = "it is a snapshot; give it to --snapshot"
	case root.get("kind").exists():
		return f.addAll(from, []node{root}, "", "")
	case root.get("Resources").is(yaml.MappingNode):
		return awsSide(func() error {
			f.templates = append(f.templates, &template{file: from, root: root, given: map[string]string{}})
			return nil
		})
	case root.get("@level").exists():
		mistake = "it is the log of terraform plan -json; give the output of: terraform show -json PLAN"
	case root.get("format_version").exists() && root.get("resource_changes").exists():
		return atLine(root, "it is a Terraform plan that is no longer plain JSON; give the output of terraform show -json as it is")
	case root.get("lineage").exists():
		mistake = "it is a Terraform state; give the output of: terraform show -json PLAN"
	case root.get("apiVersion").exists() && root.get("metadata").exists():
		mistake = "the object has no kind"
	}
	if mistake != "" && from.named {
		return atLine(root, "%s", mistake)
	}
	f.skipped++
	return nil
}

// addAll adds Kubernetes objects. The items of a typed list take its apiVersion and kind.
func (f *Files) addAll(from file, roots []node, apiVersion, kind string) error {
	for _, root := range roots {
		apiVersion, kind := cmp.Or(root.get("apiVersion").text(), apiVersion), cmp.Or(root.get("kind").text(), kind)
		if item, isList := strings.CutSuffix(kind, "List"); isList && root.get("items").exists() {
			if err := f.addAll(from, root.get("items").items(), apiVersion, item); err != nil {
				return err
			}
			continue
		}
		o, err := readObject(root, apiVersion, kind, from.at)
		switch {
		case err != nil:
			return err
		case o == nil:
			f.skipped++
		default:
			o.deletion = from.deletion
			f.objects = append(f.objects, o)
		}
	}
	return nil
}
