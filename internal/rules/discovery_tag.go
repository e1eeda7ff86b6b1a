package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

var discoveryTag = Rule{
	ID:      "discovery-tag",
	Summary: "A node class selects a discovery tag that eksctl does not put on the network that it creates.",
	doors:   AtCheck,
	check:   checkDiscoveryTag,
}

func checkDiscoveryTag(e evidence) []finding.Finding {
	tag := e.Change().Discovery
	if tag == nil {
		return nil
	}
	misses := func(selected []string) bool { return len(selected) > 0 && !slices.Contains(selected, tag.Value) }
	var findings []finding.Finding
	for _, change := range e.Change().Classes {
		subnets, securityGroups := change.Class.Discovery[0], change.Class.Discovery[1]
		switch {
		case change.Delete:
		case misses(subnets):
			findings = append(findings, wrongTag(&change.Class, "subnets", subnets[0], tag))
		case misses(securityGroups):
			findings = append(findings, wrongTag(&change.Class, "security groups", securityGroups[0], tag))
		}
	}
	return findings
}

func wrongTag(class *identity.NodeClass, what, selected string, tag *identity.Discovery) finding.Finding {
	eksctl := "sets no such tag"
	advice := fmt.Sprintf("Set %s: %s under metadata.tags in %s.", identity.DiscoveryTag, phrase.Quote(selected), tag.Source.File)
	if tag.Value != "" {
		eksctl = "tags them " + phrase.Quote(tag.Value)
		advice = fmt.Sprintf("Select %s: %s in the class's subnet and security group terms.", identity.DiscoveryTag, phrase.Quote(tag.Value))
	}
	return finding.Finding{
		Severity: finding.Warning, Location: class.Source, Fix: fix.Advice(advice),
		Message: fmt.Sprintf("%s %q: it selects %s by %s=%s, and eksctl %s (%s). Karpenter would find none, and launch no node.",
			class.Kind(), class.Name, what, identity.DiscoveryTag, phrase.Quote(selected), eksctl, tag.Source),
	}
}
