// Package facts reads AWS and Kubernetes into an identity.Cluster. It only ever reads.
package facts

import (
	"context"
	"fmt"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Update puts what was read into a cluster.
type Update func(*identity.Cluster)

// Source can supply facts.
type Source interface {
	// Read answers needs of one kind. Every one of them ends up known, absent or unknown.
	Read(ctx context.Context, needs []identity.Need) Update
}

// gather is how long the driver waits for more answers before it asks the core again.
const gather = 10 * time.Millisecond

// Settle calls evaluate, reads the facts that it needs into the cluster, and repeats until it needs no more.
// Reads run side by side, and a slow one holds up only those that depend on it.
func Settle(ctx context.Context, cluster *identity.Cluster, source Source, evaluate func() []identity.Need) {
	asked, updates, pending := map[identity.Need]bool{}, make(chan Update), 0
	abandoned := make(chan struct{})
	defer close(abandoned)
	for {
		started := time.Now()
		for _, job := range jobs(evaluate(), asked) {
			pending++
			go func() {
				select {
				case updates <- readSafely(ctx, source, job):
				case <-abandoned:
				}
			}()
		}
		if pending == 0 {
			return
		}
		// Waiting in proportion to the evaluation keeps a large audit from spending its time on repeats.
		wait := max(gather, 4*time.Since(started))
		(<-updates)(cluster)
		pending--
		for enough := time.After(wait); pending > 0 && enough != nil; {
			select {
			case update := <-updates:
				update(cluster)
				pending--
			case <-enough:
				enough = nil
			}
		}
	}
}

// jobs splits the needs not yet asked for into reads.
func jobs(needs []identity.Need, asked map[identity.Need]bool) [][]identity.Need {
	var all [][]identity.Need
	batchOf := map[identity.FactKind]int{}
	for _, need := range needs {
		if asked[need] {
			continue
		}
		asked[need] = true
		if batch, open := batchOf[need.Kind]; open {
			all[batch] = append(all[batch], need)
			continue
		}
		if readerFor(need.Kind).manyAtOnce {
			batchOf[need.Kind] = len(all)
		}
		all = append(all, []identity.Need{need})
	}
	return all
}

func readSafely(ctx context.Context, source Source, needs []identity.Need) (update Update) {
	defer func() {
		if cause := recover(); cause != nil {
			update = unknown(needs, Bug(fmt.Sprint(cause)))
		}
	}()
	return source.Read(ctx, needs)
}

// Bug describes a panic of the guard's own.
func Bug(cause string) identity.Failure {
	return identity.Failure{
		Origin: identity.FromGuard, Reason: "the guard hit a bug of its own (" + cause + ")",
		Fix: "Report it with the guard's log, and check this change by hand.",
	}
}

// unknown marks facts as unreadable.
func unknown(needs []identity.Need, why identity.Failure) Update {
	return func(c *identity.Cluster) {
		for _, need := range needs {
			need.Kind.MarkUnknown(c, need, why)
		}
	}
}
