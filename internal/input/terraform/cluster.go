package terraform

import (
	"cmp"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/terraform/plan"
)

const clusterType = "aws_eks_cluster"

// clusters returns those that the plan manages, and that will exist after it.
func (a applying) clusters() []build.Cluster {
	var clusters []build.Cluster
	for _, r := range a.OfType(clusterType) {
		if !r.IsData() {
			v := a.after(r)
			clusters = append(clusters, build.Cluster{Name: v.ownClusterName(), Region: v.region(), Mode: v.newClustersMode()})
		}
	}
	return clusters
}

// hasSeveralClusters counts those that the plan only looks up, too.
func (a applying) hasSeveralClusters() bool {
	names := map[string]bool{}
	for _, r := range a.OfType(clusterType) {
		if name := a.after(r).Get("name").Text(); name != "" {
			names[name] = true
		}
	}
	return len(names) > 1
}

func (a applying) addCluster(r *plan.Resource) {
	before, after := a.before(r), a.after(r)
	switch {
	case r.Destroys() && !a.b.New && a.b.Is(before.ownClusterName(), before.region()):
		a.b.Count("cluster")
		a.b.DestroyCluster()
	case r.Actions().Delete() || !a.b.Is(after.ownClusterName(), after.region()):
		a.b.SkipOtherCluster(cmp.Or(before.Get("name").Text(), after.ownClusterName()))
	default:
		a.b.Count("cluster")
		setMode(a.b, before, after)
		addAutoModeRole(a.b, before, after)
	}
}

func setMode(b *build.Builder, before, after values) {
	switch {
	case after.mode() == "" && after.IsUnknown(modePath...) && after.Resource.Actions().Update():
		after.reportUnknown("the authentication mode")
	case after.mode() != "" && after.mode() != before.mode():
		b.SetMode(identity.ModeChange{Mode: after.mode(), Source: after.source()})
	}
}

func addAutoModeRole(b *build.Builder, before, after values) {
	rolePath := []string{"compute_config", "0", "node_role_arn"}
	compute := after.Get("compute_config", "0")
	hasBuiltInPools := compute.Get("enabled").IsTrue() && len(compute.Get("node_pools").Items()) > 0
	roleIsNew := b.New || after.Get(rolePath...).Text() != before.Get(rolePath...).Text()
	if !hasBuiltInPools || !roleIsNew {
		return
	}
	if arn, ok := after.role(rolePath...); ok && arn != "" {
		b.AddAutoModeRole(arn, after.source())
	}
}
