package facts

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
)

// credentialsError marks a failure to get credentials, which the SDK reports only as text.
type credentialsError struct {
	cause string
	// ssoProfile is the profile to log in to, if the credentials come from single sign-on.
	ssoProfile string
}

func (e credentialsError) Error() string { return e.cause }

type namedCredentials struct {
	next       aws.CredentialsProvider
	ssoProfile string
}

func (p namedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	if p.next == nil {
		return aws.Credentials{}, credentialsError{cause: "none are configured"}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	credentials, err := p.next.Retrieve(ctx)
	if err != nil {
		return credentials, credentialsError{innermost(err), p.ssoProfile}
	}
	return credentials, nil
}

// ssoProfile returns the profile in use, or the one that it takes its credentials from, if that uses single sign-on.
func ssoProfile(config aws.Config) string {
	for _, source := range config.ConfigSources {
		shared, isShared := source.(awsconfig.SharedConfig)
		for profile := &shared; isShared && profile != nil; profile = profile.Source {
			if profile.SSOSessionName != "" || profile.SSOStartURL != "" {
				return profile.Profile
			}
		}
	}
	return ""
}
