// Package gate removes a startup taint from each node once its serving certificate is issued. It never approves a request.
//
// It keeps nothing in memory: each decision follows from the Node, its requests and the clock. So replicas
// need no leader, and a restart loses no time.
package gate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-logr/logr"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/eks-auth-guard/eks-auth-guard/internal/events"
	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/metrics"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

const byNode = "subject.node"

// Gate releases nodes.
type Gate struct {
	Taint string
	// Timeout is the age at which a Node is released without a certificate.
	Timeout time.Duration
	// Cache must be built with facts.CacheOptions.
	Cache  cache.Cache
	Client client.Writer
	Record func(events.Event)
	Log    logr.Logger
}

// Run releases nodes until the context ends.
func (g *Gate) Run(ctx context.Context) error {
	requestedNode := func(object client.Object) []string {
		if request, ok := object.(*certificatesv1.CertificateSigningRequest); ok {
			return []string{facts.RequestedNode(request)}
		}
		return nil
	}
	if err := g.Cache.IndexField(ctx, &certificatesv1.CertificateSigningRequest{}, byNode, requestedNode); err != nil {
		return err
	}
	// A right that is missing must not end the process, which is the webhook's too, so the wait for the cache has no end.
	options := controller.Options{Reconciler: g, Logger: g.Log, MaxConcurrentReconciles: 8, CacheSyncTimeout: math.MaxInt64}
	c, err := controller.NewUnmanaged("gate", options)
	if err != nil {
		return err
	}
	err = errors.Join(
		c.Watch(source.Kind(g.Cache, &corev1.Node{}, &handler.TypedEnqueueRequestForObject[*corev1.Node]{})),
		c.Watch(source.Kind(g.Cache, &certificatesv1.CertificateSigningRequest{}, handler.TypedEnqueueRequestsFromMapFunc(
			func(_ context.Context, request *certificatesv1.CertificateSigningRequest) []reconcile.Request {
				return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: facts.RequestedNode(request)}}}
			}))),
	)
	if err != nil {
		return err
	}
	return c.Start(ctx)
}

// Reconcile releases one node, if it is time to.
func (g *Gate) Reconcile(ctx context.Context, key reconcile.Request) (reconcile.Result, error) {
	var node corev1.Node
	if err := g.Cache.Get(ctx, key.NamespacedName, &node); err != nil || !hasTaint(&node, g.Taint) {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	var requests certificatesv1.CertificateSigningRequestList
	if err := g.Cache.List(ctx, &requests, client.MatchingFields{byNode: node.Name}); err != nil {
		return reconcile.Result{}, err
	}
	obstacle := obstacleOf(&node, requests.Items)
	if left := time.Until(node.CreationTimestamp.Add(g.Timeout)); obstacle != "" && left > 0 {
		return reconcile.Result{RequeueAfter: left}, nil
	}

	// The patch replaces the list of taints, so it holds only for the version that was read. If the Node has
	// changed since, its watch brings it here again.
	released := node.DeepCopy()
	released.Spec.Taints = slices.DeleteFunc(released.Spec.Taints, func(t corev1.Taint) bool { return t.Key == g.Taint })
	patch := client.MergeFromWithOptions(&node, client.MergeFromWithOptimisticLock{})
	if err := g.Client.Patch(ctx, released, patch); apierrors.IsConflict(err) {
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if obstacle == "" {
		metrics.GateReleases.WithLabelValues("issued").Inc()
		g.Log.Info("Released a node", "node", node.Name)
		return reconcile.Result{}, nil
	}
	metrics.GateReleases.WithLabelValues("timeout").Inc()
	g.Log.Info("Released a node on its timeout", "node", node.Name, "cause", obstacle)
	g.Record(events.Event{
		Regarding: corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: released.UID},
		Reason:    "GateTimedOut", Action: "Release",
		Note: phrase.Printable(fmt.Sprintf("Removed the taint %s from %s after %s, although %s. "+
			"Fix: run eks-auth-guard audit; if that finds nothing, read the kubelet's and Karpenter's logs.",
			g.Taint, node.Name, g.Timeout, obstacle)),
	})
	return reconcile.Result{}, nil
}

func hasTaint(node *corev1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
}
