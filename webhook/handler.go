// Package webhook turns an admission request into a change, and the verdict on it into a response.
package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/events"
	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
)

// Options configure the webhook.
type Options struct {
	Facts  *facts.Reader
	Policy rules.Policy
	// WarnOnly turns every denial into a warning.
	WarnOnly      bool
	LookupTimeout time.Duration
	// GitOpsUsers are those whose dry runs are never denied.
	GitOpsUsers []string
	Record      func(events.Event)
	Log         logr.Logger
}

type guard struct {
	Options
	load
}

// New returns the handler of admission reviews.
//
// It decodes a review in one pass, straight into what the guard reads. controller-runtime's own handler
// passes over the body four times, and answers a panic or a malformed review with a denial, which
// failurePolicy: Ignore does not cover.
func New(options Options) http.Handler { return &guard{options, newLoad()} }

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	clock := clockOf(r, g.LookupTimeout)
	in, status, err := g.readReview(w, r, clock)
	if err != nil {
		g.Log.Error(err, "Refused a request that is no admission review", "from", r.RemoteAddr)
		http.Error(w, err.Error(), status)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	a := &admission{guard: g, request: in.Request, clock: clock}

	// An answer that comes after the API server has given up lets the change through, so whatever is known by then is sent.
	var once sync.Once
	late := time.AfterFunc(time.Until(clock.answerBy), func() {
		once.Do(func() {
			w.Header().Set("Connection", "close") // This handler is still at work, and the next request must not wait for it.
			g.reply(w, in, a.outOfTime(), clock)
		})
		cancel()
	})
	defer late.Stop()
	d := a.decideSafely(ctx)
	once.Do(func() {
		if ctx.Err() != nil {
			g.Log.Info("Stopped deciding, since the request was cancelled", "uid", string(in.Request.UID))
			return
		}
		g.reply(w, in, d, clock)
	})
}

func (g *guard) reply(w http.ResponseWriter, in *review, d decision, clock clock) {
	body, err := json.Marshal(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: in.APIVersion, Kind: "AdmissionReview"},
		Response: respond(in.Request, d, clock.arrived),
	})
	g.record(in.Request, d, time.Since(clock.arrived))
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, err = w.Write(body)
	}
	if err := cmp.Or(err, http.NewResponseController(w).Flush()); err != nil {
		g.Log.Error(err, "Cannot send a decision", "uid", in.Request.UID)
	}
}
