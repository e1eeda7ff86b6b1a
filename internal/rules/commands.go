package rules

import (
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

const editAWSAuth = "kubectl edit -n kube-system configmap aws-auth"

// aws returns an AWS CLI command for the cluster's region, with every argument quoted for a shell.
func (r *review) aws(service, verb string, arguments ...string) string {
	words := []string{"aws", service, verb}
	if r.before.Region != "" && service != "iam" {
		words = append(words, "--region", r.before.Region)
	}
	return shellescape.QuoteCommand(append(words, arguments...))
}

// entryCommand returns a command on a principal's access entry. arn is already quoted.
func (r *review) entryCommand(verb, arn string, arguments ...string) string {
	return phrase.Sentences(r.aws("eks", verb, "--cluster-name", r.before.Name), "--principal-arn", arn, shellescape.QuoteCommand(arguments))
}

func (r *review) associateCommand(arn, policy string) string {
	return r.entryCommand("associate-access-policy", arn,
		"--policy-arn", identity.PolicyARN(r.before.Partition(), policy), "--access-scope", "type=cluster")
}

// principalARN returns, quoted for a shell, the ARN to make an entry for. An entry needs the role's path,
// so where IAM has not told it the command looks it up.
func (r *review) principalARN(p identity.Principal, name string) string {
	if role := r.after.AskRole(p); role.State == identity.Known && p.Account != identity.UnknownAccount {
		return shellescape.Quote(role.Value.ARN)
	}
	if p != r.before.RoleNamed(p.Name) {
		return shellescape.Quote(p.ARN(name))
	}
	return `"$(` + r.aws("iam", "get-role", "--role-name", name, "--query", "Role.Arn", "--output", "text") + `)"`
}

// withEntriesEnabled puts, ahead of commands on entries, the ones that let a CONFIG_MAP cluster have any.
func (r *review) withEntriesEnabled(fix Fix) Fix {
	if r.policy.NewCluster || r.before.AskMode() != identity.ModeConfigMap {
		return fix
	}
	fix.Text = "First set the authentication mode to API_AND_CONFIG_MAP, which cannot be undone. " + fix.Text
	fix.Commands = slices.Insert(fix.Commands, 0,
		r.aws("eks", "update-cluster-config", "--name", r.before.Name, "--access-config", "authenticationMode=API_AND_CONFIG_MAP"),
		r.aws("eks", "wait", "cluster-active", "--name", r.before.Name))
	if fix.Change != nil {
		fix.Change.Mode = &identity.ModeChange{Mode: identity.ModeBoth}
	}
	return fix
}
