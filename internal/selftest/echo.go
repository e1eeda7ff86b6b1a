// Package selftest proves that the API server really calls the webhook. Under failurePolicy: Ignore
// a dead webhook is silent, so the test dry-runs a nonce that only the guard can echo.
package selftest

import (
	"fmt"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// Annotation carries the nonce.
const Annotation = "eks-auth-guard/selftest"

const (
	awsWorks   = "AWS access works"
	awsFails   = "AWS access fails: "
	awsLimited = "AWS access is limited: "
)

func echoPrefix(nonce string) string {
	return fmt.Sprintf("[selftest] %.64s: ", phrase.Printable(nonce))
}

// Echo returns the warnings with which the guard answers a nonce.
func Echo(nonce string, failures identity.FailedReads) []string {
	if len(failures) == 0 {
		return []string{echoPrefix(nonce) + awsWorks}
	}
	lines := make([]string, len(failures))
	for i, f := range failures {
		// Keys are best effort, and a private cluster has no way to IAM.
		state := awsFails
		if f.Origin == identity.FromKMS || strings.Contains(f.Reason, "KmsKeyId") || f.Origin == identity.FromIAM && strings.Contains(f.Fix, "can reach") {
			state = awsLimited
		}
		lines[i] = echoPrefix(nonce) + state + phrase.Printable(f.Reason+". Fix: "+f.Fix)
	}
	return lines
}
