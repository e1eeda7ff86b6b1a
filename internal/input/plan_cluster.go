package input

import (
	"cmp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

func clusterName(v values) string {
	return cmp.Or(v.get("name").text(), identity.Placeholder(v.resource.Address))
}

var modePath = []string{"access_config", "0", "authentication_mode"}

func (p *plan) declared() []declared {
	var all []declared
	for _, r := range p.ResourceChanges {
		if r.Type != "aws_eks_cluster" || r.Mode == tfjson.DataResourceMode || r.Change.Actions.Delete() || r.Change.Actions.Forget() {
			continue
		}
		v := r.after()
		cluster := declared{clusterName(v), p.region(v), identity.Mode(v.get(modePath...).text())}
		// A mode that is left out is computed, and so unknown too, but is sure to be the API's default.
		if written := jsonNode(p.block(r).Expressions["access_config"]).get("0", "authentication_mode"); cluster.mode == "" && !written.get("references").exists() {
			cluster.mode = identity.ModeConfigMap
		}
		all = append(all, cluster)
	}
	return all
}

func (g planning) cluster(r *planResource) {
	before, after := r.before(), r.after()
	if slices.Contains(r.Change.Actions, tfjson.ActionDelete) && !g.New && g.is(clusterName(before), g.region(before)) {
		g.Checked["cluster"]++
		g.Change.DestroysCluster = true
		return
	}
	if r.Change.Actions.Delete() || !g.is(clusterName(after), g.region(after)) {
		g.OtherClusters++
		return
	}
	g.Checked["cluster"]++
	switch mode := after.get(modePath...).text(); {
	case mode == "" && after.isUnknown(modePath...) && r.Change.Actions.Update():
		g.unknownUntilApply(r, "the authentication mode")
	case mode != "" && mode != before.get(modePath...).text():
		g.setMode(identity.ModeChange{Mode: identity.Mode(mode), Source: g.source(r)})
	}
	builtIn := []string{"compute_config", "0", "node_role_arn"}
	if after.get("compute_config", "0", "enabled").isTrue() && len(after.get("compute_config", "0", "node_pools").items()) > 0 &&
		(g.New || after.get(builtIn...).text() != before.get(builtIn...).text()) {
		if arn, ok := g.roleOf(after, builtIn...); ok && arn != "" {
			g.addAutoModeRole(arn, g.source(r))
		}
	}
}

// noteOrder marks the entries that the cluster depends on, which Terraform therefore makes before it changes the mode.
func (g planning) noteOrder() {
	mode := g.Change.Mode
	at := slices.IndexFunc(g.ResourceChanges, func(r *planResource) bool { return mode != nil && g.source(r) == mode.Source })
	if at < 0 {
		return
	}
	cluster := g.ResourceChanges[at]
	for _, dependency := range g.block(cluster).DependsOn {
		prefix := strings.TrimPrefix(cluster.Module+"."+dependency, ".")
		for i := range g.Change.Entries {
			rest, under := strings.CutPrefix(g.Change.Entries[i].Entry.Source.Address, prefix)
			if under && (rest == "" || rest[0] == '[' || rest[0] == '.') {
				g.Change.Entries[i].BeforeMode = true
			}
		}
	}
}
