package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

const nodeNameID = "node-name"

// A node is not named by its instance's private DNS name, which is what its right mapping gives it.
var nodeName = rule{id: nodeNameID, check: func(r *review) {
	if !r.audit {
		return
	}
	for _, p := range r.pairs {
		if p.is.Kind != identity.KindNode || p.is.Faults != 0 || p.is.Identity.Username != identity.DNSUsername {
			continue
		}
		for _, node := range p.is.Nodes {
			if dns := identity.InstanceFact.Ask(r.after.View, node.Instance).Value.PrivateDNS; dns != "" && dns != node.Name {
				r.symptoms = append(r.symptoms, symptom{
					consumer: p.is, name: "Node " + node.Name, sign: "logs in as " + identity.NodePrefix + dns + ", its instance's private DNS name", rule: nodeNameID, grave: true,
				})
			}
		}
	}
	r.reportSymptoms(func(_ symptom, signs string) Finding {
		return Finding{
			Message: signs + " The name is at fault, not the mapping: a custom domain in the VPC's DHCP options is the usual cause. " +
				"Kubernetes refuses the kubelet its own Node, and its serving certificate is never approved.",
			Fix: Fix{Text: "Leave the mapping as it is. Use a current EKS image, which asks EC2 for the name, or give the kubelet " +
				"the instance's private DNS name as --hostname-override; then replace the nodes."},
		}
	})
}}
