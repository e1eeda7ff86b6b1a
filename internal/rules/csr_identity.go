package rules

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const csrIdentityID = "csr-identity"

// A serving request came from someone other than the node that it names, and no present fault explains that.
var csrIdentity = rule{id: csrIdentityID, check: func(r *review) {
	r.reportSymptoms(func(first symptom, signs string) Finding {
		f := Finding{Message: signs + " EKS approves such a request only from the node itself, so kubectl logs and exec fail there."}
		if a := first.consumer; a != nil && a.Health() == identity.Working {
			f.Message += fmt.Sprintf(" Role %s is mapped as a node now, through %s, so the request may be from before a repair.", a.RoleName, origin(a.Identity))
			f.Fix.Text = "The kubelet asks again within 15 minutes; restart it or replace the node to hurry that. If the new request is pending too, compare the node's name with that username."
			return f
		}
		f.Message += " The requester's entry or mapping could not be traced."
		f.Fix.Text = "Find the role of node " + first.node + ", and run eks-auth-guard audit --role on it."
		return f
	})
}}
