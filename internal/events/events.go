// Package events records Kubernetes Events without ever holding up its caller.
package events

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const (
	// maxNote is the API server's limit on an Event's text.
	maxNote = 1024
	// The webhook's endpoint is open to the pod network, so what it can make the guard write is bounded.
	queueLength = 500
	perSecond   = 5
	burst       = 100
	// drainTime is how long queued Events may delay a shutdown.
	drainTime = 2 * time.Second
)

// Event is one thing to record.
type Event struct {
	Regarding corev1.ObjectReference
	// Normal is set on good news. All else is a Warning.
	Normal               bool
	Reason, Action, Note string
}

// Recorder writes each Event as an object of its own. client-go's recorder would fold Events on one object
// with one reason into a series, and lose all their texts but the first.
type Recorder struct {
	kube     kubernetes.Interface
	log      logr.Logger
	instance string
	queue    chan Event
}

// NewRecorder returns a recorder that writes once Run is called.
func NewRecorder(kube kubernetes.Interface, log logr.Logger) *Recorder {
	host, _ := os.Hostname()
	return &Recorder{kube, log, cmp.Or(host, "eks-auth-guard"), make(chan Event, queueLength)}
}

// Record queues an Event, or drops it if the queue is full.
func (r *Recorder) Record(event Event) {
	select {
	case r.queue <- event:
	default:
		r.log.Info("Dropped an Event, since too many are waiting", "reason", event.Reason)
	}
}

// Run writes Events until the context ends, and then briefly those still queued.
func (r *Recorder) Run(ctx context.Context) {
	writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTime, cancel) })()
	limit := rate.NewLimiter(perSecond, burst)
	for limit.Wait(writing) == nil {
		select {
		case event := <-r.queue:
			r.write(writing, event)
		case <-ctx.Done():
			if len(r.queue) == 0 {
				return
			}
		}
	}
}

func (r *Recorder) write(ctx context.Context, from Event) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if len(from.Note) > maxNote {
		from.Note = strings.ToValidUTF8(from.Note[:maxNote-len("…")], "") + "…"
	}
	event := &eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "eks-auth-guard-", Namespace: cmp.Or(from.Regarding.Namespace, metav1.NamespaceDefault)},
		EventTime:  metav1.NowMicro(), ReportingController: "eks-auth-guard", ReportingInstance: r.instance,
		Type: corev1.EventTypeWarning, Regarding: from.Regarding, Reason: from.Reason, Action: from.Action, Note: from.Note,
	}
	if from.Normal {
		event.Type = corev1.EventTypeNormal
	}
	if _, err := r.kube.EventsV1().Events(event.Namespace).Create(ctx, event, metav1.CreateOptions{}); err != nil {
		r.log.Error(err, "Cannot record an Event", "reason", from.Reason)
	}
}
