package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/phrase"

const leavingNodesID = "leaving-nodes"

// Only nodes that are cordoned or being deleted are broken: eksctl unmaps a group while it deletes it.
var leavingNodes = rule{id: leavingNodesID, check: func(r *review) {
	for _, b := range r.ofRule() {
		consumers := b.consumers()
		r.report(Finding{
			Severity: Warning, Role: b.lead().RoleName, Location: b.location, window: b.window,
			Message: phrase.Sentences(headline(consumers)+", cordoned or being deleted: "+r.causeOf(b)+".", r.consequence(b), others(consumers)),
			Fix:     Fix{Text: "Nothing, if these nodes are on their way out. If they are to come back, the role must keep its node identity."},
		})
	}
}}
