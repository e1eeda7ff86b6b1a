package input

import (
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// noteOrder marks the entries that the cluster depends on, which Terraform therefore makes before it changes the mode.
func (g planning) noteOrder() {
	mode := g.Change.FinalMode()
	at := slices.IndexFunc(g.ResourceChanges, func(r *planResource) bool { return mode != nil && g.source(r) == mode.Source })
	if at < 0 {
		return
	}
	for i := range g.Change.Entries {
		entry := &g.Change.Entries[i]
		if g.dependsOn(g.ResourceChanges[at], entry.Entry.Source.Address) {
			g.Change.Order.Require(entry.Step(), mode.Step())
		}
	}
}

// dependsOn reports whether a resource's depends_on covers an address.
func (p *plan) dependsOn(r *planResource, address string) bool {
	return slices.ContainsFunc(p.block(r).DependsOn, func(dependency string) bool {
		rest, under := strings.CutPrefix(address, strings.TrimPrefix(r.Module+"."+dependency, "."))
		return under && (rest == "" || rest[0] == '[' || rest[0] == '.')
	})
}

// noteGroupsFirst notes the groups that a write of aws-auth depends on.
func (g planning) noteGroupsFirst(r *planResource, written *object) {
	for _, c := range g.Change.Groups {
		if written.auth != nil && g.dependsOn(r, c.Group.Source.Address) {
			g.Change.Order.Require(c.Step(), written.edit(identity.SetKeys).Step())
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
		removal := removalOf(old.planResource, old.object).edit(identity.RemoveKeys)
		for _, own := range written {
			if own.planResource == old.planResource {
				g.Change.Order.Require(own.edit(identity.SetKeys).Step(), removal.Step())
				g.concurrent = append(g.concurrent, [2]identity.Step{removal.Step(), own.edit(identity.SetKeys).Step()})
			}
		}
		g.concurrent = append(g.concurrent, [2]identity.Step{removal.Step(), written[at].edit(identity.SetKeys).Step()})
	}
}
