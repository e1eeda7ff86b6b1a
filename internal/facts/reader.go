package facts

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Reader reads one live cluster, and remembers what it last knew of it.
type Reader struct {
	name   string
	aws    *AWS
	kube   kubernetes.Interface
	parser *Parser
	// authority is the CA of the API server, if that is sure to be an EKS cluster's own.
	authority []byte
	memory    memory
	status    status
	started   time.Time
	// watch is nil unless Watch has been called.
	watch *watcher

	infos     shared[*ekstypes.Cluster]
	names     shared[[]string]
	entries   shared[identity.Entry]
	policies  shared[[]identity.Policy]
	groups    shared[identity.Group]
	roles     shared[identity.Role]
	instances shared[map[string]identity.Instance]
	keys      shared[identity.KMSKey]
	texts     shared[string]
	awsAuths  shared[*identity.AWSAuth]
	classes   shared[classList]
}

// NewReader returns a reader of the named cluster. It contacts nothing yet.
func NewReader(name string, clients *AWS, config *rest.Config) (*Reader, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	kube, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("setting up the Kubernetes client: %w", err)
	}
	r := &Reader{name: name, aws: clients, kube: kube, parser: NewParser(), authority: eksAuthority(config), started: time.Now()}
	r.memory.facts = identity.NewCluster(name, clients.Region, time.Time{})
	r.memory.groups = map[string]identity.Fact[identity.Group]{}
	return r, nil
}

// eksAuthority returns the API server's CA where no proxy can stand in between: in a pod, or at EKS's own address.
func eksAuthority(config *rest.Config) []byte {
	inPod := strings.HasPrefix(config.BearerTokenFile, "/var/run/secrets/kubernetes.io/")
	if !inPod && !strings.Contains(config.Host, ".eks.amazonaws.com") || rest.LoadTLSFiles(config) != nil {
		return nil
	}
	return config.CAData
}

// Parser returns the parser of aws-auth that the reader shares with its callers.
func (r *Reader) Parser() *Parser { return r.parser }

// Options say how fresh a session's facts must be. The mode, entries, roles and lists are always read anew.
type Options struct {
	// Arrived is the moment after which those reads must begin.
	Arrived time.Time
	// Timeout bounds the whole session. If it is zero, only each call is bounded.
	Timeout time.Duration
	// Reuse is how old a cached node group, instance or profile may be, unless it leads to one of Roles.
	Reuse time.Duration
	Roles []identity.Principal
	// Background sessions yield to others under the rate limit.
	Background bool
}

// Session is one round of reading, for one verdict. It is a [Source].
type Session struct {
	*Reader
	Options
	slots chan struct{}
	// spareProfiles counts down the cached profiles that may be read again though nothing points to them.
	spareProfiles atomic.Int32
	// timedOut has the services that have stopped answering, so that a long session does not wait on each call.
	timedOut sync.Map
}

const (
	concurrentCalls = 16
	spareProfiles   = 5
)

// Session starts a round of reading.
func (r *Reader) Session(options Options) *Session {
	s := &Session{Reader: r, Options: options, slots: make(chan struct{}, concurrentCalls)}
	s.spareProfiles.Store(spareProfiles)
	return s
}

// Cluster returns a cluster of which nothing has been read yet.
func (s *Session) Cluster() *identity.Cluster {
	return identity.NewCluster(s.name, s.aws.Region, s.Arrived)
}

func (s *Session) callTimeout() time.Duration {
	if s.Timeout > 0 {
		return min(s.Timeout, callTimeout)
	}
	return callTimeout
}

// Read implements [Source].
func (s *Session) Read(ctx context.Context, needs []identity.Need) Update {
	if s.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, s.Arrived.Add(s.Timeout))
		defer cancel()
	}
	if s.Background {
		ctx = context.WithValue(ctx, backgroundKey{}, true)
	}
	return readerFor(needs[0].Kind).read(s, ctx, needs)
}

// call makes, or shares in, one read of AWS. action is its IAM action.
func call[T any](
	ctx context.Context, s *Session, reads *shared[T], action, key string, fetch func(context.Context) (T, error),
) (T, time.Time, error) {
	service, _, _ := strings.Cut(action, ":")
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
	}
	if _, down := s.timedOut.Load(service); down {
		var none T
		return none, time.Time{}, context.DeadlineExceeded
	}
	asked := time.Now()
	value, at, err := reads.read(ctx, s.Arrived, action+" "+key, fetch)
	// A shared read may end sooner, at the deadline of a request, which says little about the service.
	if s.Timeout == 0 && ctx.Err() == nil && errorCode(err) == identity.CodeTimeout && time.Since(asked) > callTimeout/2 {
		s.timedOut.Store(service, true)
	}
	return value, at, err
}

// eachOf runs do for every item side by side. A panic in one is raised again in the caller.
func eachOf[T any](items []T, do func(int, T)) {
	var running sync.WaitGroup
	var cause atomic.Pointer[string]
	for i, item := range items {
		running.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					cause.Store(new(fmt.Sprint(p)))
				}
			}()
			do(i, item)
		})
	}
	running.Wait()
	if cause.Load() != nil {
		panic(*cause.Load())
	}
}
