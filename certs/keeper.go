package certs

import (
	"bytes"
	"context"
	"crypto/x509"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// keeper keeps the caBundle of every webhook in the configuration true.
type keeper struct {
	kube    kubernetes.Interface
	options Options
	log     logr.Logger

	secret, configuration toolscache.SharedInformer
	// serving is the CA of the certificate that this replica serves.
	serving atomic.Pointer[x509.Certificate]
}

func newKeeper(kube kubernetes.Interface, options Options, log logr.Logger) *keeper {
	one := func(from rest.Interface, resource, namespace, name string, kind k8sruntime.Object) toolscache.SharedInformer {
		byName := fields.OneTermEqualSelector("metadata.name", name)
		return toolscache.NewSharedInformer(toolscache.NewListWatchFromClient(from, resource, namespace, byName), kind, 0)
	}
	return &keeper{
		kube: kube, options: options, log: log,
		secret: one(kube.CoreV1().RESTClient(), "secrets", options.Namespace, options.Secret, &corev1.Secret{}),
		configuration: one(kube.AdmissionregistrationV1().RESTClient(), "validatingwebhookconfigurations", "", options.Configuration,
			&registrationv1.ValidatingWebhookConfiguration{}),
	}
}

// only returns the one object of an informer, or nil.
func only[T any](informer toolscache.SharedInformer) *T {
	for _, object := range informer.GetStore().List() {
		if typed, ok := object.(*T); ok {
			return typed
		}
	}
	return nil
}

// lookEvery is how often the caches are compared, which costs no request.
const lookEvery = 100 * time.Millisecond

func (k *keeper) run(ctx context.Context) {
	go k.secret.RunWithContext(ctx)
	go k.configuration.RunWithContext(ctx)
	var settled string
	var settledAt time.Time
	for pause := lookEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		pause = lookEvery
		secret, configuration := only[corev1.Secret](k.secret), only[registrationv1.ValidatingWebhookConfiguration](k.configuration)
		if secret == nil || configuration == nil {
			continue
		}
		// Old CAs age out, so look again now and then even if nothing has changed.
		versions := secret.ResourceVersion + "/" + configuration.ResourceVersion
		if versions == settled && time.Since(settledAt) < 5*time.Second {
			continue
		}
		if err := k.publish(ctx, secret, configuration); err != nil && !apierrors.IsConflict(err) && ctx.Err() == nil {
			k.log.Error(err, "Cannot write the caBundle", "configuration", configuration.Name)
			pause = 2 * time.Second
			continue
		}
		settled, settledAt = versions, time.Now()
	}
}

func (k *keeper) publish(ctx context.Context, secret *corev1.Secret, stored *registrationv1.ValidatingWebhookConfiguration) error {
	current := parse(secret.Data[corev1.TLSCertKey])
	if len(current) == 0 {
		return nil // The authority is about to replace it.
	}
	var have []*x509.Certificate
	for i := range stored.Webhooks {
		have = append(have, parse(stored.Webhooks[i].ClientConfig.CABundle)...)
	}
	want, err := certutil.EncodeCertificates(bundle(current[0], k.serving.Load(), have, min(maxGrace, k.options.LeafLifetime), time.Now())...)
	isStale := func(w registrationv1.ValidatingWebhook) bool { return !bytes.Equal(w.ClientConfig.CABundle, want) }
	if err != nil || !slices.ContainsFunc(stored.Webhooks, isStale) {
		return err
	}
	// The update carries the version that was read, so replicas cannot undo each other's work.
	next := stored.DeepCopy()
	for i := range next.Webhooks {
		next.Webhooks[i].ClientConfig.CABundle = want
	}
	patch, err := client.StrategicMergeFrom(stored, client.MergeFromWithOptimisticLock{}).Data(next)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_, err = k.kube.AdmissionregistrationV1().ValidatingWebhookConfigurations().Patch(ctx, stored.Name, types.StrategicMergePatchType, patch,
		metav1.PatchOptions{FieldManager: "eks-auth-guard"})
	if err == nil {
		k.log.Info("Wrote the caBundle", "configuration", stored.Name, "certificates", len(parse(want)))
	}
	return err
}

// trusts reports whether every webhook's caBundle vouches for a certificate, and by which CA.
// With no configuration nothing calls the guard, so there is no one to wait for.
func (k *keeper) trusts(leaf *x509.Certificate) (issuer *x509.Certificate, trusted bool) {
	if !k.configuration.HasSynced() {
		return nil, false
	}
	configuration := only[registrationv1.ValidatingWebhookConfiguration](k.configuration)
	if configuration == nil {
		return nil, true
	}
	for i := range configuration.Webhooks {
		authorities := parse(configuration.Webhooks[i].ClientConfig.CABundle)
		at := slices.IndexFunc(authorities, func(ca *x509.Certificate) bool { return leaf.CheckSignatureFrom(ca) == nil })
		if at < 0 {
			return nil, false
		}
		issuer = authorities[at]
	}
	return issuer, true
}
