// Command eks-auth-guard rejects changes that would stop Amazon EKS nodes from authenticating as nodes.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	err := newRoot().ExecuteContext(ctx)
	stop()
	os.Exit(exitCode(err, os.Stderr))
}

// errFailed is a verdict of denial, or a failed self-test, which the command has already printed.
var errFailed = errors.New("failed")

// exitCode prints an error that has not been printed yet.
func exitCode(err error, stderr io.Writer) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFailed):
		return 1
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		_, _ = fmt.Fprintln(stderr, "eks-auth-guard:", phrase.Printable(line))
	}
	return 2
}
