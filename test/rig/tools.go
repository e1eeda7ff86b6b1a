// Package rig runs real parts on loopback: etcd, kube-apiserver, Karpenter's CRDs and the guard's own binary,
// with a stand-in for AWS. It serves the project's tests and its demo, and is no public API.
package rig

import (
	"context"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Root returns the folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Tool returns the path of a program that `make tools` installs.
func Tool(name string) (string, error) {
	for _, folder := range []string{os.Getenv("KUBEBUILDER_ASSETS"), filepath.Join(Root(), ".tools", "bin")} {
		if file, err := exec.LookPath(filepath.Join(folder, name)); folder != "" && err == nil {
			return file, nil
		}
	}
	return "", fmt.Errorf("%s is not installed: run make tools", name)
}

// Binary builds the guard, once, and returns its path.
var Binary = sync.OnceValues(func() (string, error) {
	build := exec.CommandContext(context.Background(), "make", "--no-print-directory", "-s", "build")
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("make build: %w\n%s", err, output)
	}
	return filepath.Join(Root(), "bin", "eks-auth-guard"), nil
})

// ModuleDir downloads a module, without making it a requirement, and returns its folder.
func ModuleDir(module string) (string, error) {
	download := exec.CommandContext(context.Background(), "go", "mod", "download", "-json", module)
	download.Dir = os.TempDir()
	output, err := download.Output()
	var result struct{ Dir, Error string }
	if json.Unmarshal(output, &result) != nil || result.Dir == "" {
		return "", fmt.Errorf("downloading %s: %w %s", module, err, result.Error)
	}
	return result.Dir, nil
}

var ports = struct {
	sync.Mutex
	given map[int]bool
}{given: map[int]bool{}}

// FreeAddress returns a loopback address below the ephemeral range, where no outgoing connection can take it.
func FreeAddress() string {
	ports.Lock()
	defer ports.Unlock()
	for {
		port := 15000 + mathrand.IntN(17000)
		listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err == nil && listener.Close() == nil && !ports.given[port] {
			ports.given[port] = true
			return listener.Addr().String()
		}
	}
}

// Until polls a condition, and returns its last complaint if it does not come true in time.
func Until(timeout time.Duration, condition func() error) error {
	for deadline := time.Now().Add(timeout); ; time.Sleep(20 * time.Millisecond) {
		err := condition()
		if err == nil {
			return nil
		} else if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", timeout, err)
		}
	}
}

// Must fails the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Eventually fails the test unless the condition comes true within a minute and a half.
func Eventually(tb testing.TB, condition func() error) {
	tb.Helper()
	Must(tb, Until(90*time.Second, condition))
}

// Contains fails the test unless the text holds all the parts.
func Contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}
