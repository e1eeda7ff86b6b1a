package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// A node mapping's ARN can never equal the one that the authenticator compares it with.
var mappingARN = rule{id: string(identity.MappingARN), fix: fixMappingARN, cause: func(r *review, b *breakage) string {
	if b.lead().Role.IsZero() {
		return "this node mapping matches no role: " + r.whyNoMatch(b.Mapping)
	}
	return fmt.Sprintf("%s is not matched by %s: %s", roleOf(b.lead()), b.Mapping.Place(), r.whyNoMatch(b.Mapping))
}}

func (r *review) whyNoMatch(m *identity.Mapping) string {
	arn := phrase.Quote(m.ARN)
	switch {
	case m.SSO:
		return "it uses sso, which the authenticator matches only behind a feature gate that is off by default"
	case m.ARN == "":
		return "it has no " + arnField(m)
	case m.ARN != strings.TrimSpace(m.ARN):
		return arn + " has white space around it"
	case strings.Contains(m.ARN, ":instance-profile/"):
		return arn + " is an instance profile, not its role"
	case strings.Contains(m.ARN, ":assumed-role/"):
		return arn + " is a session, not its role"
	case strings.Contains(m.ARN, "*"):
		return arn + " has a wildcard, which aws-auth does not expand"
	case HasVariable(m.ARN):
		return arn + " holds a variable that was never expanded"
	case m.Target.IsZero():
		return arn + " is not a role's ARN"
	case m.Target.Partition != r.before.Partition():
		return fmt.Sprintf("%s is in the partition %s, and the cluster is in %s", arn, m.Target.Partition, r.before.Partition())
	case !m.Target.IsRole():
		return arn + " is a user, and nodes log in with a role"
	}
	return arn + " has a path, and the authenticator compares ARNs without theirs"
}

func fixMappingARN(r *review, b *breakage) Fix {
	if !b.lead().Role.IsZero() {
		return r.remedy(b)
	}
	fix := Fix{Change: &identity.Change{}}
	for _, line := range b.lead().Mappings {
		fix.Change.AWSAuth = append(fix.Change.AWSAuth, identity.AWSAuthEdit{Op: identity.Unmap, Mapping: line})
	}
	name := b.Mapping.MeantName()
	switch {
	case b.Mapping.Target.Kind == "user":
		fix.Text = "Take " + identity.GroupNodes + " and any " + identity.NodePrefix + " username from this item, or remove it."
	case strings.Contains(b.Mapping.ARN, ":instance-profile/") && name != "":
		fix.Text = "Remove the item, or put in it, without any path, the role's ARN that this prints:"
		fix.Commands = []string{r.aws("iam", "get-instance-profile", "--instance-profile-name", name, "--query", "InstanceProfile.Roles[0].Arn", "--output", "text")}
	case b.Mapping.Key() == identity.MapUsers && b.Mapping.ARNField == "":
		fix.Text = "Move the item to mapRoles, with rolearn: " + r.meantARN(b.Mapping) + ", or remove it."
	default:
		fix.Text = "Write " + arnField(b.Mapping) + ": " + r.meantARN(b.Mapping) + " in the item, or remove it."
	}
	if HasVariable(b.Mapping.ARN) && b.Mapping.Source().File != "" {
		fix.Text = "If the file is a template, render it first (envsubst). Otherwise: " + fix.Text
	}
	return fix
}

var accountInARN = regexp.MustCompile(`::(\d{12}):`)

// meantARN returns the role ARN that a malformed one seems meant as. What cannot be known is left in angle brackets,
// which no check accepts.
func (r *review) meantARN(m *identity.Mapping) string {
	role := identity.Principal{Partition: r.before.Partition(), Kind: "role"}
	if found := accountInARN.FindStringSubmatch(m.ARN); found != nil {
		role.Account = found[1]
	} else if role.Account = r.before.AskInfo().Value.Account; role.Account == "" || role.Account == identity.UnknownAccount {
		role.Account = "<ACCOUNT>"
	}
	return role.ARN(cmp.Or(m.MeantName(), "<NAME>"))
}
