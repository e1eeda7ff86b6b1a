package webhook

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/events"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
)

func post(t *testing.T, method, contentType, body string) *httptest.ResponseRecorder {
	t.Helper()
	// With no reader of facts, any request that needs a verdict makes the guard panic.
	h := New(Options{Log: logr.Discard(), Policy: rules.Policy{DenyUnknown: true}, LookupTimeout: time.Second, Record: func(events.Event) {}})
	request := httptest.NewRequestWithContext(t.Context(), method, "/validate", strings.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, request)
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

var allowedRequests = []struct{ name, request, warning string }{
	{"a panic is no denial, even where unknown is", ofConfigMap + `"operation":"CREATE","object":{"metadata":{"name":"aws-auth"}}`,
		"the guard hit a bug of its own"},
	{"a spec of an unknown form is not checked", ofClass + `"operation":"CREATE","object":{"spec":{"role":7}}`,
		"its spec is not of a form that the guard knows"},
	{"another ConfigMap is passed over", ofConfigMap + `"operation":"CREATE","object":{"metadata":{"name":"coredns"}}`, ""},
	{"a status is passed over", ofClass + `"operation":"UPDATE","subResource":"status","object":{},"oldObject":{}`, ""},
}

func TestWhatCannotBeJudgedIsAllowed(t *testing.T) {
	for _, c := range allowedRequests {
		var out admissionv1.AdmissionReview
		if err := json.Unmarshal(post(t, http.MethodPost, jsonType, reviewOf(c.request)).Body.Bytes(), &out); err != nil {
			t.Fatal(err)
		}
		warnings := strings.Join(out.Response.Warnings, "\n")
		if !out.Response.Allowed || out.Response.UID != "1" || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
			t.Errorf("%s: got %+v", c.name, out.Response)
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
	for _, c := range allowedRequests {
		f.Add(reviewOf(c.request))
	}
	f.Add(reviewOf(`"operation":"CONNECT"`))
	f.Fuzz(func(t *testing.T, body string) {
		answer := post(t, http.MethodPost, jsonType, body)
		if answer.Code == http.StatusOK && !strings.Contains(answer.Body.String(), `"allowed":true`) {
			t.Fatalf("denied with no facts: %s", answer.Body)
		}
	})
}
