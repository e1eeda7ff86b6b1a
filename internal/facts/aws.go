package facts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// callTimeout bounds one call, retries included, where the caller has no earlier deadline.
	callTimeout = 8 * time.Second
	maxAttempts = 4

	// Karpenter draws on the same quotas, so all calls share one limit. Background reads keep to half of it,
	// which leaves room for a request that arrives in the middle of them.
	callsPerSecond = 80
	callBurst      = 160
)

// AWS holds the SDK's clients. They are concrete types: behind interfaces the linker would keep every operation.
type AWS struct {
	Region string
	eks    *eks.Client
	iam    *iam.Client
	ec2    *ec2.Client
	kms    *kms.Client
}

// CallObserver is told of each AWS call, by its IAM action, and of its error code if it failed.
type CallObserver func(action, errorCode string)

// LoadAWSConfig reads the SDK's usual chain of settings. An empty region or profile is taken from that chain too.
func LoadAWSConfig(ctx context.Context, region, profile string) (aws.Config, error) {
	config, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(region), awsconfig.WithSharedConfigProfile(profile),
		awsconfig.WithLogger(logging.Nop{})) // The SDK would write its own lines into a report, or among JSON logs.
	if err != nil {
		return config, fmt.Errorf("reading the AWS settings: %w", err)
	}
	if config.Region == "" {
		return config, errors.New("no AWS region is set: pass --region, or set AWS_REGION")
	}
	return config, nil
}

// NewAWS returns clients that share one rate limit and retry briefly. observe may be nil.
func NewAWS(config aws.Config, observe CallObserver) *AWS {
	config = config.Copy()
	config.Credentials = namedCredentials{config.Credentials}
	if config.HTTPClient == nil {
		config.HTTPClient = awshttp.NewBuildableClient()
	}
	config.HTTPClient = &limitedClient{
		next: config.HTTPClient, all: rate.NewLimiter(callsPerSecond, callBurst), background: rate.NewLimiter(callsPerSecond/2, callBurst/2),
	}
	config.Retryer = func() aws.Retryer {
		return awsretry.NewStandard(func(o *awsretry.StandardOptions) {
			// The SDK's own back-off outlasts an admission request, and its retry quota would outlast an outage.
			o.MaxAttempts, o.RateLimiter = maxAttempts, ratelimit.None
			o.Backoff = awsretry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
				return wait.Jitter(25*time.Millisecond<<attempt, 1), nil
			})
		})
	}
	config.APIOptions = append(slices.Clip(config.APIOptions), func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("guard", bounded(observe)), middleware.After)
	})
	return &AWS{config.Region, eks.NewFromConfig(config), iam.NewFromConfig(config), ec2.NewFromConfig(config), kms.NewFromConfig(config)}
}

type initializeFunc = func(
	context.Context, middleware.InitializeInput, middleware.InitializeHandler,
) (middleware.InitializeOutput, middleware.Metadata, error)

func bounded(observe CallObserver) initializeFunc {
	return func(
		ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
	) (middleware.InitializeOutput, middleware.Metadata, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		out, metadata, err := next.HandleInitialize(ctx, in)
		if observe != nil {
			observe(strings.ToLower(awsmiddleware.GetServiceID(ctx))+":"+awsmiddleware.GetOperationName(ctx), errorCode(err))
		}
		return out, metadata, err
	}
}

type backgroundKey struct{}

type limitedClient struct {
	next            aws.HTTPClient
	all, background *rate.Limiter
}

var errOwnRateLimit = errors.New("the guard's own rate limit left no time for it")

func (c *limitedClient) Do(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if ctx.Value(backgroundKey{}) != nil && c.background.Wait(ctx) != nil || c.all.Wait(ctx) != nil {
		return nil, cmp.Or(ctx.Err(), errOwnRateLimit)
	}
	return c.next.Do(request)
}

// credentialsError marks a failure to get credentials, which the SDK reports only as text.
type credentialsError struct{ cause string }

func (e credentialsError) Error() string { return e.cause }

type namedCredentials struct{ next aws.CredentialsProvider }

func (p namedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	if p.next == nil {
		return aws.Credentials{}, credentialsError{"none are configured"}
	}
	credentials, err := p.next.Retrieve(ctx)
	if err != nil {
		return credentials, credentialsError{innermost(err)}
	}
	return credentials, nil
}
