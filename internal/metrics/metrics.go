// Package metrics holds the guard's Prometheus metrics. Their names and labels are a promise to users.
package metrics

import (
	"cmp"
	"crypto/tls"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
)

const namespace = "eks_auth_guard"

var factory = promauto.With(ctrlmetrics.Registry)

// The metrics. docs/operations.md describes each.
var (
	Decisions = factory.NewCounterVec(prometheus.CounterOpts{
		Namespace: namespace, Name: "decisions_total", Help: "Admission requests answered, by kind of object and verdict.",
	}, []string{"kind", "verdict", "dry_run"})

	Findings = factory.NewCounterVec(prometheus.CounterOpts{
		Namespace: namespace, Name: "findings_total",
		Help: "Findings on real writes, by rule and outcome: denied, warned, or the exemption that applied.",
	}, []string{"rule", "outcome"})

	DecisionSeconds = factory.NewHistogramVec(prometheus.HistogramOpts{
		Namespace: namespace, Name: "decision_duration_seconds", Help: "Time to answer, by whether facts came from memory or were read afresh.",
		Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2, 3, 5},
	}, []string{"facts"})

	awsCalls = factory.NewCounterVec(prometheus.CounterOpts{
		Namespace: namespace, Name: "aws_calls_total", Help: "AWS calls, by IAM action.",
	}, []string{"action"})

	awsErrors = factory.NewCounterVec(prometheus.CounterOpts{
		Namespace: namespace, Name: "aws_errors_total",
		Help: "AWS calls that failed, by IAM action and error code. Not-found answers are not failures.",
	}, []string{"action", "code"})

	// ProbeSuccess has no labels. It is a vector so that it is absent until the first probe.
	ProbeSuccess = factory.NewGaugeVec(prometheus.GaugeOpts{
		Namespace: namespace, Name: "probe_success", Help: "1 if the API server called the webhook for the last probe, else 0.",
	}, nil)

	AuditFindings = factory.NewGaugeVec(prometheus.GaugeOpts{
		Namespace: namespace, Name: "audit_findings", Help: "Findings of the last audit, by rule, role and severity.",
	}, []string{"rule", "role", "severity"})

	AuditTime = factory.NewGaugeVec(prometheus.GaugeOpts{
		Namespace: namespace, Name: "audit_last_success_timestamp_seconds", Help: "When the last audit that could read EKS and Kubernetes began.",
	}, nil)

	GateReleases = factory.NewCounterVec(prometheus.CounterOpts{
		Namespace: namespace, Name: "gate_releases_total", Help: "Nodes released from the startup taint, by reason: issued or timeout.",
	}, []string{"reason"})
)

// ObserveAWSCall counts one call.
func ObserveAWSCall(action, errorCode string) {
	awsCalls.WithLabelValues(action).Inc()
	notFound := strings.HasSuffix(errorCode, "NotFoundException") || errorCode == "NoSuchEntity"
	if errorCode != "" && (!notFound || action == "eks:DescribeCluster") {
		awsErrors.WithLabelValues(action, errorCode).Inc()
	}
}

// TrackFactsAge publishes the age of the last known facts. Until there are any it counts from now.
func TrackFactsAge(readAt func() time.Time) {
	started := time.Now()
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Namespace: namespace, Name: "facts_age_seconds",
		Help: "Time since the cluster was last read from EKS, or since the start if it never was.",
	}, func() float64 { return time.Since(cmp.Or(readAt(), started)).Seconds() })
}

// TrackCertificate publishes the expiry of the serving certificate.
func TrackCertificate(get func(*tls.ClientHelloInfo) (*tls.Certificate, error)) {
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Namespace: namespace, Name: "certificate_expiry_timestamp_seconds", Help: "When the serving certificate expires; 0 while there is none.",
	}, func() float64 {
		if certificate, err := get(nil); err == nil && certificate != nil && certificate.Leaf != nil {
			return float64(certificate.Leaf.NotAfter.Unix())
		}
		return 0
	})
}
