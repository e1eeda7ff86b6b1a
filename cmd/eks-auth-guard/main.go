// Command eks-auth-guard rejects changes that would stop Amazon EKS nodes from authenticating as nodes.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/eks-auth-guard/eks-auth-guard/internal/cli"
)

// release is set by the linker in a release build.
var release string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	code := cli.Run(ctx, cli.Process{Release: release, Arguments: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	stop()
	os.Exit(code)
}
