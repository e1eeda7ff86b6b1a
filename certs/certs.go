// Package certs gives the webhook a serving certificate that renews itself, and keeps the API server trusting it.
package certs

import (
	"context"
	"crypto/tls"
	"fmt"
	"path/filepath"
	"time"

	cmtls "github.com/cert-manager/cert-manager/pkg/server/tls"
	"github.com/cert-manager/cert-manager/pkg/server/tls/authority"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
)

// Source supplies the serving certificate while Start runs.
type Source interface {
	Start(ctx context.Context) error
	GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error)
}

// FromDirectory serves tls.crt and tls.key, and follows them as they are replaced.
func FromDirectory(directory string) (Source, error) {
	watcher, err := certwatcher.New(filepath.Join(directory, corev1.TLSCertKey), filepath.Join(directory, corev1.TLSPrivateKeyKey))
	if err != nil {
		return nil, fmt.Errorf("reading tls.crt and tls.key in %s: %w", directory, err)
	}
	return watcher, nil
}

// Options say where a self-managed certificate is kept and used.
type Options struct {
	Namespace, Secret, Service string
	// Configuration is the name of the ValidatingWebhookConfiguration.
	Configuration string
	CALifetime    time.Duration
	LeafLifetime  time.Duration
}

// minLeafLifetime leaves the last third of a certificate's life longer than the wait for its successor.
const minLeafLifetime = 15 * time.Second

// SelfManaged keeps a CA in one Secret that all replicas share, signs a certificate that never leaves memory,
// and writes the CA into the configuration's caBundle.
func SelfManaged(config *rest.Config, options Options, log logr.Logger) (Source, error) {
	if options.LeafLifetime < minLeafLifetime || options.CALifetime < 3*options.LeafLifetime {
		return nil, fmt.Errorf("the certificate's lifetime (%s) must be at least %s, and the CA's (%s) at least three times that",
			options.LeafLifetime, minLeafLifetime, options.CALifetime)
	}
	kube, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &cmtls.DynamicSource{
		DNSNames: []string{options.Service + "." + options.Namespace + ".svc"},
		Authority: &publishedAuthority{
			keeper: newKeeper(kube, options, log),
			Authority: &authority.DynamicAuthority{
				SecretNamespace: options.Namespace, SecretName: options.Secret, RESTConfig: config,
				SecretLabels: map[string]string{"app.kubernetes.io/name": "eks-auth-guard", "app.kubernetes.io/managed-by": "eks-auth-guard"},
				CommonName:   "eks-auth-guard", CADuration: options.CALifetime, LeafDuration: options.LeafLifetime,
			},
			stopped: make(chan struct{}),
		},
	}, nil
}
