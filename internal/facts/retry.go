package facts

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	maxAttempts = 7
	// patience is how long a service may throttle every call before the guard gives up on it.
	patience = 10 * time.Second
	// A throttled call cuts the pace to slowDown of what it was, at most once in slowDownEvery, and not below slowestPace.
	// Each call that is served adds speedUp. All paces are in calls a second.
	slowDown      = 0.6
	slowDownEvery = 250 * time.Millisecond
	slowestPace   = 2
	speedUp       = 0.5
)

// newBriefRetryer retries within a second. The SDK's own back-off outlasts an admission request,
// and its retry quota would outlast an outage.
func newBriefRetryer() aws.Retryer { return briefRetryer() }

func briefRetryer() *awsretry.Standard {
	return awsretry.NewStandard(func(o *awsretry.StandardOptions) {
		o.MaxAttempts, o.RateLimiter = maxAttempts, ratelimit.None
		o.Backoff = awsretry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
			return wait.Jitter(25*time.Millisecond<<min(attempt-1, 2), 1), nil
		})
	})
}

// patientRetryer paces one service's calls to what AWS lets through, and retries a throttled call for as long as others are served.
// The SDK's adaptive mode counts attempts, so it gives up on a service that is slow, or waits minutes on one that serves nothing.
type patientRetryer struct {
	*awsretry.Standard
	pace *rate.Limiter
	// next lets one call at a time wait on the pace, so that the others get the pace as it is by then.
	next chan struct{}

	mu       sync.Mutex
	slowedAt time.Time
	// throttledSince is zero if the last call was not throttled.
	throttledSince time.Time
}

func newPatientRetryer() aws.Retryer {
	return &patientRetryer{Standard: briefRetryer(), pace: rate.NewLimiter(callsPerSecond, 2*callsPerSecond), next: make(chan struct{}, 1)}
}

// MaxAttempts is 0, for no limit: RetryDelay ends the retries.
func (*patientRetryer) MaxAttempts() int { return 0 }

func (r *patientRetryer) RetryDelay(attempt int, err error) (time.Duration, error) {
	giveUp := attempt >= maxAttempts || errors.Is(err, context.DeadlineExceeded)
	if isThrottled(err) {
		giveUp = r.hasLostPatience()
	}
	if giveUp {
		return 0, err
	}
	return r.Standard.RetryDelay(attempt, err)
}

func (r *patientRetryer) GetAttemptToken(ctx context.Context) (func(error) error, error) {
	select {
	case r.next <- struct{}{}:
		defer func() { <-r.next }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if r.hasLostPatience() {
		return r.adapt, nil
	}
	return r.adapt, r.pace.Wait(ctx)
}

// adapt takes the outcome of an attempt.
func (r *patientRetryer) adapt(outcome error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !isThrottled(outcome) {
		r.throttledSince = time.Time{}
		r.pace.SetLimit(min(r.pace.Limit()+speedUp, callsPerSecond))
		return nil
	}
	r.throttledSince = cmp.Or(r.throttledSince, time.Now())
	if time.Since(r.slowedAt) >= slowDownEvery {
		r.slowedAt = time.Now()
		r.pace.SetLimit(max(r.pace.Limit()*slowDown, slowestPace))
		r.pace.SetBurst(1)
	}
	return nil
}

func (r *patientRetryer) hasLostPatience() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.throttledSince.IsZero() && time.Since(r.throttledSince) > patience
}

func isThrottled(err error) bool {
	return awsretry.IsErrorThrottles(awsretry.DefaultThrottles).IsErrorThrottle(err).Bool()
}
