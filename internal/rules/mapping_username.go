package rules

import (
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// A node role's username in aws-auth does not come out as system:node:<the node's name>.
var mappingUsername = rule{id: string(identity.MappingUsername), fix: (*review).remedy, cause: func(r *review, b *breakage) string {
	a, username := b.lead(), b.Mapping.Username
	cause := fmt.Sprintf("%s has the username %s in aws-auth", roleOf(a), phrase.Quote(username))
	literal := strings.NewReplacer("{{EC2PrivateDNSName}}", "", "{{SessionName}}", "", "{{SessionNameRaw}}", "",
		"{{AccountID}}", "", "{{AccessKeyID}}", "").Replace(username)
	switch want := r.wanted(b); {
	case username == "":
		return roleOf(a) + " has no username in aws-auth"
	case strings.ContainsAny(literal, "{}"):
		return cause + ", whose template stays literal text: it must be spelled exactly, as in " + want.Username()
	case identity.NamingOf(username) == identity.NamingUnknown:
		return cause + ", and nodes need " + want.Username()
	case want.Compute == identity.OnFargate || want.Compute == identity.OnHybrid:
		return cause + ", and nodes that are not EC2 instances need " + identity.SessionUsername + " and no {{EC2PrivateDNSName}}"
	default:
		return cause + ", but these nodes are " + namedBy[want.Naming] + " and need " + want.Username()
	}
}}

var namedBy = map[identity.Naming]string{
	identity.ByPrivateDNS: "named by private DNS name",
	identity.ByInstanceID: "named by instance ID",
	identity.ByPattern:    "named after a pattern",
}
