package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// checkMapRoles returns the report on a plan that writes mapRoles, with the text marked as sensitive or not.
func checkMapRoles(t *testing.T, mapRoles string, sensitive bool, given ...scenario.Given) string {
	t.Helper()
	plan := planOf("", changeOf("kubernetes_config_map_v1_data.auth", fmt.Sprintf(`"actions":["create"],`+
		`"after":{"metadata":[{"name":"aws-auth","namespace":"kube-system"}],"data":{"mapRoles":%q}},"after_sensitive":{"data":%t}`,
		mapRoles, sensitive)))
	output, _ := clitest.Run(t, plan, "check", clitest.Against(t, given...), "-f", "-")
	return output
}

func TestTheWordsOfASensitiveTextStayInTheReport(t *testing.T) {
	mapRoles := "# the nodes, and an access entry for the role\n" + scenario.Managed + "  # would be refused\n" +
		scenario.Item("admin", "team:access", identity.GroupMasters)
	got, want := checkMapRoles(t, mapRoles, true), checkMapRoles(t, mapRoles, false)
	if rig.Contains(t, got, "Keep the role's item"); got != want {
		t.Errorf("no value of the text is in the report, and yet it reads\n%s\nin place of\n%s", got, want)
	}
}

func TestNoValueOfASensitiveTextIsPrinted(t *testing.T) {
	healthy := scenario.Managed + scenario.Karpenter + scenario.Operator
	for name, item := range map[string]string{
		"a role with a path":       scenario.Linux("s3cret-path/S3cret-Role"),
		"a session":                scenario.Linux("arn:aws:sts::444455556666:assumed-role/s3cret-role/s3cret-session"),
		"a padded ARN":             scenario.Linux(scenario.IAM + ":role/s3cret-role "),
		"a username with template": scenario.Item("karpenter-node", "s3cret:{{SessionName}}", identity.GroupNodes),
		"a username with spaces":   scenario.Item("gpu-node", "s3cret name {{SessionName}}", identity.GroupNodes),
		"groups": scenario.Item("gpu-node", identity.DNSUsername, identity.GroupBootstrappers, "s3cret-group") +
			scenario.Item("karpenter-node", identity.DNSUsername, "s3cret-group"),
		"a person":                  scenario.Item("s3cret-person", "s3cret it's", "s3cret'group"),
		"an unquoted template":      "- rolearn: x\n  username: {{SessionName}}-s3cret # s3cret\n",
		"an unknown anchor":         "- *s3cret\n",
		"a value that became a key": "- rolearn: x\n  s3cret-name: y\n",
	} {
		for _, given := range []scenario.Given{scenario.Both, scenario.API} {
			open, hidden := checkMapRoles(t, healthy+item, false, given), checkMapRoles(t, healthy+item, true, given)
			if strings.Contains(strings.ToLower(hidden), "s3cret") || strings.Contains(hidden, "444455556666") {
				t.Errorf("%s: a sensitive value is printed:\n%s", name, hidden)
			}
			if strings.Count(hidden, "\n") != strings.Count(open, "\n") {
				t.Errorf("%s: the report reads\n%s\nin place of\n%s", name, hidden, open)
			}
		}
	}
}
