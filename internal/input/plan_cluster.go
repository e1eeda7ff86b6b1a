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
		g.otherCluster(cmp.Or(before.get("name").text(), clusterName(after)))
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

// clusterOf returns the cluster that a Kubernetes resource's provider is seen to be set up from, or "".
func (p *plan) clusterOf(r *planResource) (name, region string) {
	provider := p.Configuration.Providers[p.block(r).Provider]
	host := (&trace{plan: p, wanted: []string{"aws_eks_cluster"}, budget: maxFollowed}).expression(scope{module: moduleSteps(provider.Module)}, provider.Expressions["host"])
	if cluster := onlyOne(host); cluster != nil {
		after := cluster.after()
		return clusterName(after), p.region(after)
	}
	if arn := strings.Split(jsonNode(provider.Expressions["config_context"]).get("constant_value").text(), ":"); len(arn) == 6 && arn[2] == "eks" {
		return identity.LastSegment(arn[5]), arn[3]
	}
	return "", ""
}

func (p *plan) hasSeveralClusters() bool {
	names := map[string]bool{}
	for _, r := range p.clusters {
		if name := r.after().get("name").text(); name != "" {
			names[name] = true
		}
	}
	return len(names) > 1
}
