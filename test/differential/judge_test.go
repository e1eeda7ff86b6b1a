// Package differential holds the guard's reading of aws-auth against the real aws-iam-authenticator.
package differential

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/prometheus/client_golang/prometheus"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/aws-iam-authenticator/pkg/config"
	authmetrics "sigs.k8s.io/aws-iam-authenticator/pkg/metrics"
	authserver "sigs.k8s.io/aws-iam-authenticator/pkg/server"
	"sigs.k8s.io/aws-iam-authenticator/pkg/token"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/rig"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

const (
	role = "Node-Role"
	// stsHost is never dialled: the authenticator accepts only a real name, and standInSTS answers for it.
	stsHost = "sts.amazonaws.com"
)

// standInSTS answers GetCallerIdentity in process, and refuses every other host. The access key is the account.
type standInSTS struct{}

func (standInSTS) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host != stsHost {
		return nil, fmt.Errorf("refused to reach %s", request.URL.Host)
	}
	account, _, _ := strings.Cut(request.URL.Query().Get("X-Amz-Credential"), "/")
	answer, instance := httptest.NewRecorder(), fakeaws.InstanceID(1)
	_, err := fmt.Fprintf(answer, `{"GetCallerIdentityResponse":{"GetCallerIdentityResult":{"Account":%q,"Arn":"arn:aws:sts::%s:assumed-role/%s/%s","UserId":"AROA:%s"}}}`,
		account, account, role, instance, instance)
	return answer.Result(), err
}

// judge is an API server whose token webhook is the real authenticator.
type judge struct {
	*rig.Cluster
	t      *testing.T
	loaded int
}

func newJudge(t *testing.T) *judge {
	t.Helper()
	original := http.DefaultTransport
	http.DefaultTransport = standInSTS{}
	t.Cleanup(func() { http.DefaultTransport = original })
	identity.ParseSection(identity.MapRoles, "", identity.Placement{}) // This silences the authenticator's log.

	_, digits, _ := net.SplitHostPort(rig.FreeAddress())
	port, _ := strconv.Atoi(digits)
	state := t.TempDir()
	settings := config.Config{
		ClusterID: fakeaws.Cluster, PartitionID: "aws", BackendMode: []string{"EKSConfigMap"}, Address: "127.0.0.1", Hostname: "127.0.0.1", HostPort: port,
		HealthPort: -1, StateDir: state, GenerateKubeconfigPath: filepath.Join(state, "webhook"), KubeconfigPregenerated: true,
		EC2DescribeInstancesQps: 100, EC2DescribeInstancesBurst: 100,
	}
	rig.Must(t, settings.GenerateFiles())
	c := rig.New(t, "authentication-token-webhook-config-file="+settings.GenerateKubeconfigPath, "authentication-token-webhook-cache-ttl=0s",
		"authorization-mode=Node,RBAC", "enable-admission-plugins=NodeRestriction")
	c.AWS.Edit(func(a *fakeaws.Account) { a.Instances[fakeaws.InstanceID(1)] = fakeaws.Instance{} })
	for _, setting := range c.AWS.Environment() {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	rig.Must(t, c.Client.Create(t.Context(), scenario.AWSAuth()))

	settings.Kubeconfig = c.Kubeconfig
	authmetrics.InitMetrics(prometheus.NewRegistry())
	authenticator, stop := authserver.New(t.Context(), settings), make(chan struct{})
	go authenticator.Run(stop)
	t.Cleanup(func() {
		stop <- struct{}{}
		authenticator.Close()
	})
	return &judge{Cluster: c, t: t}
}

// as returns a client that logs in as the instance's role in an account. Each has a token of its own,
// since the API server remembers a token for ten seconds whatever the webhook's cache is set to.
func (j *judge) as(account string) kubernetes.Interface {
	generator, err := token.NewGenerator(false, false)
	rig.Must(j.t, err)
	signed, err := generator.GetWithSTS(fakeaws.Cluster, sts.New(sts.Options{
		Region: "us-east-1", BaseEndpoint: new("https://" + stsHost), Credentials: credentials.NewStaticCredentialsProvider(account, rand.Text(), ""),
	}))
	rig.Must(j.t, err)
	anonymous := rest.AnonymousClientConfig(j.Config)
	anonymous.BearerToken = signed.Token
	return kubernetes.NewForConfigOrDie(anonymous)
}

// load stores aws-auth and waits until the authenticator has it: mapAccounts gets an account that is new each time.
func (j *judge) load(auth *corev1.ConfigMap) {
	j.loaded++
	marker := fmt.Sprintf("%012d", j.loaded)
	auth.Data[identity.MapAccounts] += "- \"" + marker + "\"\n"
	rig.Must(j.t, j.Client.Update(j.t.Context(), auth))
	visitor := j.as(marker)
	rig.Eventually(j.t, func() error {
		_, err := visitor.AuthenticationV1().SelfSubjectReviews().Create(j.t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		return err
	})
}

// boot logs a kubelet in, creates its Node and files its serving request. It reports whether the kubelet was that node.
func (j *judge) boot(name string) bool {
	ctx, kubelet := j.t.Context(), j.as(fakeaws.AccountID)
	node, err := kubelet.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
		return false
	}
	rig.Must(j.t, err)
	request, err := rig.CSR(name)
	rig.Must(j.t, err)
	request, err = kubelet.CertificatesV1().CertificateSigningRequests().Create(ctx, request, metav1.CreateOptions{})
	rig.Must(j.t, err)
	isThatNode := request.Spec.Username == "system:node:"+name && slices.Contains(request.Spec.Groups, "system:nodes")
	rig.Must(j.t, errors.Join(j.Client.Delete(ctx, node), j.Client.Delete(ctx, request)))
	return isThatNode
}
