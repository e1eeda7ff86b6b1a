package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/objects"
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
	DryRun    bool            `json:"dryRun"`
	Object    *objects.Object `json:"object"`
	OldObject *objects.Object `json:"oldObject"`
}

func (r *review) validate() error {
	q := r.Request
	switch {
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
func (q *request) metadata() *objects.Metadata {
	return &cmp.Or(q.Object, q.OldObject, &objects.Object{}).Metadata
}

func (q *request) apiVersion() string {
	return schema.GroupVersion{Group: q.Kind.Group, Version: q.Kind.Version}.String()
}

// guardedKind returns the row for the request's object, or nil if it has no bearing on identity.
func (q *request) guardedKind() *objects.Kind {
	m := q.metadata()
	return objects.Find(q.Kind.Group, q.Kind.Kind, cmp.Or(q.Namespace, m.Namespace), m.Name)
}

// needsVerdict is false for other objects, and for clean-ups, which are never in question.
func (q *request) needsVerdict() bool {
	kind := q.guardedKind()
	terminating := q.Operation == admissionv1.Update && q.OldObject.Metadata.DeletionTimestamp != nil
	if kind == nil || q.SubResource != "" || terminating {
		return false
	}
	return q.Object != nil || kind.DeletionMatters
}

// keepsSpec reports whether the request updates an object and leaves its spec as it was.
func (q *request) keepsSpec() bool {
	return q.Object != nil && q.OldObject != nil && q.Object.Spec.SameJSON(&q.OldObject.Spec)
}

var errTooBusy = errors.New("the guard was too busy to parse it in time")

// change returns a request that needs a verdict as the core sees it.
func (g *guard) change(ctx context.Context, q *request) (identity.Change, error) {
	for _, object := range []*objects.Object{q.OldObject, q.Object} {
		if object != nil {
			object.APIVersion = q.apiVersion()
		}
	}
	change, err := q.guardedKind().Admit(q.OldObject, q.Object, func(key, text string) (*identity.Section, error) {
		section, err := g.Facts.Parser().Parse(ctx, key, text)
		if err != nil {
			return nil, errTooBusy
		}
		return section, nil
	})
	if arns := q.UserInfo.Extra.CanonicalARN; len(arns) > 0 {
		change.Requester = arns[0]
	}
	return change, err
}
