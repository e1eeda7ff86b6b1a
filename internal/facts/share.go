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
	turn
	// begun is zero until the read starts. It and callers are guarded by the shared's mutex.
	begun   time.Time
	callers int
	abandon context.CancelCauseFunc

	done  chan struct{}
	value T
	err   error
}

// panicError carries a panic out of the goroutine of a read.
type panicError struct{ cause string }

func (e panicError) Error() string { return e.cause }

// read returns a value, and when its read began. The read lasts for as long as any of its callers waits.
func (s *shared[T]) read(ctx context.Context, arrived time.Time, key string, fetch func(context.Context) (T, error)) (T, time.Time, error) {
	var none T
	f := s.join(ctx, arrived, key, fetch)
	if f == nil {
		return none, time.Time{}, ctx.Err()
	}
	select {
	case <-f.done:
	case <-ctx.Done():
	}
	if f.isDone() {
		return f.value, f.begun, f.err
	}
	err := ctx.Err()
	if f.waiting.Load() {
		err = errOwnRateLimit
	}
	s.leave(key, f, ctx.Err())
	return none, time.Time{}, err
}

func (f *flight[T]) isDone() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// join returns nil if it would take a new read, and the caller has no time left for one.
func (s *shared[T]) join(ctx context.Context, arrived time.Time, key string, fetch func(context.Context) (T, error)) *flight[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.latest[key]
	if f == nil || !f.begun.IsZero() && f.begun.Before(arrived) {
		if ctx.Err() != nil {
			return nil
		}
		if s.latest == nil {
			s.latest = map[string]*flight[T]{}
		}
		ahead := f
		f = &flight[T]{done: make(chan struct{})}
		reading, abandon := context.WithCancelCause(context.WithValue(context.WithoutCancel(ctx), turnKey{}, &f.turn))
		f.abandon, s.latest[key] = abandon, f
		go s.fly(reading, key, ahead, f, fetch)
	}
	f.callers++
	if priorityOf(ctx) == deciding {
		f.decides.Store(true)
	}
	return f
}

// leave ends a read with its last caller, and withdraws it, so that no one else is given its error.
func (s *shared[T]) leave(key string, f *flight[T], why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f.callers--
	if f.callers == 0 {
		f.abandon(why)
		s.withdraw(key, f)
	}
}

func (s *shared[T]) withdraw(key string, f *flight[T]) {
	if s.latest[key] == f {
		delete(s.latest, key)
	}
}

func (s *shared[T]) fly(ctx context.Context, key string, ahead, f *flight[T], fetch func(context.Context) (T, error)) {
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
		f.abandon(nil)
		time.AfterFunc(keepFinished, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.withdraw(key, f)
		})
	}()
	f.value, f.err = fetch(ctx)
}
