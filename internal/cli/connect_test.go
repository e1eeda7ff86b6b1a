package cli

import (
	"testing"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func TestTheKubeconfigNamesTheCluster(t *testing.T) {
	exec := func(arguments ...string) *rest.Config {
		return &rest.Config{ExecProvider: &clientcmdapi.ExecConfig{Args: arguments,
			Env: []clientcmdapi.ExecEnvVar{{Name: "AWS_PROFILE", Value: "ops"}}}}
	}
	for _, c := range []struct {
		cluster string
		config  *rest.Config
		want    eksContext
	}{
		{"arn:aws-cn:eks:cn-north-1:111122223333:cluster/prod", &rest.Config{}, eksContext{"prod", "cn-north-1", ""}},
		{"prod.eu-west-1.eksctl.io", &rest.Config{}, eksContext{"prod", "eu-west-1", ""}},
		{"renamed", exec("--region", "us-east-1", "eks", "get-token", "--cluster-name=prod"), eksContext{"prod", "us-east-1", "ops"}},
		{"kind-kind", &rest.Config{}, eksContext{}},
	} {
		if got := readEKSContext(c.cluster, c.config); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.cluster, got, c.want)
		}
	}
}
