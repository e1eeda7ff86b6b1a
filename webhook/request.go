package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// review is the part of an AdmissionReview that the guard reads.
type review struct {
	APIVersion string   `json:"apiVersion"`
	Request    *request `json:"request"`
}

type request struct {
	UID         types.UID               `json:"uid"`
	Kind        metav1.GroupVersionKind `json:"kind"`
	SubResource string                  `json:"subResource"`
	Namespace   string                  `json:"namespace"`
	Operation   admissionv1.Operation   `json:"operation"`
	UserInfo    struct {
		Username string `json:"username"`
		Extra    struct {
			// Impersonation loses the capitals of a key.
			CanonicalARN []string `json:"canonicalArn,case:ignore"`
		} `json:"extra"`
	} `json:"userInfo"`
	DryRun    bool    `json:"dryRun"`
	Object    *object `json:"object"`
	OldObject *object `json:"oldObject"`
}

// object is a ConfigMap or a node class.
type object struct {
	Metadata  facts.Metadata    `json:"metadata"`
	Data      map[string]string `json:"data"`
	Immutable bool              `json:"immutable"`
	Spec      jsontext.Value    `json:"spec"`
}

func (r *review) validate() error {
	switch q := r.Request; {
	case q == nil || q.UID == "":
		return errors.New("the AdmissionReview has no request with a uid")
	case q.Object == nil && (q.Operation == admissionv1.Create || q.Operation == admissionv1.Update):
		return fmt.Errorf("the %s request has no object", q.Operation)
	case q.OldObject == nil && (q.Operation == admissionv1.Update || q.Operation == admissionv1.Delete):
		return fmt.Errorf("the %s request has no oldObject", q.Operation)
	}
	return nil
}

// metadata is that of whichever object there is. The request's own name is empty in a bulk delete.
func (q *request) metadata() *facts.Metadata {
	return &cmp.Or(q.Object, q.OldObject, &object{}).Metadata
}

func (q *request) apiVersion() string {
	return schema.GroupVersion{Group: q.Kind.Group, Version: q.Kind.Version}.String()
}

func (q *request) isAWSAuth() bool {
	return q.Kind.Group == "" && q.Kind.Kind == "ConfigMap" && q.metadata().Name == identity.AWSAuthName &&
		cmp.Or(q.Namespace, q.metadata().Namespace) == identity.AWSAuthNamespace
}

func (q *request) isNodeClass() bool { return identity.IsNodeClass(q.apiVersion(), q.Kind.Kind) }

// needsVerdict is false for other objects, and for clean-ups, which are never in question.
func (q *request) needsVerdict() bool {
	terminating := q.Operation == admissionv1.Update && q.OldObject.Metadata.DeletionTimestamp != nil
	return q.SubResource == "" && !terminating && (q.isAWSAuth() || q.isNodeClass() && q.Object != nil)
}

// proposal is a request as the core sees it.
type proposal struct {
	change identity.Change
	// stored is aws-auth as it stands, if the request is for it.
	stored identity.Fact[*identity.AWSAuth]
}

func (g *guard) proposal(ctx context.Context, q *request) (*proposal, error) {
	p := &proposal{}
	if arns := q.UserInfo.Extra.CanonicalARN; len(arns) > 0 {
		p.change.Requester = arns[0]
	}
	if q.isNodeClass() {
		class, err := classOf(q, q.Object)
		change := identity.ClassChange{Class: class, Stored: identity.None[identity.NodeClass]()}
		if q.OldObject != nil {
			if old, err := classOf(q, q.OldObject); err == nil {
				change.Stored = identity.Is(old)
			}
		}
		p.change.Classes = []identity.ClassChange{change}
		return p, err
	}

	old, err := g.awsAuthOf(ctx, q.OldObject)
	if p.stored = identity.Is(old); old == nil {
		p.stored = identity.None[*identity.AWSAuth]()
	}
	edit := identity.AWSAuthEdit{Op: identity.Delete}
	if q.Object != nil && err == nil {
		edit.Op = identity.Replace
		edit.Object, err = g.awsAuthOf(ctx, q.Object)
	}
	p.change.AWSAuth = []identity.AWSAuthEdit{edit}
	return p, err
}

func classOf(q *request, from *object) (identity.NodeClass, error) {
	class := facts.ClassObject{Metadata: from.Metadata}
	if len(from.Spec) > 0 {
		if err := jsonv2.Unmarshal(from.Spec, &class.Spec); err != nil {
			return identity.NodeClass{}, fmt.Errorf("its spec is not of a form that the guard knows (%w)", err)
		}
	}
	return class.Class(q.apiVersion()), nil
}

func (g *guard) awsAuthOf(ctx context.Context, from *object) (*identity.AWSAuth, error) {
	if from == nil {
		return nil, nil
	}
	auth, err := g.Facts.Parser().Parse(ctx, from.Data)
	if err != nil {
		return nil, errors.New("the guard was too busy to parse it in time")
	}
	auth.Immutable, auth.AllowUntil = from.Immutable, from.Metadata.Annotations.AllowUntil
	return auth, nil
}
