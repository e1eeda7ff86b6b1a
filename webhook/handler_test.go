package webhook

import (
	"cmp"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"

	"github.com/eks-auth-guard/eks-auth-guard/internal/events"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
)

// guardOf completes the options. With no reader of facts, any request that needs a verdict makes the guard panic.
func guardOf(options Options) *guard {
	options.Log, options.Record, options.LookupTimeout = logr.Discard(), func(events.Event) {}, cmp.Or(options.LookupTimeout, time.Second)
	return &guard{options, newLoad()}
}

func post(t *testing.T, method, contentType, body string) *httptest.ResponseRecorder {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), method, "/validate", strings.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	answer := httptest.NewRecorder()
	guardOf(Options{}).ServeHTTP(answer, request)
	return answer
}

func reviewOf(request string) string {
	return `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1",` + request + `}}`
}

const (
	ofConfigMap = `"kind":{"version":"v1","kind":"ConfigMap"},"namespace":"kube-system",`
	ofClass     = `"kind":{"group":"karpenter.k8s.aws","version":"v1","kind":"EC2NodeClass"},`
	jsonType    = "application/json"
)

func TestABadRequestGetsAnErrorThatNamesItsFault(t *testing.T) {
	for _, c := range []struct {
		method, contentType, body string
		status                    int
		want                      string
	}{
		{http.MethodGet, jsonType, "", http.StatusMethodNotAllowed, "must be sent with POST"},
		{http.MethodPost, "text/plain", "{}", http.StatusUnsupportedMediaType, "application/json"},
		{http.MethodPost, jsonType, "{", http.StatusBadRequest, "not an AdmissionReview in JSON"},
		{http.MethodPost, jsonType, `{"a":` + strings.Repeat("[", 1<<20), http.StatusBadRequest, "depth"},
		{http.MethodPost, jsonType, "{}", http.StatusBadRequest, "no request with a uid"},
		{http.MethodPost, jsonType, reviewOf(ofConfigMap + `"operation":"UPDATE","object":{}`), http.StatusBadRequest, "has no oldObject"},
		{http.MethodPost, jsonType, strings.Repeat(" ", maxRequest+1), http.StatusRequestEntityTooLarge, "the limit is 7 MiB"},
	} {
		if answer := post(t, c.method, c.contentType, c.body); answer.Code != c.status || !strings.Contains(answer.Body.String(), c.want) {
			t.Errorf("got %d %.200s, want %d %s", answer.Code, answer.Body, c.status, c.want)
		}
	}
}

func TestOnlyARealWriteGetsAuditAnnotations(t *testing.T) {
	d := decision{findings: []finding.Finding{{Rule: "role-not-mapped", Severity: finding.Warning, Exemption: finding.Exemption{Kind: "eks"}}}}
	want := map[string]string{"verdict": "warn", "rules": "role-not-mapped", "exemptions": "eks"}
	if got := respond(&request{}, d, time.Now()).AuditAnnotations; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := respond(&request{DryRun: true}, d, time.Now()).AuditAnnotations; got != nil {
		t.Errorf("a dry run got %v", got)
	}
}

func FuzzReview(f *testing.F) {
	f.Add(reviewOf(ofConfigMap + `"operation":"CREATE","object":{"metadata":{"name":"aws-auth"}}`))
	f.Add(reviewOf(ofClass + `"operation":"CREATE","object":{"spec":{"role":7}}`))
	f.Add(reviewOf(`"operation":"CONNECT"`))
	f.Fuzz(func(t *testing.T, body string) {
		answer := post(t, http.MethodPost, jsonType, body)
		if answer.Code == http.StatusOK && !strings.Contains(answer.Body.String(), `"allowed":true`) {
			t.Fatalf("denied with no facts: %s", answer.Body)
		}
	})
}
