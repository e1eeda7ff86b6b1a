package webhook

import (
	"net/http"
	"time"
)

const (
	// assumedSlack is what a caller that states no timeout is taken to allow beyond the lookups, as the chart does.
	assumedSlack = 3 * time.Second
	// answerMargin is for the way to the guard and back, which the API server's clock counts too.
	answerMargin = 750 * time.Millisecond
)

// clock is the time that one request has.
type clock struct {
	arrived, answerBy time.Time
	// timeout is how long the API server waits.
	timeout time.Duration
	// lookups is the time for reading facts. It starts after parsing, so that the guard's own load takes none of it.
	lookups time.Duration
}

// clockOf goes by the timeout that the API server puts in the request's query.
func clockOf(r *http.Request, lookupTimeout time.Duration) clock {
	timeout, err := time.ParseDuration(r.URL.Query().Get("timeout"))
	if err != nil || timeout <= 0 {
		timeout = lookupTimeout + assumedSlack
	}
	now := time.Now()
	return clock{
		arrived: now, answerBy: now.Add(timeout - min(answerMargin, timeout/4)), timeout: timeout,
		lookups: min(lookupTimeout, max(timeout-time.Second, timeout/2)),
	}
}
