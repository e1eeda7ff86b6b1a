// Package facts reads AWS and Kubernetes into an identity.Cluster. It only ever reads.
package facts

import (
	"context"
	"errors"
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

const (
	// gather is how long the driver waits for more answers before it asks the core again.
	gather = 10 * time.Millisecond
	// readsAtOnce is the limit for each kind of fact, so that a slow service holds up no other.
	readsAtOnce = 50
)

// Settle calls evaluate, reads the facts that it needs into the cluster, and repeats until it needs no more,
// or the context is cancelled. Reads run side by side, and a slow one holds up only those that depend on it.
// It does not wait for a read that evaluate has stopped asking for.
func Settle(ctx context.Context, cluster *identity.Cluster, source Source, evaluate func() []identity.Need) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d := &driver{
		source: source, answers: make(chan answer), ended: make(chan struct{}),
		asked: map[identity.Need]bool{}, running: map[identity.FactKind]int{},
	}
	defer close(d.ended)
	for !errors.Is(ctx.Err(), context.Canceled) {
		started := time.Now()
		needs := evaluate()
		d.enqueue(ctx, needs)
		if len(needs) == 0 || d.pending == 0 {
			return
		}
		// Waiting in proportion to the evaluation keeps a large change from spending its time on repeats.
		wait := max(gather, 2*time.Since(started))
		d.take(ctx, <-d.answers, cluster)
		for enough := time.After(wait); d.pending > 0 && enough != nil; {
			select {
			case next := <-d.answers:
				d.take(ctx, next, cluster)
			case <-enough:
				enough = nil
			}
		}
	}
}

// driver runs the reads of one call of Settle.
type driver struct {
	source  Source
	answers chan answer
	ended   chan struct{}

	asked map[identity.Need]bool
	// queued has the needs of the last evaluation that wait for a read of their kind to end.
	queued  map[identity.FactKind][]identity.Need
	running map[identity.FactKind]int
	pending int
}

type answer struct {
	kind   identity.FactKind
	update Update
}

func (d *driver) enqueue(ctx context.Context, needs []identity.Need) {
	d.queued = map[identity.FactKind][]identity.Need{}
	for _, bestEffort := range []bool{false, true} {
		for _, need := range needs {
			if need.BestEffort == bestEffort && !d.asked[need] {
				d.queued[need.Kind] = append(d.queued[need.Kind], need)
			}
		}
	}
	for kind := range d.queued {
		d.startReads(ctx, kind)
	}
}

func (d *driver) startReads(ctx context.Context, kind identity.FactKind) {
	for len(d.queued[kind]) > 0 && d.running[kind] < readsAtOnce {
		needs := d.queued[kind]
		if !readerFor(kind).manyAtOnce {
			needs = needs[:1]
		}
		d.queued[kind] = d.queued[kind][len(needs):]
		for _, need := range needs {
			d.asked[need] = true
		}
		d.running[kind]++
		d.pending++
		go func() {
			select {
			case d.answers <- answer{kind, readSafely(ctx, d.source, needs)}:
			case <-d.ended:
			}
		}()
	}
}

func (d *driver) take(ctx context.Context, a answer, cluster *identity.Cluster) {
	a.update(cluster)
	d.running[a.kind]--
	d.pending--
	d.startReads(ctx, a.kind)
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
