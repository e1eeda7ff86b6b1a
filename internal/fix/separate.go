package fix

import (
	"fmt"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// separateRole advises a role of their own for the broken nodes. why says what keeps their present role as it is.
func (r remedy) separateRole(why string) Fix {
	need := r.lead.Needs
	if r.lead.Kind == identity.KindMapping {
		need = declaredBy(r.lead.Mappings[len(r.lead.Mappings)-1], true)
	}
	autoMode, noEntries := need.Compute == identity.OnAutoMode, r.lead.Identity.Mode == identity.ModeConfigMap
	access := need.EntryType().WithArticle() + " access entry"
	switch {
	case autoMode && noEntries:
		access += " and " + identity.AutoNodePolicy + ", which needs the mode API_AND_CONFIG_MAP"
	case autoMode:
		access += " and " + identity.AutoNodePolicy
	case noEntries:
		access = fmt.Sprintf("its own item in aws-auth (username %s, groups %s)", need.Username(), phrase.List(need.Groups()))
	}
	return Advice(fmt.Sprintf("Give these nodes a separate role, with %s. Leave role %s as it is now: %s.", access, r.lead.RoleName, why))
}

// usedByPeople reports whether the role has, as things stand, a person's access that a node's would replace.
func (r remedy) usedByPeople() bool {
	now := r.c.Current()
	id, trust := now.Resolve(r.role), now.AskRole(r.role).Value.Trust
	if !id.LogsIn() || identity.NamingOf(id.Username) != identity.NamingUnknown {
		return false
	}
	isRequester := r.role == identity.PrincipalOf(r.c.Change().Requester)
	return trust.People || isRequester && !id.ForNodes()
}

func (r remedy) leaveToPeople() Fix {
	f := r.separateRole("people log in with it, and would lose their access")
	if r.lead.Kind == identity.KindMapping {
		f.Text = fmt.Sprintf("If no nodes are meant, take %s and any %s username out of the item. Otherwise: %s",
			identity.GroupNodes, identity.NodePrefix, f.Text)
	}
	return f
}

// holdsLastAdministrator reports whether the role, a bastion's perhaps, is the one way left to administer the cluster.
func (r remedy) holdsLastAdministrator() bool {
	now := r.c.Current()
	id := now.Resolve(r.role)
	isAdministrator := id.In(identity.GroupMasters) ||
		id.Via == identity.ViaEntry && identity.HasPolicy(identity.PoliciesFact.Ask(now, r.role).Value, identity.AdminPolicy)
	if !isAdministrator || len(r.c.InventoryBefore().Using(r.role)) > 0 || now.MappingConsumer(r.role) != nil {
		return false
	}
	return !r.c.HasAdministratorBesides(r.role)
}
