package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/eks-auth-guard/eks-auth-guard/internal/monitor"
	"github.com/eks-auth-guard/eks-auth-guard/internal/selftest"
)

// background returns the loops that the options turn on.
func background(o *Options, kube kubernetes.Interface) []func(context.Context) {
	var loops []func(context.Context)
	if o.AuditInterval > 0 {
		probe := &monitor.Probe{
			Prober: selftest.NewProber(kube), Namespace: o.Certs.Namespace, ConfigMap: o.ProbeConfigMap,
			Configuration: o.Certs.Configuration, Interval: o.AuditInterval, Log: o.Log,
		}
		loops = append(loops, probe.Run)
	}
	return loops
}

// onceReady runs the loops from when the checks first pass.
func onceReady(loops []func(context.Context), checks ...healthz.Checker) manager.RunnableFunc {
	return func(ctx context.Context) error {
		for len(loops) > 0 && slices.ContainsFunc(checks, func(check healthz.Checker) bool { return check(nil) != nil }) {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(100 * time.Millisecond):
			}
		}
		var running sync.WaitGroup
		for _, loop := range loops {
			running.Go(func() { loop(ctx) })
		}
		running.Wait()
		return nil
	}
}
