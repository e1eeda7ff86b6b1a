package certs

import (
	"crypto/x509"
	"testing"
	"time"
)

func TestTheBundleTrustsOldAndNewAcrossARotation(t *testing.T) {
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	made := func(name string, after time.Duration) *x509.Certificate {
		return &x509.Certificate{Raw: []byte(name), NotBefore: start.Add(after), NotAfter: start.Add(after + 24*time.Hour)}
	}
	expired, old, current, next := made("e", -48*time.Hour), made("o", -time.Hour), made("c", 0), made("n", time.Hour)
	for _, c := range []struct {
		name    string
		serving *x509.Certificate
		have    []*x509.Certificate
		age     time.Duration
		want    string
	}{
		{"the first CA stands alone", nil, nil, 0, "c"},
		{"the old CA stays for the grace period", nil, []*x509.Certificate{old, expired, old}, time.Minute, "co"},
		{"a bundle wiped in mid-rotation gets the serving CA back", old, nil, time.Minute, "co"},
		{"the old CA goes after the grace period", old, []*x509.Certificate{old, current}, time.Hour, "c"},
		{"a replica that lags keeps a newer CA", current, []*x509.Certificate{next}, time.Hour, "cn"},
	} {
		var got []byte
		for _, ca := range bundle(current, c.serving, c.have, maxGrace, start.Add(c.age)) {
			got = append(got, ca.Raw...)
		}
		if string(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
