package diagnose

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// nodeNameSymptoms finds the Nodes whose right mapping gives them another name than they have.
func nodeNameSymptoms(c *compare.Comparison) []Symptom {
	var symptoms []Symptom
	for p := range c.Pairs() {
		nodes := p.After
		if nodes.Kind != identity.KindNode || nodes.Faults != 0 || nodes.Identity.Username != identity.DNSUsername {
			continue
		}
		for _, node := range nodes.Nodes {
			dns := identity.InstanceFact.Ask(c.After(), node.Instance).Value.PrivateDNS
			if dns != "" && dns != node.Name {
				symptoms = append(symptoms, Symptom{
					Kind: WrongNodeName, Consumer: nodes, Grave: true, Object: "Node " + node.Name,
					Sign: "logs in as " + identity.NodePrefix + dns + ", its instance's private DNS name",
				})
			}
		}
	}
	return symptoms
}
