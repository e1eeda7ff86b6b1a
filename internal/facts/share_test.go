package facts

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

func TestCallersShareOnlyAReadThatBeginsAfterTheyArrive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads shared[int]
		var count atomic.Int32
		read := func() int {
			value, _, err := reads.read(t.Context(), time.Now(), "key", func(context.Context) (int, error) {
				n := count.Add(1)
				time.Sleep(50 * time.Millisecond)
				return int(n), nil
			})
			if err != nil {
				t.Error(err)
			}
			return value
		}
		var callers sync.WaitGroup
		callers.Go(func() { read() })
		for range 100 {
			time.Sleep(100 * time.Microsecond)
			callers.Go(func() {
				if got := read(); got != 2 {
					t.Errorf("a caller that arrived during the first read got read %d", got)
				}
			})
		}
		callers.Wait()
	})
}

func TestAReadThatHangsHoldsUpNoLaterCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads shared[string]
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		stuck := make(chan error)
		go func() {
			_, _, err := reads.read(ctx, time.Now(), "", func(ctx context.Context) (string, error) { <-ctx.Done(); return "", ctx.Err() })
			stuck <- err
		}()
		time.Sleep(time.Second)
		got, _, err := reads.read(ctx, time.Now(), "", func(context.Context) (string, error) { return "fresh", nil })
		if got != "fresh" || err != nil || !errors.Is(<-stuck, context.DeadlineExceeded) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

type panickingSource struct{}

func (panickingSource) Read(context.Context, []identity.Need) Update { panic("boom") }

func TestAPanicInAReadMakesItsFactUnknown(t *testing.T) {
	cluster := identity.NewCluster("demo", "eu-west-1", time.Now())
	Settle(t.Context(), cluster, panickingSource{}, func() []identity.Need {
		v := identity.NewView(cluster)
		v.AskInfo()
		return v.Needs()
	})
	if cluster.Info.State != identity.Unknown || !strings.Contains(cluster.Info.Failure.Reason, "boom") {
		t.Errorf("got %+v", cluster.Info)
	}
}

func TestASharedReadLastsAsLongAsItsLastCallerWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads shared[string]
		var cancelled atomic.Bool
		arrived := time.Now()
		read := func(key string, timeout time.Duration) (string, error) {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			value, _, err := reads.read(ctx, arrived, key, func(ctx context.Context) (string, error) {
				select {
				case <-time.After(3 * time.Second):
					return "read", nil
				case <-ctx.Done():
					cancelled.Store(true)
					return "", ctx.Err()
				}
			})
			return value, err
		}
		go func() { _, _ = read("shared", time.Second) }()
		synctest.Wait()
		if got, err := read("shared", time.Minute); got != "read" || cancelled.Load() {
			t.Errorf("the caller with more time got %q, %v", got, err)
		}
		_, err := read("alone", time.Second)
		synctest.Wait()
		if !errors.Is(err, context.DeadlineExceeded) || !cancelled.Load() {
			t.Errorf("a read that no one waits for goes on, after %v", err)
		}
		if got, err := read("alone", time.Minute); got != "read" {
			t.Errorf("a later caller got the abandoned read: %q, %v", got, err)
		}
	})
}
