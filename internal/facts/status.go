package facts

import (
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// status is how the background refresh stands.
type status struct {
	mu sync.Mutex
	// readyAt is when readiness stops waiting for the first refresh. It is zero until Run starts.
	readyAt time.Time
	// clean is set while the last refresh read everything.
	clean    bool
	failures identity.FailedReads
}

// record keeps the outcome of a refresh, and logs it if it differs from the last.
func (r *Reader) record(failures identity.FailedReads) {
	r.status.mu.Lock()
	defer r.status.mu.Unlock()
	for _, failure := range failures {
		if !slices.ContainsFunc(r.status.failures, func(d identity.FailedRead) bool { return d.Failure == failure.Failure }) {
			r.watch.log.Error(errors.New(failure.Reason), "Cannot read facts", "fix", failure.Fix)
		}
	}
	if len(failures) == 0 && !r.status.clean {
		info := recall(&r.memory, func(c *identity.Cluster) identity.Info { return c.Info.Value })
		r.watch.log.Info("Read the cluster", "cluster", r.name, "account", info.Account, "mode", string(info.Mode))
	}
	r.status.failures, r.status.clean, r.status.readyAt = failures, len(failures) == 0, time.Now()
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
