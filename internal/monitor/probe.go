// Package monitor is what serve does at each audit interval: it probes its own webhook and audits the cluster.
package monitor

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"

	"github.com/eks-auth-guard/eks-auth-guard/internal/metrics"
	"github.com/eks-auth-guard/eks-auth-guard/internal/selftest"
)

// retryAfter is the pause after a failed probe. The first may well come before the pod has joined its Service.
const retryAfter = 20 * time.Second

// Probe proves, at each interval, that the API server calls the webhook.
type Probe struct {
	Prober               *selftest.Prober
	Namespace, ConfigMap string
	// Configuration is the name of the ValidatingWebhookConfiguration.
	Configuration string
	Interval      time.Duration
	Log           logr.Logger
}

// Run probes until the context ends.
func (p *Probe) Run(ctx context.Context) {
	for failures, lastCause := 0, ""; ; {
		outcome := p.Prober.ConfigMap(ctx, p.Namespace, p.ConfigMap)
		if ctx.Err() != nil {
			return
		}
		pause := p.Interval
		if outcome.Called {
			metrics.ProbeSuccess.WithLabelValues().Set(1)
			failures, lastCause = 0, ""
		} else {
			metrics.ProbeSuccess.WithLabelValues().Set(0)
			if failures++; failures <= 3 {
				pause = min(pause, retryAfter)
			}
			if cause := p.Prober.Diagnose(ctx, p.Configuration, outcome); cause != lastCause {
				p.Log.Error(errors.New(cause), "The API server did not call the webhook for a probe")
				lastCause = cause
			}
		}
		if !sleep(ctx, pause) {
			return
		}
	}
}

// sleep reports whether the pause ended before the context did.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
