package monitor

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr/funcr"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/eks-auth-guard/eks-auth-guard/internal/selftest"
)

func TestAFailedProbeIsAnErrorOnlyOnceThePodHasHadTimeToJoin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refuse := func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no network") }
		var logged atomic.Int32
		probe := &Probe{
			Prober:    selftest.NewProber(kubernetes.NewForConfigOrDie(&rest.Config{Host: "http://127.0.0.1:1", Dial: refuse})),
			Namespace: "guard", ConfigMap: "probe", Interval: 5 * time.Minute,
			Log: funcr.New(func(string, string) { logged.Add(1) }, funcr.Options{}),
		}
		go probe.Run(t.Context())
		time.Sleep(joinTime - time.Second)
		early := logged.Load()
		time.Sleep(time.Minute)
		if early != 0 || logged.Load() != 1 {
			t.Errorf("logged %d lines while the pod was joining, and %d in all", early, logged.Load())
		}
	})
}
