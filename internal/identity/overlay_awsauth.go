package identity

import (
	"cmp"
	"maps"
	"slices"
)

func (o *Outcome) editAWSAuth(edit AWSAuthEdit) {
	stored := o.AskAWSAuth()
	switch {
	case edit.Op == Replace:
		o.AWSAuth = Is(edit.Object)
	case edit.Op == Delete:
		o.AWSAuth = None[*AWSAuth]()
	case stored.Decided() || edit.Op == Apply:
		onlyRemoves := edit.Op == Unmap || edit.Op == RemoveKeys || edit.Op == SetKeys && len(edit.Object.Sections) == 0
		if stored.State == Absent && onlyRemoves {
			return
		}
		o.AWSAuth = Is(stored.Value.edited(edit))
	}
	if !stored.Decided() {
		o.Everyone = stored.State == Unknown || o.Everyone
	}
}

func (a *AWSAuth) edited(edit AWSAuthEdit) *AWSAuth {
	var next AWSAuth
	if a != nil {
		next = *a
	}
	next.Sections = cloned(next.Sections)
	switch edit.Op {
	case Apply, SetKeys:
		remove := edit.Remove
		if edit.Op == Apply {
			remove = slices.Concat(remove, next.Applied)
		}
		next.AllowUntil, next.Immutable = cmp.Or(edit.Object.AllowUntil, next.AllowUntil), next.Immutable || edit.Object.Immutable
		for _, key := range remove {
			delete(next.Sections, key)
		}
		maps.Copy(next.Sections, edit.Object.Sections)
	case RemoveKeys:
		for _, key := range edit.Remove {
			delete(next.Sections, key)
		}
	case Append, AppendIfNew:
		if edit.Op == Append || len(next.MappingsOf(edit.Mapping.Target.Principal)) == 0 {
			key := edit.Mapping.Key()
			section := next.Section(key).with(append(slices.Clip(next.Section(key).Mappings), edit.Mapping))
			section.Key, next.Sections[key] = key, section
		}
	case Unmap:
		for _, s := range next.Lists() {
			kept := slices.DeleteFunc(slices.Clone(s.Mappings), func(m *Mapping) bool {
				return !edit.Role.IsZero() && anyPartition(m.Target.Principal) == anyPartition(edit.Role) ||
					edit.Mapping != nil && m.Same(edit.Mapping)
			})
			if len(kept) < len(s.Mappings) {
				next.Sections[s.Key] = s.with(kept)
			}
		}
	case Replace, Delete:
	}
	return &next
}
