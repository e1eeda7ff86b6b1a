// Package webhook turns an admission request into a change, and the verdict on it into a response.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/events"
	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
)

// maxRequest has room for an object and its old version at the API server's own limit.
const maxRequest = 7 << 20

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

type guard struct{ Options }

// New returns the handler of admission reviews.
//
// It decodes a review in one pass, straight into what the guard reads. controller-runtime's own handler
// passes over the body four times, and answers a panic or a malformed review with a denial, which
// failurePolicy: Ignore does not cover.
func New(options Options) http.Handler { return &guard{options} }

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	arrived := time.Now()
	in, status, err := readReview(w, r)
	if err != nil {
		g.Log.Error(err, "Refused a request that is no admission review", "from", r.RemoteAddr)
		http.Error(w, err.Error(), status)
		return
	}
	// The server cancels its requests as it shuts down. Lookups are bounded anyway, so let them finish.
	d := g.decideSafely(context.WithoutCancel(r.Context()), in.Request, arrived)
	out := admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: in.APIVersion, Kind: "AdmissionReview"},
		Response: respond(in.Request, d, arrived),
	}
	g.record(in.Request, d, time.Since(arrived))
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(out); err != nil {
		g.Log.Error(err, "Cannot send a decision", "uid", in.Request.UID)
	}
}

var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func readReview(w http.ResponseWriter, r *http.Request) (*review, int, error) {
	if r.Method != http.MethodPost {
		return nil, http.StatusMethodNotAllowed, errors.New("an admission review must be sent with POST")
	}
	if kind := r.Header.Get("Content-Type"); !strings.HasPrefix(kind, "application/json") {
		return nil, http.StatusUnsupportedMediaType, fmt.Errorf("the content type is %.80q, and an admission review is application/json", kind)
	}
	body, _ := bodies.Get().(*bytes.Buffer)
	defer bodies.Put(body)
	body.Reset()
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxRequest)); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, http.StatusRequestEntityTooLarge, errors.New("the request is too large: the limit is 7 MiB")
		}
		return nil, http.StatusBadRequest, fmt.Errorf("reading the request: %w", err)
	}
	var in review
	if err := jsonv2.Unmarshal(body.Bytes(), &in); err != nil {
		return nil, http.StatusBadRequest, fmt.Errorf("the request is not an AdmissionReview in JSON: %w", err)
	}
	if err := in.validate(); err != nil {
		return nil, http.StatusBadRequest, err
	}
	return &in, http.StatusOK, nil
}
