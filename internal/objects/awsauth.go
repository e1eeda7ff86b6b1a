package objects

import (
	"cmp"
	"maps"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// AWSAuthKind is the aws-auth ConfigMap.
var AWSAuthKind = &Kind{
	Name: "ConfigMap", Plural: "configmaps", Versions: []string{"v1"}, DeletionMatters: true,
	only: func(namespace, name string) bool {
		return namespace == identity.AWSAuthNamespace && name == identity.AWSAuthName
	},
	decode: func(o *Object, parse SectionParser) (Content, error) { return DecodeAWSAuth(o, parse) },
}

// SectionParser parses one key of aws-auth in place of identity.ParseSection, to remember texts or to ration the work.
type SectionParser func(key, text string) (*identity.Section, error)

// AWSAuth is the content of aws-auth.
type AWSAuth struct {
	*identity.AWSAuth
	// RemovedKeys are the keys that writing it takes away.
	RemovedKeys []string
	Source      identity.Source
}

// FromConfigMap returns a stored ConfigMap as an object.
func FromConfigMap(from *corev1.ConfigMap) *Object {
	return &Object{
		Metadata: Metadata{
			Name: from.Name, Namespace: from.Namespace,
			Annotations: Annotations{AllowUntil: from.Annotations[identity.AllowUntil]},
		},
		Data: from.Data, Immutable: from.Immutable != nil && *from.Immutable,
		APIVersion: "v1", LastApplied: from.Annotations[corev1.LastAppliedConfigAnnotation],
	}
}

// DecodeAWSAuth reads aws-auth. It fails only if parse does, which may be nil.
func DecodeAWSAuth(o *Object, parse SectionParser) (*AWSAuth, error) {
	auth := &identity.AWSAuth{
		Sections: make(map[string]*identity.Section, len(o.Data)), Immutable: o.Immutable,
		AllowUntil: o.Metadata.Annotations.AllowUntil, Applied: appliedKeys(o.LastApplied),
	}
	for key, text := range o.Data {
		if parse == nil {
			auth.Sections[key] = identity.ParseSection(key, text, o.placeOf([]string{"data", key}))
			continue
		}
		section, err := parse(key, text)
		if err != nil {
			return nil, err
		}
		auth.Sections[key] = section
	}
	return &AWSAuth{auth, o.NullKeys, cmp.Or(auth.Section(identity.MapRoles).Placement.Source, o.placeOf().Source)}, nil
}

// appliedKeys passes over an annotation that is not JSON, as kubectl could not use it either.
func appliedKeys(lastApplied string) []string {
	var applied struct {
		Data map[string]jsontext.Value `json:"data"`
	}
	if lastApplied == "" || jsonv2.Unmarshal([]byte(lastApplied), &applied) != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(applied.Data))
}

// Edit returns what writing or deleting it does to the stored aws-auth.
func (a *AWSAuth) Edit(op identity.EditOp) identity.AWSAuthEdit {
	switch op {
	case identity.Delete:
		return identity.AWSAuthEdit{Op: op, Source: a.Source}
	case identity.RemoveKeys:
		return identity.AWSAuthEdit{Op: op, Remove: a.Keys(), Source: a.Source}
	default:
		return identity.AWSAuthEdit{Op: op, Object: a.AWSAuth, Remove: a.RemovedKeys, Source: a.Source}
	}
}

// Keys returns the keys of its data, in order.
func (a *AWSAuth) Keys() []string { return slices.Sorted(maps.Keys(a.Sections)) }

// Change implements [Content].
func (a *AWSAuth) Change(w Write) identity.Change {
	edit := a.Edit(w.Op)
	edit.Stored.State = w.Stored.State
	if stored, known := w.Stored.Value.(*AWSAuth); known {
		edit.Stored.Value = stored.AWSAuth
	}
	return identity.Change{AWSAuth: []identity.AWSAuthEdit{edit}}
}
