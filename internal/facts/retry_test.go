package facts

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"golang.org/x/time/rate"
)

// throttlingEKS answers DescribeCluster within a quota, with no network.
type throttlingEKS struct {
	quota *rate.Limiter
	calls atomic.Int32
}

func (e *throttlingEKS) Do(*http.Request) (*http.Response, error) {
	e.calls.Add(1)
	status, body := http.StatusOK, "{}"
	if !e.quota.Allow() {
		status, body = http.StatusTooManyRequests, `{"__type":"ThrottlingException"}`
	}
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// callPatiently makes some calls side by side, and returns how many failed.
func callPatiently(t *testing.T, service *throttlingEKS, count int) int {
	t.Helper()
	credentials := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: "stand-in", SecretAccessKey: "stand-in"}, nil
	})
	clients := NewAWS(aws.Config{Region: "eu-west-1", HTTPClient: service, Credentials: credentials}, nil).patient
	var failed atomic.Int32
	eachOf(make([]int, count), readsAtOnce, func(int, int) {
		if _, err := clients.eks.DescribeCluster(t.Context(), &eks.DescribeClusterInput{Name: aws.String("demo")}); err != nil {
			failed.Add(1)
		}
	})
	return int(failed.Load())
}

func TestPatientCallsSlowDownToWhatAWSServes(t *testing.T) {
	for _, perSecond := range []int{1, 10, 40} {
		synctest.Test(t, func(t *testing.T) {
			const count = 600
			service := &throttlingEKS{quota: rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)}
			failed := callPatiently(t, service, count)
			if attempts := int(service.calls.Load()); failed > 0 || attempts > 3*count {
				t.Errorf("at %d a second, %d of %d calls failed, after %d attempts", perSecond, failed, count, attempts)
			}
		})
	}
}

func TestPatienceEndsWithAServiceThatServesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, started := &throttlingEKS{quota: rate.NewLimiter(0, 0)}, time.Now()
		if failed := callPatiently(t, service, 100); failed != 100 || time.Since(started) > 2*patience {
			t.Errorf("%d calls failed, after %s on the test's clock", failed, time.Since(started))
		}
	})
}
