package facts

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// queueWait is the longest that a read waits behind an older one, gathering callers.
const queueWait = 100 * time.Millisecond

// keepFinished is how long a finished read stays on offer to callers that arrived before it began.
const keepFinished = 5 * time.Second

// shared lets concurrent callers share a read, provided that it begins after each of them arrived.
// A read already under way may have missed what a later caller did a moment ago, so such callers share the next.
type shared[T any] struct {
	mu     sync.Mutex
	latest map[string]*flight[T]
}

type flight[T any] struct {
	// begun is zero until the read starts. It is guarded by the shared's mutex.
	begun time.Time
	done  chan struct{}
	value T
	err   error
}

// panicError carries a panic out of the goroutine of a read.
type panicError struct{ cause string }

func (e panicError) Error() string { return e.cause }

func (s *shared[T]) read(ctx context.Context, arrived time.Time, key string, fetch func(context.Context) (T, error)) (T, time.Time, error) {
	var none T
	s.mu.Lock()
	f := s.latest[key]
	if f == nil || !f.begun.IsZero() && f.begun.Before(arrived) {
		if err := ctx.Err(); err != nil {
			s.mu.Unlock()
			return none, time.Time{}, err
		}
		if s.latest == nil {
			s.latest = map[string]*flight[T]{}
		}
		next := &flight[T]{done: make(chan struct{})}
		go s.fly(ctx, key, f, next, fetch)
		f, s.latest[key] = next, next
	}
	s.mu.Unlock()

	select {
	case <-f.done:
	case <-ctx.Done():
	}
	select {
	case <-f.done:
		return f.value, f.begun, f.err
	default:
		return none, time.Time{}, ctx.Err()
	}
}

// fly runs a read until its first caller's deadline, even if that caller stops waiting.
func (s *shared[T]) fly(caller context.Context, key string, ahead, f *flight[T], fetch func(context.Context) (T, error)) {
	ctx := context.WithoutCancel(caller)
	if deadline, set := caller.Deadline(); set {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	if ahead != nil {
		select {
		case <-ahead.done:
		case <-time.After(queueWait):
		}
	}
	s.mu.Lock()
	f.begun = time.Now()
	s.mu.Unlock()

	defer func() {
		if cause := recover(); cause != nil {
			f.err = panicError{fmt.Sprint(cause)}
		}
		close(f.done)
		time.AfterFunc(keepFinished, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.latest[key] == f {
				delete(s.latest, key)
			}
		})
	}()
	f.value, f.err = fetch(ctx)
}
