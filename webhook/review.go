package webhook

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
)

// maxRequest has room for an object and its old version at the API server's own limit.
const maxRequest = 7 << 20

// review is the part of an AdmissionReview that the guard reads.
type review struct {
	APIVersion string   `json:"apiVersion"`
	Request    *request `json:"request"`
}

var (
	bodies      = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	errTooLarge = errors.New("the request is too large: the limit is 7 MiB")
)

// readReview returns the review, or an error and its HTTP status.
func (g *guard) readReview(w http.ResponseWriter, r *http.Request, clock clock) (*review, int, error) {
	kind := r.Header.Get("Content-Type")
	switch {
	case r.Method != http.MethodPost:
		return nil, http.StatusMethodNotAllowed, errors.New("an admission review must be sent with POST")
	case !strings.HasPrefix(kind, "application/json"):
		return nil, http.StatusUnsupportedMediaType, fmt.Errorf("the content type is %.80q, and an admission review is application/json", kind)
	case r.ContentLength > maxRequest:
		return nil, http.StatusRequestEntityTooLarge, errTooLarge
	}
	release, err := g.waitToRead(w, r, clock)
	if err != nil {
		return nil, http.StatusServiceUnavailable, fmt.Errorf("waiting to read the request: %w", err)
	}
	defer release()

	body, _ := bodies.Get().(*bytes.Buffer)
	defer bodies.Put(body)
	body.Reset()
	body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxRequest)); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, http.StatusRequestEntityTooLarge, errTooLarge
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
	in.Request.unchanged = in.Request.changesNothing()
	return &in, http.StatusOK, nil
}

func (r *review) validate() error {
	q := r.Request
	switch {
	case q == nil || q.UID == "":
		return errors.New("the AdmissionReview has no request with a uid")
	case q.Object == nil && (q.Operation == admissionv1.Create || q.Operation == admissionv1.Update):
		return fmt.Errorf("the %s request has no object", q.Operation)
	case q.OldObject == nil && (q.Operation == admissionv1.Update || q.Operation == admissionv1.Delete):
		return fmt.Errorf("the %s request has no oldObject", q.Operation)
	}
	return nil
}
