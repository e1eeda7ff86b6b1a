package certs

import (
	"context"
	"crypto/x509"
	"fmt"
	"time"

	cmtls "github.com/cert-manager/cert-manager/pkg/server/tls"
	"github.com/cert-manager/cert-manager/pkg/server/tls/authority"
	"golang.org/x/sync/errgroup"
)

const (
	// settleTime is for every API server to see a new caBundle. It also covers a clock that is slightly behind,
	// since the library does not backdate its certificates.
	settleTime = 2 * time.Second
	// publishWait is how long Sign waits for the caBundle before it gives up, to be logged and called again.
	publishWait = 15 * time.Second
)

// publishedAuthority hands out a certificate only once the API server trusts its CA. The library alone would
// overwrite the CA and serve the new certificate at once, ahead of any caBundle.
type publishedAuthority struct {
	cmtls.Authority
	keeper  *keeper
	stopped chan struct{}
}

func (a *publishedAuthority) Run(ctx context.Context) error {
	defer close(a.stopped)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return a.Authority.Run(ctx) })
	group.Go(func() error { a.keeper.run(ctx); return nil })
	return group.Wait()
}

func (a *publishedAuthority) Sign(template *x509.Certificate) (*x509.Certificate, error) {
	leaf, err := a.Authority.Sign(template)
	if err != nil {
		return nil, err
	}
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for started, untrusted := time.Now(), time.Now(); time.Since(started) < publishWait; {
		issuer, trusted := a.keeper.trusts(leaf)
		if !trusted {
			untrusted = time.Now()
		} else if time.Since(untrusted) >= settleTime {
			a.keeper.serving.Store(issuer)
			return leaf, nil
		}
		select {
		case <-a.stopped:
			return nil, authority.ErrCertificateNotAvailable
		case <-tick.C:
		}
	}
	return nil, fmt.Errorf("the CA has not reached the caBundle of ValidatingWebhookConfiguration %q", a.keeper.options.Configuration)
}
