package selftest

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certutil "k8s.io/client-go/util/cert"
)

// Diagnose names the likeliest reason why a dry run was not echoed, and what to do about it.
// configuration is the name of the ValidatingWebhookConfiguration.
func (p *Prober) Diagnose(ctx context.Context, configuration string, outcome Outcome) string {
	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	said := ""
	if outcome.Err != nil {
		said = outcome.Err.Error()
		if !strings.Contains(said, "failed calling webhook") {
			if apierrors.IsForbidden(outcome.Err) {
				return "The dry run was refused before the guard could see it (" + said + "). " +
					"Use a user who may patch this object, or --probe-configmap."
			}
			return "The dry run failed: " + said
		}
	}
	cause := p.likelyCause(ctx, configuration, outcome, said)
	if said != "" {
		cause += " The API server said: " + said
	}
	return cause
}

func (p *Prober) likelyCause(ctx context.Context, name string, outcome Outcome, said string) string {
	configuration, err := p.kube.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err) || err == nil && len(configuration.Webhooks) == 0:
		return fmt.Sprintf("There is no ValidatingWebhookConfiguration %q. "+
			"Install the guard, or give the right name with --webhook-configuration.", name)
	case err != nil:
		return "The call failed. A wait of seconds points to a security group, and a quick failure to the certificate or to no ready pod. " +
			"To know more, run selftest as a user who may read the ValidatingWebhookConfiguration."
	}
	hook := configuration.Webhooks[0]
	service, port := hook.ClientConfig.Service, "9443"
	logs := "Look at the guard's log."
	if service != nil {
		logs = fmt.Sprintf("Look at: kubectl -n %s logs -l app.kubernetes.io/name=eks-auth-guard", service.Namespace)
		ready, target, known := p.endpoints(ctx, service)
		port = cmp.Or(target, port)
		if known && !ready {
			return fmt.Sprintf("The Service %s/%s has no ready endpoints, so no pod of the guard is ready. "+
				"Look at: kubectl -n %[1]s get pods", service.Namespace, service.Name)
		}
	}
	timeout := 10 * time.Second
	if hook.TimeoutSeconds != nil {
		timeout = time.Duration(*hook.TimeoutSeconds) * time.Second
	}
	authorities, _ := certutil.ParseCertsPEM(hook.ClientConfig.CABundle)
	switch {
	case len(authorities) == 0:
		return "The webhook's caBundle holds no certificate, so the API server cannot trust the guard. " +
			"The guard fills it in, or cert-manager's cainjector does. " + logs
	case !slices.ContainsFunc(authorities, func(c *x509.Certificate) bool { return time.Now().Before(c.NotAfter) }):
		return "Every certificate in the webhook's caBundle has expired. " + logs
	case outcome.Took >= timeout*9/10:
		return "The call timed out, which points to a security group or a NetworkPolicy. " +
			"Allow TCP " + port + " from the cluster's security group to the nodes; with an overlay CNI, set hostNetwork."
	case strings.Contains(said, "x509") || strings.Contains(said, "tls:"):
		return "The guard's certificate is not one that the caBundle vouches for. " + logs
	case strings.Contains(said, "connection refused") || strings.Contains(said, "no endpoints"):
		return "Nothing listens at the Service's endpoints, so the guard is down. " + logs
	}
	return "The call failed at once, or was never made. Either the guard is down, " +
		"or its certificate does not match the caBundle (its log would show TLS handshake errors), " +
		"or the configuration's rules no longer match this object. " + logs
}

// endpoints reports whether a Service has a ready endpoint, and its port, where that can be known.
func (p *Prober) endpoints(ctx context.Context, service *registrationv1.ServiceReference) (ready bool, port string, known bool) {
	stored, err := p.kube.CoreV1().Services(service.Namespace).Get(ctx, service.Name, metav1.GetOptions{})
	if err != nil || stored.Spec.Type == corev1.ServiceTypeExternalName {
		return false, "", apierrors.IsNotFound(err)
	}
	ofService := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name}
	list, err := p.kube.DiscoveryV1().EndpointSlices(service.Namespace).List(ctx, ofService)
	if err != nil {
		return false, "", false
	}
	isReady := func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready }
	for i := range list.Items {
		slice := &list.Items[i]
		ready = ready || slices.ContainsFunc(slice.Endpoints, isReady)
		if len(slice.Ports) > 0 && slice.Ports[0].Port != nil {
			port = strconv.Itoa(int(*slice.Ports[0].Port))
		}
	}
	return ready, port, true
}
