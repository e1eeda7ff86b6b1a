// Command eks-auth-guard rejects changes that would stop Amazon EKS nodes from authenticating as nodes.
package main

import (
	"context"
	"os"

	"github.com/eks-auth-guard/eks-auth-guard/internal/cli"
)

// release is set by the linker in a release build.
var release string

func main() {
	process := cli.Process{Release: release, Arguments: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(cli.Run(context.Background(), process))
}
