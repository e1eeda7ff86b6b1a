package facts

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const (
	refreshEvery = time.Minute
	// retryEvery is the pace while refreshes fail, so that a guard that lacked a right recovers soon after getting it.
	retryEvery = 15 * time.Second
	// describeEvery is how often the background describes again what rarely changes.
	describeEvery = 10 * time.Minute
	// firstReadWait is the longest that readiness waits for AWS.
	firstReadWait = 9 * time.Second
)

// Run watches the cluster and refreshes the last known facts until the context ends. Watch must have been called.
func (r *Reader) Run(ctx context.Context) error {
	if err := r.watch.start(ctx); err != nil {
		return err
	}
	r.status.mu.Lock()
	r.status.readyAt = time.Now().Add(firstReadWait)
	r.status.mu.Unlock()
	go r.watch.followClasses(ctx)

	// AWS is read while the Nodes sync, and their instances once they have.
	go r.refresh(ctx, false)
	if toolscache.WaitForCacheSync(ctx.Done(), r.watch.synced) {
		r.keepFresh(ctx)
	}
	return nil
}

func (r *Reader) keepFresh(ctx context.Context) {
	for first := true; ; first = false {
		failures := r.refresh(ctx, !first)
		if ctx.Err() != nil {
			return
		}
		pause := refreshEvery
		r.record(failures)
		if slices.ContainsFunc(failures, func(d identity.FailedRead) bool { return d.Origin == identity.FromEKS }) {
			pause = retryEvery
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait.Jitter(pause, 0.05)):
		}
	}
}

// refresh reads the mode, the lists, and what is needed to trace and resolve each consumer's role.
func (r *Reader) refresh(ctx context.Context, background bool) identity.FailedReads {
	arrived := time.Now()
	if !background {
		arrived = r.started // The two reads at start-up share their calls.
	}
	s := r.Session(Options{Arrived: arrived, Reuse: describeEvery, Background: background})
	cluster := s.Cluster()
	var failures identity.FailedReads
	Settle(ctx, cluster, s, func() []identity.Need {
		v := identity.NewView(cluster)
		info, list, inventory := v.AskInfo(), v.AskEntryList(), v.Inventory()
		failures = nil
		failures.Add(slices.Concat(info.FailedReads(), list.FailedReads(), inventory.FailedReads)...)
		if info.State == identity.Known && info.Value.Mode != identity.ModeConfigMap {
			failures.Add(identity.AdminEntriesFact.Ask(v).FailedReads()...)
		}
		for _, c := range inventory.Consumers {
			last := recall(&r.memory, func(m *identity.Cluster) identity.Fact[identity.Entry] { return m.Entries[c.Role] })
			if list.Value[c.Role] != "" && !s.reusable(last.ReadAt) {
				failures.Add(v.AskEntry(c.Role).FailedReads()...)
			}
		}
		return v.Needs()
	})
	r.memory.forget(arrived.Add(-2*describeEvery), failures)
	return failures
}
