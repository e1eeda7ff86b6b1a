package objects

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"
	yaml "go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const class = `{"metadata": {"name": "gpu", "annotations": {"eks-auth-guard/allow-until": "soon"}}, "spec": {"role": "gpu-node"}}`

func fromJSON(t *testing.T, text string) *Object {
	t.Helper()
	o := &Object{APIVersion: "karpenter.k8s.aws/v1beta1"}
	if err := jsonv2.Unmarshal([]byte(text), o); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestAnObjectIsFoundByItsGroupAndKind(t *testing.T) {
	for _, c := range []struct {
		group, kind, namespace, name string
		want                         *Kind
	}{
		{"", "ConfigMap", "kube-system", "aws-auth", AWSAuthKind},
		{"", "ConfigMap", "default", "aws-auth", nil},
		{"", "Secret", "kube-system", "aws-auth", nil},
		{"karpenter.k8s.aws", "EC2NodeClass", "", "gpu", KarpenterClassKind},
		{"eks.amazonaws.com", "NodeClass", "", "gpu", AutoModeClassKind},
		{"example.com", "NodeClass", "", "gpu", nil},
	} {
		if got := Find(c.group, c.kind, c.namespace, c.name); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestJSONAndYAMLGiveTheSameClass(t *testing.T) {
	fromYAML := &Object{APIVersion: "karpenter.k8s.aws/v1beta1"}
	if err := yaml.Unmarshal([]byte(class), fromYAML); err != nil {
		t.Fatal(err)
	}
	want := identity.NodeClass{Name: "gpu", Role: "gpu-node", Beta: true, AllowUntil: "soon", Naming: identity.ByPrivateDNS}
	for _, o := range []*Object{fromJSON(t, class), fromYAML} {
		if got, err := DecodeNodeClass(o); err != nil || !reflect.DeepEqual(got.NodeClass, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestAnAdmissionRequestBringsTheStoredObject(t *testing.T) {
	const unknownForm = `{"spec": {"role": 7}}`
	for _, c := range []struct {
		name string
		old  *Object
		want identity.State
	}{
		{"a creation", nil, identity.Absent},
		{"an update", fromJSON(t, class), identity.Known},
		{"an update of what cannot be read", fromJSON(t, unknownForm), identity.Absent},
	} {
		change, err := KarpenterClassKind.Admit(c.old, fromJSON(t, class), nil)
		if err != nil || change.Classes[0].Stored.State != c.want {
			t.Errorf("%s: got %+v, %v", c.name, change.Classes, err)
		}
	}
	change, err := AWSAuthKind.Admit(fromJSON(t, `{"data": {"mapRoles": "- rolearn: x"}}`), nil, nil)
	if err != nil || change.AWSAuth[0].Op != identity.Delete || len(change.StoredAWSAuth().Value.Mappings()) != 1 {
		t.Errorf("a deletion gave %+v, %v", change.AWSAuth, err)
	}
}

func TestAStoredTextThatWasNotParsedIsNotTakenForAbsent(t *testing.T) {
	busy := errors.New("busy")
	old, next := fromJSON(t, `{"data": {"mapRoles": "[]"}}`), fromJSON(t, `{}`)
	if _, err := AWSAuthKind.Admit(old, next, func(string, string) (*identity.Section, error) { return nil, busy }); !errors.Is(err, busy) {
		t.Errorf("got %v", err)
	}
}

func TestTheLastApplyShowsWhichKeysKubectlOwns(t *testing.T) {
	stored := &corev1.ConfigMap{}
	stored.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: `{"data": {"mapUsers": "", "mapRoles": ""}}`}
	auth, err := DecodeAWSAuth(FromConfigMap(stored), nil)
	if err != nil || !slices.Equal(auth.Applied, []string{"mapRoles", "mapUsers"}) {
		t.Errorf("got %+v, %v", auth, err)
	}
}
