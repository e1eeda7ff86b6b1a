package certs

import (
	"bytes"
	"crypto/x509"
	"slices"
	"time"

	certutil "k8s.io/client-go/util/cert"
)

// maxGrace is how long an old CA stays trusted after its successor was made. Replicas switch within seconds.
const maxGrace = 10 * time.Minute

// bundle returns the CAs that the API server should trust, in an order that every replica arrives at.
//
// current is the Secret's CA, and serving that of this replica's certificate, which may be nil. A CA that is
// newer than current stays too, since this replica's view of the Secret may lag.
func bundle(current, serving *x509.Certificate, have []*x509.Certificate, grace time.Duration, now time.Time) []*x509.Certificate {
	kept := []*x509.Certificate{current}
	inGrace := now.Before(current.NotBefore.Add(grace))
	if serving != nil && inGrace {
		have = append(slices.Clip(have), serving)
	}
	for _, ca := range have {
		if now.Before(ca.NotAfter) && (inGrace || ca.NotBefore.After(current.NotBefore)) {
			kept = append(kept, ca)
		}
	}
	slices.SortFunc(kept, func(a, b *x509.Certificate) int { return bytes.Compare(a.Raw, b.Raw) })
	return slices.CompactFunc(kept, (*x509.Certificate).Equal)
}

// parse returns the certificates in PEM data, and none if it is malformed.
func parse(data []byte) []*x509.Certificate {
	certificates, _ := certutil.ParseCertsPEM(data)
	return certificates
}
