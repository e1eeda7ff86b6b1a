package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// A node class selects a discovery tag that eksctl does not put on the network that it creates.
var discoveryTag = rule{id: "discovery-tag", check: func(r *review) {
	tag := r.change.Discovery
	if tag == nil {
		return
	}
	for _, c := range r.change.Classes {
		for i, what := range []string{"subnets", "security groups"} {
			selected := c.Class.Discovery[i]
			if c.Delete || len(selected) == 0 || slices.Contains(selected, tag.Value) {
				continue
			}
			set, fix := "sets no such tag", fmt.Sprintf("Set %s: %s under metadata.tags in %s.", identity.DiscoveryTag, phrase.Quote(selected[0]), tag.Source.File)
			if tag.Value != "" {
				set, fix = "tags them "+phrase.Quote(tag.Value), fmt.Sprintf("Select %s: %s in the class's subnet and security group terms.", identity.DiscoveryTag, phrase.Quote(tag.Value))
			}
			r.report(Finding{
				Severity: Warning, Location: c.Class.Source, Fix: Fix{Text: fix},
				Message: fmt.Sprintf("%s %q: it selects %s by %s=%s, and eksctl %s (%s). Karpenter would find none, and launch no node.",
					c.Class.Kind(), c.Class.Name, what, identity.DiscoveryTag, phrase.Quote(selected[0]), set, tag.Source),
			})
			break
		}
	}
}}
