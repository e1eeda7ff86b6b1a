package facts

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Options say how fresh a session's facts must be. The mode, entries, roles and lists are always read anew.
type Options struct {
	// Arrived is the moment after which those reads must begin.
	Arrived time.Time
	// Timeout bounds the whole session, from its start. If it is zero, the session waits out AWS's throttling,
	// and only each attempt at a call is bounded.
	Timeout time.Duration
	// Reuse is how old a remembered node group, instance or profile may be, unless a need asks to confirm it.
	Reuse time.Duration
	// Background sessions yield to others under the rate limit.
	Background bool
}

// Session is one round of reading, for one verdict. It is a [Source].
type Session struct {
	*Reader
	Options
	aws      *clients
	deadline time.Time
	// timedOut has the services that have stopped answering, so that a long session does not wait on each call.
	timedOut sync.Map
}

// Session starts a round of reading.
func (r *Reader) Session(options Options) *Session {
	s := &Session{Reader: r, Options: options, aws: r.clients.patient}
	if !s.isPatient() {
		s.aws, s.deadline = r.clients.brief, time.Now().Add(s.Timeout)
	}
	return s
}

func (s *Session) isPatient() bool { return s.Timeout == 0 }

// Cluster returns a cluster of which nothing has been read yet.
func (s *Session) Cluster() *identity.Cluster {
	return identity.NewCluster(s.name, s.aws.region, s.Arrived)
}

func (s *Session) callTimeout() time.Duration {
	if s.isPatient() {
		return callTimeout
	}
	return min(s.Timeout, callTimeout)
}

// Read implements [Source].
func (s *Session) Read(ctx context.Context, needs []identity.Need) Update {
	if !s.isPatient() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, s.deadline)
		defer cancel()
	}
	switch {
	case s.Background:
		ctx = context.WithValue(ctx, priorityKey{}, background)
	case needs[0].BestEffort && !s.isPatient():
		ctx = context.WithValue(ctx, priorityKey{}, bestEffort)
	}
	return readerFor(needs[0].Kind).read(s, ctx, needs)
}

// call makes, or shares in, one read of AWS. action is its IAM action.
func call[T any](
	ctx context.Context, s *Session, reads *shared[T], action, key string, fetch func(context.Context) (T, error),
) (T, time.Time, error) {
	if !s.isPatient() {
		value, at, err := reads.read(ctx, s.Arrived, action+" "+key, fetch)
		return value, at, s.clients.limit.blame(err, s.Arrived)
	}
	service, _, _ := strings.Cut(action, ":")
	if _, down := s.timedOut.Load(service); down {
		var none T
		return none, time.Time{}, context.DeadlineExceeded
	}
	// A request must never find itself waiting on a patient read.
	value, at, err := reads.read(ctx, s.Arrived, "patient "+action+" "+key, fetch)
	if ctx.Err() == nil && errorCode(err) == identity.CodeTimeout {
		s.timedOut.Store(service, true)
	}
	return value, at, err
}

// eachOf runs do for the items side by side, at most limit at a time. A panic in one is raised again in the caller.
func eachOf[T any](items []T, limit int, do func(int, T)) {
	var running errgroup.Group
	running.SetLimit(limit)
	for i, item := range items {
		running.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = panicError{fmt.Sprint(cause)}
				}
			}()
			do(i, item)
			return nil
		})
	}
	if err := running.Wait(); err != nil {
		panic(err)
	}
}
