package rules

import (
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// consequence says what becomes of the nodes.
func (r *review) consequence(b *breakage) string {
	a := b.lead()
	switch {
	case b.Faults == 0:
		return "EKS may fall back on the role's line in aws-auth, which is right, but AWS does not promise that."
	case b.Cause == identity.VolumeKey:
		return "EC2 " + r.tense("would end", "ends") + " each new instance before it boots."
	case b.Faults&identity.NoRole != 0 && (a.Class == nil || b.breaks && !b.pairs[0].altered()):
		return "No node can launch or log in with it."
	case r.warnsOfLeftover(b) && r.deletesRole(a.Role):
		return "The role would be deleted, so no node could use it."
	case a.Faults&identity.NoRole != 0 && b.Cause != identity.RoleNotFound && !r.deletesRole(a.Role), r.warnsOfLeftover(b):
		return "The role does not exist, so it has no nodes now, and would have none if it were created."
	case b.Faults&identity.IdentityFaults == 0:
		return "No node " + r.tense("would", "can") + " launch."
	case a.Identity.Via == identity.ViaAccount:
		return "mapAccounts lets its nodes log in, but with no groups, so they " + r.tense("would be", "are") + " refused as Forbidden."
	case b.Faults&identity.NoLogin != 0:
		return "Its nodes " + r.tense("would be", "are") + " refused as Unauthorized: new ones cannot join, and running ones turn NotReady."
	case b.Faults&identity.WrongUsername != 0:
		return fmt.Sprintf("Its nodes %s in as %s, not as %s, so %s.", r.tense("would log", "log"), example(a.Identity.Username),
			example(r.wanted(b).Username()), r.wrongNameEffect(a.Identity))
	case b.Faults&identity.NoNodesGroup != 0:
		return "Kubernetes " + r.tense("would", "does") + " not treat its kubelets as nodes, so they cannot register or get serving certificates."
	case b.Faults&identity.NoWindowsGroup != 0:
		return "Without " + identity.GroupWindows + ", kube-proxy on Windows " + r.tense("would be", "is") + " refused, so DNS and Services fail on its nodes."
	case b.Faults&identity.NoProxierGroup != 0:
		return "Without " + identity.GroupProxier + ", Fargate " + r.tense("would", "does") + " not start its pods."
	}
	return "EKS Auto Mode " + r.tense("would", "does") + " not let its nodes join."
}

func (r *review) wrongNameEffect(id identity.Identity) string {
	if strings.HasPrefix(id.Username, identity.NodePrefix) && id.In(identity.GroupNodes) {
		return "Kubernetes " + r.tense("would refuse", "refuses") + " them their own Node objects"
	}
	return "their serving certificates " + r.tense("would never be", "are never") + " approved, and kubectl logs and exec fail"
}
