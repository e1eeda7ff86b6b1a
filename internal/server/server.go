// Package server puts the long-running guard together on a controller-runtime manager.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/eks-auth-guard/eks-auth-guard/certs"
	"github.com/eks-auth-guard/eks-auth-guard/internal/events"
	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/metrics"
	"github.com/eks-auth-guard/eks-auth-guard/webhook"
)

// Options are the settings of serve.
type Options struct {
	Config  *rest.Config
	Facts   *facts.Reader
	Webhook webhook.Options
	Log     logr.Logger

	WebhookAddress, HealthAddress, MetricsAddress string
	// CertDir holds the serving certificate. If it is empty, Certs says how to make one.
	CertDir string
	Certs   certs.Options

	// AuditInterval is the time between probes and audits, or 0. ProbeConfigMap is in the guard's namespace.
	AuditInterval  time.Duration
	ProbeConfigMap string
	// GateTaint is the startup taint to remove, or "" for no gate.
	GateTaint   string
	GateTimeout time.Duration
}

// Run serves until the context ends.
func Run(ctx context.Context, o *Options) error {
	host, port, err := splitAddress(o.WebhookAddress)
	if err != nil {
		return err
	}
	source, err := certificateSource(o)
	if err != nil {
		return err
	}
	listener := ctrlwebhook.NewServer(ctrlwebhook.Options{
		Host: host, Port: port,
		TLSOpts: []func(*tls.Config){func(c *tls.Config) {
			c.GetCertificate, c.MinVersion = source.GetCertificate, tls.VersionTLS12
			// Under HTTP/2, a body that waits its turn would use up the window of all the others on its connection.
			c.NextProtos = []string{"http/1.1"}
		}},
	})
	mgr, err := manager.New(o.Config, manager.Options{
		Logger: o.Log, Cache: facts.CacheOptions(), WebhookServer: listener,
		HealthProbeBindAddress: o.HealthAddress, Metrics: metricsserver.Options{BindAddress: o.MetricsAddress},
	})
	if err != nil {
		return fmt.Errorf("starting against the Kubernetes API server at %s: %w", o.Config.Host, err)
	}
	kube, err := kubernetes.NewForConfigAndClient(o.Config, mgr.GetHTTPClient())
	if err != nil {
		return err
	}

	// The recorder outlives the manager, so that the last requests' Events are written too.
	recorder := events.NewRecorder(kube, o.Log)
	recording, stopRecording := context.WithCancel(context.WithoutCancel(ctx))
	var recorded sync.WaitGroup
	recorded.Go(func() { recorder.Run(recording) })
	defer recorded.Wait()
	defer stopRecording()

	o.Facts.Watch(mgr.GetCache(), o.Log)
	o.Webhook.Facts, o.Webhook.Record, o.Webhook.Log = o.Facts, recorder.Record, o.Log
	mgr.GetWebhookServer().Register("/validate", outlastingShutdown(ctx, webhook.New(o.Webhook)))
	metrics.TrackFactsAge(o.Facts.InfoReadAt)
	metrics.TrackCertificate(source.GetCertificate)

	listening := whenCertified(source, listener.StartedChecker())
	err = errors.Join(
		mgr.Add(onceReady(background(o, mgr, kube, recorder), listening, o.Facts.Ready)),
		mgr.Add(manager.RunnableFunc(source.Start)),
		mgr.Add(manager.RunnableFunc(o.Facts.Run)),
		mgr.AddHealthzCheck("process", healthz.Ping),
		mgr.AddReadyzCheck("listener", listening),
		mgr.AddReadyzCheck("facts", o.Facts.Ready),
	)
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// outlastingShutdown passes on a request's cancellation only if that comes from its caller. controller-runtime also cancels
// requests as it shuts down, and would so let their changes through. They are bounded anyway.
func outlastingShutdown(serving context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
		defer cancel()
		stop := context.AfterFunc(r.Context(), func() {
			if serving.Err() == nil {
				cancel()
			}
		})
		defer stop()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func splitAddress(address string) (string, int, error) {
	host, digits, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(digits, 10, 16)
	if err != nil || portErr != nil || port == 0 {
		return "", 0, fmt.Errorf("--webhook-bind-address is %q, and must be [HOST]:PORT, such as :9443", address)
	}
	return host, int(port), nil
}

func certificateSource(o *Options) (certs.Source, error) {
	if o.CertDir != "" {
		return certs.FromDirectory(o.CertDir)
	}
	return certs.SelfManaged(o.Config, o.Certs, o.Log)
}

// whenCertified holds a check back until there is a certificate, so that probes do not fill the log with failed handshakes.
func whenCertified(source certs.Source, check healthz.Checker) healthz.Checker {
	return func(request *http.Request) error {
		if _, err := source.GetCertificate(nil); err != nil {
			return fmt.Errorf("no serving certificate yet: %w", err)
		}
		return check(request)
	}
}
