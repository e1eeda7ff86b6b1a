package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// soak sends bursts of a hundred concurrent changes that need fresh facts, with edits from memory between them.
func soak() error {
	return withCluster(bigWorld(500), func(c *rig.Cluster) error {
		guard, err := c.Serve(rig.FreeAddress(), "--audit-interval=30s", "--probe-configmap=bench")
		if err != nil {
			return err
		}
		defer guard.Kill()
		sender, err := newCaller(c)
		location, stored, lost := "https://"+guard.Webhook+"/validate", withMappings(20), withMappings(20)
		lost.Data[identity.MapRoles] = strings.Replace(lost.Data[identity.MapRoles], scenario.Managed, "", 1)

		var calls []int
		started, sampled := time.Now(), 0
		for pace := time.Tick(time.Second); err == nil && sampled < 10; <-pace {
			var burst errgroup.Group
			c.AWS.TakeCalls()
			for range 100 {
				burst.Go(func() error { return sender.send(location, stored, sender.edit(lost), false) })
			}
			err, calls = burst.Wait(), append(calls, len(c.AWS.TakeCalls()))
			for range 100 {
				err = cmp.Or(err, sender.send(location, stored, sender.edit(stored), true))
			}
			if time.Since(started) >= *soakTime*time.Duration(sampled+1)/10 {
				goroutines, _ := guard.Metric("go_goroutines")
				fmt.Printf("after %4.0f s and %6d requests: resident %.0f MiB, %.0f goroutines\n", time.Since(started).Seconds(), sender.sent.Load(), mebibytes(guard.Process, "VmRSS"), goroutines)
				sampled++
			}
		}
		if err == nil {
			fmt.Printf("a hundred concurrent changes make %d AWS calls (the median of %d bursts)\n", median(calls), len(calls))
		}
		return err
	})
}
