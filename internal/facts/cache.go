package facts

import (
	"context"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// CacheOptions configures a controller-runtime cache to hold aws-auth alone, and Nodes and classes trimmed.
func CacheOptions() cache.Options {
	onlyAWSAuth := fields.OneTermEqualSelector("metadata.name", identity.AWSAuthName)
	return cache.Options{
		ByObject: map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {
			Namespaces: map[string]cache.Config{identity.AWSAuthNamespace: {FieldSelector: onlyAWSAuth}},
		}, &certificatesv1.CertificateSigningRequest{}: {Field: servingSigner}},
		DefaultTransform:             trim,
		DefaultUnsafeDisableDeepCopy: new(true),
		NewInformer: func(
			source toolscache.ListerWatcher, kind k8sruntime.Object, resync time.Duration, indexers toolscache.Indexers,
		) toolscache.SharedIndexInformer {
			if _, isNode := kind.(*corev1.Node); isNode {
				source = pagedNodes(toolscache.ToListerWatcherWithContext(source))
			}
			return toolscache.NewSharedIndexInformer(source, kind, resync, indexers)
		},
	}
}

func trim(object any) (any, error) {
	switch o := object.(type) {
	case *corev1.Node:
		return trimNode(o), nil
	case *unstructured.Unstructured:
		delete(o.Object, "status")
		o.SetManagedFields(nil)
		unstructured.RemoveNestedField(o.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	case client.Object:
		o.SetManagedFields(nil)
	}
	return object, nil
}

// pagedNodes trims Nodes a page at a time. Where lists are not streamed, an informer would hold every Node
// in full before it trimmed the first, and a list from the API server's watch cache ignores the page size.
func pagedNodes(source toolscache.ListerWatcherWithContext) toolscache.ListerWatcher {
	return &toolscache.ListWatch{
		WatchFuncWithContext: source.WatchWithContext,
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (k8sruntime.Object, error) {
			all := &metav1.List{}
			for options := (metav1.ListOptions{Limit: pageSize}); ; {
				object, err := source.ListWithContext(ctx, options)
				page, isList := object.(*corev1.NodeList)
				if err != nil || !isList {
					return object, err
				}
				for i := range page.Items {
					all.Items = append(all.Items, k8sruntime.RawExtension{Object: trimNode(&page.Items[i])})
				}
				all.ResourceVersion, options.Continue = page.ResourceVersion, page.Continue
				if page.Continue == "" {
					return all, nil
				}
			}
		},
	}
}
