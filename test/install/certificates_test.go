package install

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// traffic sends denied dry runs through the API server, each on a fresh connection to the guard, until it is stopped.
func traffic(r *release, service *rig.Balancer) (stop func() (sent int, lost []string)) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	var sent int
	var lost []string
	go func() {
		defer close(stopped)
		for ; ; sent++ {
			select {
			case <-stopping:
				return
			default:
			}
			if err := r.Gives("deny aws-auth-unreadable", scenario.AWSAuth("["))(); err != nil {
				lost = append(lost, err.Error())
			}
			service.HangUp()
		}
	}()
	return func() (int, []string) {
		close(stopping)
		<-stopped
		return sent, lost
	}
}

// served returns the certificate that a guard shows, which the given CA must vouch for.
func served(guard *rig.Guard, authority []byte) (*x509.Certificate, error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: name + "." + name + ".svc"}}
	connection, err := dialer.DialContext(context.Background(), "tcp", guard.Webhook)
	secure, ok := connection.(*tls.Conn)
	if err != nil || !ok {
		return nil, err
	}
	return secure.ConnectionState().PeerCertificates[0], secure.Close()
}

func TestThreeReplicasShareOneCAAndLoseNoRequestAsItRotates(t *testing.T) {
	r := newRelease(t)
	r.helm("install", "webhook.failurePolicy=Fail", "auditInterval=0", "certificates.lifetime=18s", "certificates.caLifetime=54s")
	var guards []*rig.Guard
	for range 3 {
		guards = append(guards, r.launch(rig.FreeAddress()))
	}
	for _, guard := range guards {
		rig.Must(t, guard.WaitReady())
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name + "-ca"}}
	// agreed waits until the Secret holds a CA other than old, and every replica serves a certificate of it.
	agreed := func(old []byte) []byte {
		rig.Eventually(t, func() error {
			if err := r.Client.Get(t.Context(), client.ObjectKeyFromObject(secret), secret); err != nil || bytes.Equal(secret.Data["ca.crt"], old) {
				return cmp.Or(err, errors.New("the CA is still the old one"))
			}
			var err error
			for _, guard := range guards {
				_, failure := served(guard, secret.Data["ca.crt"])
				err = errors.Join(err, failure)
			}
			return err
		})
		return bytes.Clone(secret.Data["ca.crt"])
	}
	onlyTrusts := func(authority []byte) func() error {
		return func() error {
			for _, hook := range r.configuration().Webhooks {
				if !bytes.Equal(hook.ClientConfig.CABundle, authority) {
					return fmt.Errorf("the caBundle of %s is not the Secret's CA alone", hook.Name)
				}
			}
			return nil
		}
	}
	first := agreed(nil)
	rig.Must(t, onlyTrusts(first)())

	service := rig.NewBalancer(t, r.address, guards...)
	stop := traffic(r, service)
	leaf, err := served(guards[0], first)
	rig.Must(t, err)
	rig.Eventually(t, func() error {
		if next, err := served(guards[0], first); err != nil || next.Equal(leaf) {
			return cmp.Or(err, errors.New("the certificate has not been renewed"))
		}
		return nil
	})
	second := agreed(first)
	rig.Must(t, r.Client.Delete(t.Context(), secret))
	third := agreed(second)
	rig.Eventually(t, onlyTrusts(third))
	sent, lost := stop()
	if t.Logf("%d requests, each on a fresh connection", sent); sent < 100 || len(lost) > 0 {
		t.Fatalf("of %d requests, %d were lost: %v", sent, len(lost), lost)
	}

	r.must("kubectl", "patch", "validatingwebhookconfiguration", name, "--type=json", "-p",
		`[{"op":"remove","path":"/webhooks/0/clientConfig/caBundle"},{"op":"remove","path":"/webhooks/1/clientConfig/caBundle"}]`)
	rig.Eventually(t, onlyTrusts(third))
	service.HangUp()
	rig.Eventually(t, r.Gives("deny role-not-mapped", dropManaged))
}
