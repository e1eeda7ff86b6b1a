package facts

import (
	"cmp"
	"context"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var classResources = []resource{
	{identity.KarpenterGroup, "ec2nodeclasses", identity.KarpenterKind, []string{"v1", "v1beta1"}},
	{identity.AutoModeGroup, "nodeclasses", identity.AutoModeKind, []string{"v1"}},
}

// ClassObject is an EC2NodeClass or an Auto Mode NodeClass, in any version.
type ClassObject struct {
	Metadata Metadata           `json:"metadata"`
	Spec     identity.ClassSpec `json:"spec"`
	Status   struct {
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

// Class returns what the object means for identity.
func (o *ClassObject) Class(apiVersion string) identity.NodeClass {
	class := identity.NewNodeClass(apiVersion, o.Metadata.Name, &o.Spec)
	class.AllowUntil, class.Terminating = o.Metadata.Annotations.AllowUntil, o.Metadata.DeletionTimestamp != nil
	for _, c := range o.Status.Conditions {
		// Ready only sums up the others.
		if c.Status == string(metav1.ConditionFalse) && (c.Type != "Ready" || len(o.Status.Conditions) == 1) {
			class.Failing = append(class.Failing, c.Type+": "+cmp.Or(c.Message, c.Reason))
		}
	}
	return class
}

// classList is the classes of one kind, and the version in which they are served.
type classList struct {
	classes []identity.NodeClass
	version string
}

func (s *Session) nodeClasses(ctx context.Context) identity.Fact[[]identity.NodeClass] {
	kinds := make([]identity.Fact[[]identity.NodeClass], len(classResources))
	eachOf(classResources, func(i int, r resource) { kinds[i] = s.classesOf(ctx, r) })
	all := joined(kinds)
	if all.Failure == nil {
		s.memory.change(func(c *identity.Cluster) { c.Classes = newer(c.Classes, all) })
	}
	return all
}

func (s *Session) classesOf(ctx context.Context, r resource) identity.Fact[[]identity.NodeClass] {
	list, at, err := s.classes.read(ctx, s.Arrived, r.plural, func(ctx context.Context) (classList, error) {
		objects, version, err := listCustom[ClassObject](ctx, s.kube, r)
		list := classList{version: version}
		for i := range objects {
			list.classes = append(list.classes, objects[i].Class(r.group+"/"+version))
		}
		return list, err
	})
	if err == nil {
		if s.watch != nil {
			s.watch.follow(r, list.version)
		}
		return known(list.classes, at)
	}
	last := recall(&s.memory, func(c *identity.Cluster) identity.Fact[[]identity.NodeClass] { return c.Classes })
	last.Value = slices.DeleteFunc(slices.Clone(last.Value), func(c identity.NodeClass) bool { return c.Kind() != r.kind })
	if s.watch != nil {
		if cached := s.watch.classesOf(r); cached.Decided() && last.Decided() {
			last.Value = cached.Value
		}
	}
	return orLastKnown(last, s.kubeFailure("list "+r.plural+"."+r.group, err))
}

// joined makes one list of several. It is only as sure as the least sure of them.
func joined[T any](lists []identity.Fact[[]T]) identity.Fact[[]T] {
	all := known([]T{}, lists[0].ReadAt)
	for _, list := range lists {
		all.Value = append(all.Value, list.Value...)
		if list.ReadAt.Before(all.ReadAt) {
			all.ReadAt = list.ReadAt
		}
		if !list.Decided() {
			all.State, all.Failure = identity.Unknown, list.Failure
		}
		all.Failure = cmp.Or(all.Failure, list.Failure)
	}
	return all
}

// OneOfEachClass returns the API path of one class of each kind that has any, by the class's kind and name.
func OneOfEachClass(ctx context.Context, kube kubernetes.Interface) (map[string]string, error) {
	paths := map[string]string{}
	for _, r := range classResources {
		objects, version, err := listCustom[ClassObject](ctx, kube, r)
		if err != nil {
			return paths, err
		}
		if len(objects) > 0 {
			name := objects[0].Metadata.Name
			paths[r.kind+" "+name] = path.Join("/apis", r.group, version, r.plural, name)
		}
	}
	return paths, nil
}
