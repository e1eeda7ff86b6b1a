package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// stress measures the loads under which a harmful change could slip through. It fails if one does.
func stress() error {
	return errors.Join(
		burstOfClasses("no entry", func(w *scenario.World, role string) { delete(w.Entries, role) }),
		burstOfClasses("a STANDARD entry", func(w *scenario.World, role string) { scenario.Entry(role, identity.Standard)(w) }),
		largeDenials())
}

// burstOfClasses sends 200 new classes at once, each with a role of its own, to a new guard each round. Every tenth role is spoiled.
func burstOfClasses(fault string, spoil func(w *scenario.World, role string)) error {
	w := scenario.Build(scenario.Both)
	w.Latency, w.Jitter, w.ThrottledShare = 100*time.Millisecond, 200*time.Millisecond, 0.2
	var reviews [][]byte
	for i := range 200 {
		role := fmt.Sprint("team-", i)
		w.Roles[role], w.Entries[role] = fakeaws.Role{}, fakeaws.Entry{Type: string(identity.EC2Linux)}
		if i%10 == 0 {
			spoil(w, role)
		}
		reviews = append(reviews, reviewOf(nil, scenario.Class(role, "role: "+role)))
	}
	return withCluster(w, func(c *rig.Cluster) error {
		harmful, safe, slowest, calls := map[string]int{}, map[string]int{}, time.Duration(0), 0
		for range rounds {
			b, err := sendAtOnce(c, reviews)
			if err != nil {
				return err
			}
			for i, outcome := range b.outcomes {
				if i%10 == 0 {
					harmful[outcome]++
				} else {
					safe[outcome]++
				}
			}
			slowest, calls = max(slowest, b.slowest), max(calls, b.calls)
		}
		fmt.Printf("%d bursts of 200 classes, 20 with %s: harmful %v, safe %v; the slowest answer in %.1f s, at most %d AWS calls\n",
			rounds, fault, harmful, safe, slowest.Seconds(), calls)
		if safe["denied"] > 0 || harmful["allowed"]+harmful["warned"] > 0 {
			return errors.New("a verdict was wrong")
		}
		return nil
	})
}

// largeDenials misspells system:nodes in every mapping, up to the size that a ConfigMap can hold.
func largeDenials() error {
	for _, load := range []struct{ mappings, atOnce int }{{1000, 1}, {6800, 1}, {6800, 160}} {
		items := []string{scenario.Managed, scenario.Karpenter, scenario.Operator}
		for i := range load.mappings {
			items = append(items, scenario.Linux(fmt.Sprint("t", i)))
		}
		w := scenario.Build(scenario.Both, scenario.Mapping(items...))
		w.Latency = 50 * time.Millisecond
		spoiled := strings.ReplaceAll(strings.Join(items, ""), identity.GroupNodes, "system:node")
		var reviews [][]byte
		for i := range load.atOnce {
			reviews = append(reviews, reviewOf(w.AWSAuth, scenario.AWSAuth(spoiled, scenario.Viewer(fmt.Sprint("guest-", i)))))
		}
		err := withCluster(w, func(c *rig.Cluster) error {
			b, err := sendAtOnce(c, reviews)
			if err != nil {
				return err
			}
			outcomes := map[string]int{}
			for _, outcome := range b.outcomes {
				outcomes[outcome]++
			}
			fmt.Printf("%4d mappings spoiled, %3d at once: %v; the slowest answer in %.2f s, %d AWS calls, peak %.0f MiB\n",
				load.mappings, load.atOnce, outcomes, b.slowest.Seconds(), b.calls, b.peak)
			if outcomes["denied"]+outcomes["busy"] != load.atOnce {
				return errors.New("a harmful edit passed")
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// burst is what came of some reviews that were sent at once.
type burst struct {
	outcomes []string
	slowest  time.Duration
	calls    int
	// peak is the guard's memory, in MiB.
	peak float64
}

func sendAtOnce(c *rig.Cluster, reviews [][]byte) (burst, error) {
	guard, err := c.Serve(rig.FreeAddress())
	if err != nil {
		return burst{}, err
	}
	defer guard.Kill()
	sender, err := newCaller(c)
	if err != nil {
		return burst{}, err
	}
	c.AWS.TakeCalls()
	b, started := burst{outcomes: make([]string, len(reviews))}, time.Now()
	var all errgroup.Group
	for i, review := range reviews {
		all.Go(func() error {
			answer, err := sender.post("https://"+guard.Webhook+"/validate?timeout=5s", review)
			switch {
			case err != nil:
			case answer.Allowed && len(answer.Warnings) == 0:
				b.outcomes[i] = "allowed"
			case answer.Allowed:
				b.outcomes[i] = "warned"
			case answer.Result.Code == http.StatusTooManyRequests:
				b.outcomes[i] = "busy"
			default:
				b.outcomes[i] = "denied"
			}
			return err
		})
	}
	err = all.Wait()
	b.slowest, b.calls, b.peak = time.Since(started), len(c.AWS.TakeCalls()), mebibytes(guard.Process, "VmHWM")
	return b, err
}
