package main

import (
	"cmp"
	"context"
	"fmt"
	mathrand "math/rand/v2"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

const rounds = 5

// decisions measures an edit that is answered from memory, with a new text each time.
func decisions() error {
	return withCluster(scenario.Healthy(), func(c *rig.Cluster) error {
		guard, err := c.Serve(rig.FreeAddress())
		if err != nil {
			return err
		}
		defer guard.Kill()
		others, err := startPeers(c)
		for _, p := range others {
			defer func() { _, _ = p.process.Process.Kill(), p.process.Wait() }()
		}
		sender, senderErr := newCaller(c)
		if err = cmp.Or(err, senderErr); err != nil {
			return err
		}
		peers := append([]peer{{"guard", "https://" + guard.Webhook + "/validate", guard.Process}}, others...)
		for _, p := range peers {
			// Both that have a policy must deny the loss of a node role, or the comparison is not fair.
			healthy, lost := withMappings(3), scenario.AWSAuth(scenario.Karpenter, scenario.Operator)
			if err := cmp.Or(rig.Until(time.Minute, func() error { return sender.send(p.url, healthy, lost, p.name == "floor") }),
				c.RegisterFor(p.name, p.url, "request.userInfo.username == '"+p.name+"'")); err != nil {
				return err
			}
		}
		for _, size := range [][2]int{{20, 3000}, {1000, 150}} {
			if err := cmp.Or(direct(sender, peers, size[0], size[1]), throughAPIServer(c, sender, peers, size[0], size[1]/5)); err != nil {
				return err
			}
		}
		return nil
	})
}

// direct gives the peers turns, and takes the median of each one's CPU time per decision.
func direct(sender *caller, peers []peer, mappings, requests int) error {
	stored, costs := withMappings(mappings), make([][]time.Duration, len(peers))
	for range rounds {
		for i, p := range peers {
			before := cpu(p.process)
			for range requests {
				if err := sender.send(p.url, stored, sender.edit(stored), true); err != nil {
					return err
				}
			}
			costs[i] = append(costs[i], (cpu(p.process)-before)/time.Duration(requests))
		}
	}
	guard, opa, floor := milliseconds(median(costs[0])), milliseconds(median(costs[1])), milliseconds(median(costs[2]))
	fmt.Printf("%4d mappings, CPU per decision:   guard %.3f ms, OPA %.3f ms, floor %.3f ms; guard/OPA %.2f\n", mappings, guard, opa, floor, guard/opa)
	return nil
}

// throughAPIServer times dry runs, which each peer gets in turn by the name of its user.
func throughAPIServer(c *rig.Cluster, sender *caller, peers []peer, mappings, requests int) error {
	ctx, stored := context.Background(), withMappings(mappings)
	if err := c.Client.Update(ctx, stored); err != nil {
		return err
	}
	var clients []kubernetes.Interface
	for _, p := range peers {
		config := rest.CopyConfig(c.Config)
		config.Impersonate = rest.ImpersonationConfig{UserName: p.name, Groups: []string{"system:masters"}}
		clients = append(clients, kubernetes.NewForConfigOrDie(config))
	}
	times := make([][]time.Duration, len(peers))
	for range rounds * requests {
		for _, i := range mathrand.Perm(len(peers)) {
			next, started := sender.edit(stored), time.Now()
			if _, err := clients[i].CoreV1().ConfigMaps(next.Namespace).Update(ctx, next, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}}); err != nil {
				return err
			}
			times[i] = append(times[i], time.Since(started))
		}
	}
	guard, opa, floor := milliseconds(median(times[0])), milliseconds(median(times[1])), milliseconds(median(times[2]))
	fmt.Printf("%4d mappings, via the API server: guard %.3f ms, OPA %.3f ms, floor %.3f ms; guard/floor %.2f\n", mappings, guard, opa, floor, guard/floor)
	return nil
}
