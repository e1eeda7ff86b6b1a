package rules

import (
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

var mappingUsername = Rule{
	ID:      string(identity.MappingUsername),
	Summary: "A node role's username in aws-auth does not come out as system:node: and the node's name.",
	doors:   everyDoor,
	check:   eachBreakage(identity.MappingUsername, fix.GiveIdentity),
	cause:   whyUsernameIsWrong,
}

var withoutTemplates = strings.NewReplacer(
	"{{EC2PrivateDNSName}}", "", "{{SessionName}}", "", "{{SessionNameRaw}}", "", "{{AccountID}}", "", "{{AccessKeyID}}", "")

var namedBy = map[identity.Naming]string{
	identity.ByPrivateDNS: "named by private DNS name",
	identity.ByInstanceID: "named by instance ID",
	identity.ByPattern:    "named after a pattern",
}

func whyUsernameIsWrong(e evidence, b compare.Breakage) string {
	role, username, need := explain.Role(b.Lead()), b.Mapping.Username, fix.NeededIdentity(e.Comparison, b)
	cause := fmt.Sprintf("%s has the username %s in aws-auth", role, phrase.Quote(username))
	switch {
	case username == "":
		return role + " has no username in aws-auth"
	case strings.ContainsAny(withoutTemplates.Replace(username), "{}"):
		return cause + ", whose template stays literal text: it must be spelled exactly, as in " + need.Username()
	case identity.NamingOf(username) == identity.NamingUnknown:
		return cause + ", and nodes need " + need.Username()
	case need.Compute == identity.OnFargate || need.Compute == identity.OnHybrid:
		return cause + ", and nodes that are not EC2 instances need " + identity.SessionUsername + " and no {{EC2PrivateDNSName}}"
	}
	return cause + ", but these nodes are " + namedBy[need.Naming] + " and need " + need.Username()
}
