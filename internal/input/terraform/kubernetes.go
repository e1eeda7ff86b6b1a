package terraform

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/terraform/plan"
	"github.com/eks-auth-guard/eks-auth-guard/internal/objects"
)

// keysType owns only the keys of a ConfigMap that it lists, and replaces each of them whole.
const keysType = "kubernetes_config_map_v1_data"

// kubernetesTypes are the resources that can hold a Kubernetes object. Each returns nil for one that has no bearing on identity.
var kubernetesTypes = map[string]func(*build.Builder, values) objects.Content{
	"kubernetes_config_map":    readConfigMap,
	"kubernetes_config_map_v1": readConfigMap,
	keysType:                   readConfigMap,
	"kubernetes_manifest":      readManifest,
	"kubectl_manifest":         readKubectlManifest,
}

// objectChange is what a plan does to one resource that holds an object. Either side may be nil.
type objectChange struct {
	*plan.Resource
	old, next objects.Content
	// destroysOld is set if the old object is destroyed, unless it is aws-auth and is then written anew.
	destroysOld bool
}

// removal returns how destroying the resource acts: it takes away its object, or only the keys that it owns.
func (c objectChange) removal() identity.EditOp {
	if c.Type == keysType {
		return identity.RemoveKeys
	}
	return identity.Delete
}

// addKubernetes adds the removals first, then whole objects, and then keys, as the plan's author means them.
func (a applying) addKubernetes(resources []*plan.Resource) {
	var changes []objectChange
	severalClusters := a.hasSeveralClusters()
	for _, r := range resources {
		if change, ours := a.readObjectChange(r, severalClusters); ours {
			changes = append(changes, change)
		}
	}
	for _, c := range changes {
		if c.destroysOld {
			a.b.AddObject(c.old, c.removal())
		}
	}
	for _, ownsOnlyKeys := range []bool{false, true} {
		for _, c := range changes {
			if c.next != nil && (c.Type == keysType) == ownsOnlyKeys {
				a.b.AddObject(c.next, identity.SetKeys)
			}
		}
	}
	a.addRaces(changes)
}

// readObjectChange returns false, and counts or reports the resource, if it holds no object of the target's that matters.
func (a applying) readObjectChange(r *plan.Resource, severalClusters bool) (objectChange, bool) {
	c := objectChange{Resource: r}
	cluster, region := a.providersCluster(r)
	if cluster != "" && !a.b.Is(cluster, region) {
		a.b.SkipOtherCluster(cluster)
		return c, false
	}
	read, before := kubernetesTypes[r.Type], a.before(r)
	if !before.IsNull() && !a.b.New {
		c.old = read(a.b, before)
	}
	if !r.Actions().Delete() {
		c.next = read(a.b, a.after(r))
	}
	switch {
	case c.old == nil && c.next == nil:
		a.b.Skip(1)
		return c, false
	case cluster == "" && severalClusters:
		a.b.AddUnresolved(build.Unresolved{
			Source: a.source(r), Reason: "the plan has several clusters, and which of them " + r.Address + " is for cannot be told",
			Fix: "Set its provider's host directly from the cluster's resource or data source.",
		})
		return c, false
	}
	oldAuth, wasAWSAuth := c.old.(*objects.AWSAuth)
	nextAuth, isAWSAuth := c.next.(*objects.AWSAuth)
	if wasAWSAuth && isAWSAuth {
		nextAuth.RemovedKeys = oldAuth.Keys() // It sets the keys that it has, and removes those that it had.
	}
	writtenAnew := isAWSAuth && r.Actions().DestroyBeforeCreate()
	c.destroysOld = c.old != nil && r.Destroys() && !before.Get("apply_only").IsTrue() && !writtenAnew
	return c, true
}
