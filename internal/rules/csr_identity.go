package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/diagnose"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var csrIdentity = Rule{
	ID:      "csr-identity",
	Summary: "A serving request came from someone other than the node that it names, and no present fault explains that.",
	doors:   AtAudit,
	check:   eachOutbreak(diagnose.CSRFromOtherIdentity, wordCSRIdentity),
}

func wordCSRIdentity(_ evidence, s diagnose.Symptom) (meaning, advice string) {
	meaning = "EKS approves such a request only from the node itself, so kubectl logs and exec fail there."
	if s.Consumer == nil || s.Consumer.Health() != identity.Working {
		return meaning + " The requester's entry or mapping could not be traced.",
			"Find the role of node " + s.Node + ", and run eks-auth-guard audit --role on it."
	}
	meaning += fmt.Sprintf(" Role %s is mapped as a node now, through %s, so the request may be from before a repair.",
		s.Consumer.RoleName, s.Consumer.Identity.From())
	return meaning, "The kubelet asks again within 15 minutes; restart it or replace the node to hurry that. " +
		"If the new request is pending too, compare the node's name with that username."
}
