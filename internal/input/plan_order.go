package input

import (
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// noteOrder marks the entries that the cluster depends on, which Terraform therefore makes before it changes the mode.
func (g planning) noteOrder() {
	mode := g.Change.Mode
	at := slices.IndexFunc(g.ResourceChanges, func(r *planResource) bool { return mode != nil && g.source(r) == mode.Source })
	if at < 0 {
		return
	}
	for i := range g.Change.Entries {
		entry := &g.Change.Entries[i]
		entry.BeforeMode = entry.BeforeMode || g.dependsOn(g.ResourceChanges[at], entry.Entry.Source.Address)
	}
}

// dependsOn reports whether a resource's depends_on covers an address.
func (p *plan) dependsOn(r *planResource, address string) bool {
	return slices.ContainsFunc(p.block(r).DependsOn, func(dependency string) bool {
		rest, under := strings.CutPrefix(address, strings.TrimPrefix(r.Module+"."+dependency, "."))
		return under && (rest == "" || rest[0] == '[' || rest[0] == '.')
	})
}

// checkOverwrite notes a mapRoles that is written after EKS has mapped a new group's role, and that leaves the role out.
func (g planning) checkOverwrite(r *planResource, written *object) {
	if s := written.auth.Section(identity.MapRoles); s.Key == "" || s.Opaque != nil || g.Mode != identity.ModeConfigMap {
		return
	}
	for _, c := range g.Change.Groups {
		if c.Action == identity.Create && g.dependsOn(r, c.Group.Source.Address) && len(written.auth.MappingsOf(identity.PrincipalOf(c.Group.RoleARN))) == 0 {
			g.Change.Overwritten = append(g.Change.Overwritten, identity.PrincipalOf(c.Group.RoleARN))
		}
	}
}

// authResource is a resource that holds aws-auth, or some of its keys.
type authResource struct {
	*planResource
	*object
}

// noteRaces notes each resource that is destroyed while another writes aws-auth. Terraform does not know that they
// are one object. Keys that two field managers hold outlast either of them.
func (g planning) noteRaces(destroyed, written []authResource) {
	for _, old := range destroyed {
		at := slices.IndexFunc(written, func(next authResource) bool {
			return old.Type != dataResource || next.Type != dataResource ||
				old.before().get("field_manager").text() == next.after().get("field_manager").text()
		})
		if at < 0 {
			continue
		}
		removal := removalOf(old.planResource, old.object).edit(identity.SetKeys)
		g.Change.Races = append(g.Change.Races, identity.Race{Removal: removal, Write: written[at].source})
	}
}
