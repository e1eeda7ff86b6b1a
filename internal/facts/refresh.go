package facts

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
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

// status is how the background refresh stands.
type status struct {
	mu sync.Mutex
	// readyAt is when readiness stops waiting for the first refresh. It is zero until Run starts.
	readyAt  time.Time
	complete time.Time
	failures identity.Doubts
}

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
		if r.record(failures); slices.ContainsFunc(failures, func(d identity.Doubt) bool { return d.Origin == identity.FromEKS }) {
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
func (r *Reader) refresh(ctx context.Context, background bool) identity.Doubts {
	arrived := time.Now()
	if !background {
		arrived = r.started // The two reads at start-up share their calls.
	}
	s := r.Session(Options{Arrived: arrived, Reuse: describeEvery, Background: background})
	cluster := s.Cluster()
	var failures identity.Doubts
	Settle(ctx, cluster, s, func() []identity.Need {
		v := identity.NewView(cluster)
		info, list, inventory := v.AskInfo(), v.AskEntryList(), v.Inventory()
		failures = nil
		failures.Add(slices.Concat(info.Doubts(), list.Doubts(), inventory.Doubts)...)
		if info.State == identity.Known && info.Value.Mode != identity.ModeConfigMap {
			failures.Add(v.AskAdminEntries().Doubts()...)
		}
		for _, c := range inventory.Consumers {
			last := recall(&r.memory, func(m *identity.Cluster) identity.Fact[identity.Entry] { return m.Entries[c.Role] })
			if list.Value[c.Role] != "" && !s.reusable(last.ReadAt) {
				failures.Add(v.AskEntry(c.Role).Doubts()...)
			}
		}
		return v.Needs()
	})
	if !slices.ContainsFunc(failures, func(d identity.Doubt) bool { return !d.LastRead.IsZero() }) {
		r.memory.forget(arrived.Add(-2 * describeEvery))
	}
	return failures
}

// record keeps the outcome of a refresh, and logs it if it differs from the last.
func (r *Reader) record(failures identity.Doubts) {
	r.status.mu.Lock()
	defer r.status.mu.Unlock()
	for _, failure := range failures {
		if !slices.ContainsFunc(r.status.failures, func(d identity.Doubt) bool { return d.Failure == failure.Failure }) {
			r.watch.log.Error(errors.New(failure.Reason), "Cannot read facts", "fix", failure.Fix)
		}
	}
	now := time.Now()
	if len(failures) == 0 && (r.status.complete.IsZero() || len(r.status.failures) > 0) {
		info := recall(&r.memory, func(c *identity.Cluster) identity.Info { return c.Info.Value })
		r.watch.log.Info("Read the cluster", "cluster", r.name, "account", info.Account, "mode", string(info.Mode))
	}
	if len(failures) == 0 {
		r.status.complete = now
	}
	r.status.failures, r.status.readyAt = failures, now
}

// Ready is a readiness check. It waits for the caches of aws-auth and Nodes and, briefly, for the first read
// of AWS. It never depends on AWS being up, nor on node classes being listable.
func (r *Reader) Ready(*http.Request) error {
	if !r.watch.synced() {
		return errors.New("the caches of aws-auth and Nodes have not synced")
	}
	r.status.mu.Lock()
	defer r.status.mu.Unlock()
	if r.status.readyAt.IsZero() || time.Now().Before(r.status.readyAt) {
		return errors.New("the first read of AWS is under way")
	}
	return nil
}

// InfoReadAt returns when the cluster was last described, which is zero if it never was.
func (r *Reader) InfoReadAt() time.Time {
	return recall(&r.memory, func(c *identity.Cluster) time.Time { return c.Info.ReadAt })
}
