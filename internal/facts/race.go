package facts

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// firstDecided reads a fact in one way and, if that is slow or leaves it undecided, in another too.
// If neither decides it, the result has the first failure.
func firstDecided[T any](
	ctx context.Context, headStart time.Duration, first, second func(context.Context) identity.Fact[T],
) identity.Fact[T] {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan identity.Fact[T], 2)
	start := func(way func(context.Context) identity.Fact[T]) {
		go func() {
			defer func() {
				if cause := recover(); cause != nil {
					answers <- identity.Failed[T](Bug(fmt.Sprint(cause)))
				}
			}()
			answers <- way(ctx)
		}()
	}
	startSecond := sync.OnceFunc(func() { start(second) })
	start(first)
	defer time.AfterFunc(headStart, startSecond).Stop()

	earlier := <-answers
	if earlier.Decided() {
		return earlier
	}
	startSecond()
	later := <-answers
	if later.Decided() || earlier.Failure == nil {
		return later
	}
	return earlier
}
