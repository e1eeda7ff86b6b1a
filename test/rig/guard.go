package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
)

// Guard is a running eks-auth-guard serve.
type Guard struct {
	// Webhook, Health and Metrics are its addresses.
	Webhook, Health, Metrics string
	Process                  *exec.Cmd
	log                      string
	exited                   chan error
}

// Command returns a program set up to reach this cluster and its stand-in for AWS, and nothing else.
func (c *Cluster) Command(program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(context.Background(), program, arguments...)
	command.Env = append(c.AWS.Environment(), "KUBECONFIG="+c.Kubeconfig, "HOME="+c.Dir, "PATH="+os.Getenv("PATH"))
	return command
}

// Run runs a tool, or the guard if the name is its own, and returns all that it printed and its exit code.
func (c *Cluster) Run(stdin, name string, arguments ...string) (string, int) {
	program, err := Tool(name)
	if name == "eks-auth-guard" {
		program, err = Binary()
		arguments = append([]string{"--cluster-name=" + fakeaws.Cluster}, arguments...)
	}
	if err != nil {
		return err.Error(), -1
	}
	command := c.Command(program, arguments...)
	command.Stdin = strings.NewReader(stdin)
	output, _ := command.CombinedOutput()
	return string(output), command.ProcessState.ExitCode()
}

// Launch starts the guard without waiting for it. Later flags override earlier ones, and one that
// does not begin with a dash is a variable of its environment.
func (c *Cluster) Launch(address string, flags ...string) (*Guard, error) {
	binary, err := Binary()
	if err != nil {
		return nil, err
	}
	log, err := os.CreateTemp(c.Dir, "guard-*.log")
	if err != nil {
		return nil, err
	}
	g := &Guard{Webhook: address, Health: FreeAddress(), Metrics: FreeAddress(), log: log.Name(), exited: make(chan error, 1)}
	g.Process = c.Command(binary, "serve", "--cluster-name="+fakeaws.Cluster)
	for _, flag := range flags {
		if strings.HasPrefix(flag, "-") {
			g.Process.Args = append(g.Process.Args, flag)
		} else {
			g.Process.Env = append(g.Process.Env, flag)
		}
	}
	g.Process.Args = append(g.Process.Args, "--webhook-bind-address="+g.Webhook, "--health-probe-bind-address="+g.Health, "--metrics-bind-address="+g.Metrics)
	g.Process.Stdout, g.Process.Stderr = log, log
	if err := g.Process.Start(); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	go func() {
		g.exited <- g.Process.Wait()
		close(g.exited)
	}()
	return g, log.Close()
}

// Serve starts the guard with the rig's certificate and no audit, and waits until it is ready.
func (c *Cluster) Serve(address string, flags ...string) (*Guard, error) {
	g, err := c.Launch(address, append([]string{"--cert-dir=" + c.Dir, "--audit-interval=0"}, flags...)...)
	if err != nil {
		return nil, err
	}
	if err := g.WaitReady(); err != nil {
		g.Kill()
		return nil, err
	}
	return g, nil
}

// MustServe is Serve for the length of a test.
func (c *Cluster) MustServe(tb testing.TB, address string, flags ...string) *Guard {
	tb.Helper()
	g, err := c.Serve(address, flags...)
	Must(tb, err)
	tb.Cleanup(g.Kill)
	return g
}

// WaitReady waits for /readyz.
func (g *Guard) WaitReady() error {
	var ended error
	err := Until(time.Minute, func() error {
		if len(g.exited) > 0 {
			ended = errors.New("the guard ended")
			return nil
		}
		_, err := Get("http://" + g.Health + "/readyz")
		return err
	})
	if err = cmp.Or(ended, err); err != nil {
		return fmt.Errorf("%w; its log:\n%s", err, g.Log())
	}
	return nil
}

// Log returns what the guard has logged.
func (g *Guard) Log() string {
	text, _ := os.ReadFile(g.log)
	return string(text)
}

// Metric returns the value of a series, written as /metrics has it, and whether it is there.
func (g *Guard) Metric(series string) (float64, bool) {
	page, _ := Get("http://" + g.Metrics + "/metrics")
	_, after, found := strings.Cut(page, "\n"+series+" ")
	line, _, _ := strings.Cut(after, "\n")
	value, _ := strconv.ParseFloat(line, 64)
	return value, found
}

// MetricIs returns a condition on a series.
func (g *Guard) MetricIs(series string, want float64) func() error {
	return func() error {
		if got, found := g.Metric(series); !found || got != want {
			return fmt.Errorf("%s is %v (present: %t), not %v", series, got, found, want)
		}
		return nil
	}
}

// Stop asks the guard to shut down, and returns how it ended.
func (g *Guard) Stop() error {
	return errors.Join(g.Process.Process.Signal(syscall.SIGTERM), <-g.exited)
}

// Kill ends the guard at once.
func (g *Guard) Kill() {
	_ = g.Process.Process.Kill() // It may have ended already.
	<-g.exited
}

// Get returns the body of a page that answers 200.
func Get(address string) (string, error) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, address, http.NoBody)
	if err != nil {
		return "", err
	}
	response, err := (&http.Client{Timeout: 15 * time.Second}).Do(request)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), errors.Join(err, response.Body.Close())
}
