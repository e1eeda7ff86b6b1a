package facts

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// memory holds the last known facts. Lists and maps in its facts are replaced, never edited.
type memory struct {
	mu    sync.Mutex
	facts *identity.Cluster
	// groupsRead has the time at which each node group or Fargate profile was last described.
	groupsRead map[string]time.Time
	// view is a copy of facts that readers may keep. It is nil once facts have changed.
	view *identity.Cluster
}

func (m *memory) change(edit func(*identity.Cluster)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit(m.facts)
	m.view = nil
}

func recall[T any](m *memory, get func(*identity.Cluster) T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return get(m.facts)
}

// newer returns whichever fact was read later.
func newer[T any](old, fresh identity.Fact[T]) identity.Fact[T] {
	if old.ReadAt.After(fresh.ReadAt) {
		return old
	}
	return fresh
}

// LastKnown returns the last known facts, with no call to anything. Its maps and lists must not be edited.
func (r *Reader) LastKnown(now time.Time) *identity.Cluster {
	m := &r.memory
	m.mu.Lock()
	if m.view == nil {
		view := *m.facts
		view.Entries, view.Policies = maps.Clone(view.Entries), maps.Clone(view.Policies)
		view.Profiles, view.Instances = maps.Clone(view.Profiles), maps.Clone(view.Instances)
		m.view = &view
	}
	cluster := *m.view
	m.mu.Unlock()

	cluster.ReadAt, cluster.Remembered = now, true
	if r.watch != nil {
		cluster.Nodes = r.watch.nodes()
		if classes := r.watch.nodeClasses(); classes.Decided() {
			cluster.Classes = classes
		}
	}
	return &cluster
}

// forget drops what has not been read for a while, so that memory follows the cluster and not its past.
func (m *memory) forget(before time.Time) {
	m.change(func(c *identity.Cluster) {
		dropOlder(c.Entries, before)
		dropOlder(c.Policies, before)
		dropOlder(c.Profiles, before)
		dropOlder(c.Instances, before)
		maps.DeleteFunc(m.groupsRead, func(_ string, at time.Time) bool { return at.Before(before) })
	})
}

func dropOlder[K comparable, T any](facts map[K]identity.Fact[T], before time.Time) {
	maps.DeleteFunc(facts, func(_ K, fact identity.Fact[T]) bool { return fact.ReadAt.Before(before) })
}

// reusable reports whether a remembered fact is young enough for the session.
func (s *Session) reusable(readAt time.Time) bool {
	return !readAt.IsZero() && s.Arrived.Sub(readAt) < s.Reuse
}

func (s *Session) inQuestion(roleARN string) bool {
	return roleARN != "" && slices.Contains(s.Roles, identity.PrincipalOf(roleARN))
}
