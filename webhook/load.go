package webhook

import (
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// smallBody is the size up to which a request is read at once. Its connection costs as much as it does.
	smallBody = 64 << 10
	// maxReading bounds the larger bodies that are being read. Reading is quick, so the rest wait their turn.
	maxReading = 16 << 20
	// maxEditing bounds the text of aws-auth, old and new, that is being judged. It has room for two edits of the largest
	// ConfigMap, which one core judges within the API server's timeout. An edit counts as minEdit at least.
	maxEditing = 4 << 20
	minEdit    = 16 << 10
	// minItem is what an item counts as at least: judging a very short one takes as much memory as judging any.
	minItem = 64
)

// load bounds the bytes in flight, and with them the guard's memory and the time that it takes over a request.
type load struct{ reading, editing *semaphore.Weighted }

func newLoad() load {
	return load{semaphore.NewWeighted(maxReading), semaphore.NewWeighted(maxEditing)}
}

// waitToRead waits until there is room for a request's body.
func (l load) waitToRead(w http.ResponseWriter, r *http.Request, clock clock) (release func(), err error) {
	size := r.ContentLength
	switch {
	case size < 0:
		size = maxRequest
	case size <= smallBody:
		return func() {}, nil
	}
	if err := l.reading.Acquire(r.Context(), size); err != nil {
		return nil, err
	}
	// A sender that stalls must not keep its room. A writer that has no deadlines is a test's.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(clock.timeout))
	return func() {
		_ = connection.SetReadDeadline(time.Time{})
		l.reading.Release(size)
	}, nil
}

// admit takes room for judging a request, and returns false if there is none. Only aws-auth costs enough to need any.
// An edit does not wait: of several concurrent ones, only one could be stored anyway.
func (l load) admit(q *request) (release func(), admitted bool) {
	if !q.isOfAWSAuth() {
		return func() {}, true
	}
	size := min(max(costOf(q), minEdit), maxEditing)
	return func() { l.editing.Release(size) }, l.editing.TryAcquire(size)
}

// costOf weighs the texts in both versions of a ConfigMap, in bytes.
func costOf(q *request) int64 {
	cost := 0
	for _, object := range q.objects() {
		for _, text := range object.Data {
			items := strings.Count(text, "- ") + strings.Count(text, "},")
			cost += max(len(text), items*minItem)
		}
	}
	return int64(cost)
}
