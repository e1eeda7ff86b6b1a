package identity

import (
	"cmp"
	"maps"
	"slices"
	"sync"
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
		o.AWSAuth = Is(o.edited(stored.Value, edit))
	}
	if !stored.Decided() {
		o.Everyone = stored.State == Unknown || o.Everyone
	}
}

func (o *Outcome) edited(a *AWSAuth, edit AWSAuthEdit) *AWSAuth {
	var next AWSAuth
	if a != nil {
		next = *a
	}
	next.Sections = cloned(next.Sections)
	switch edit.Op {
	case Apply, SetKeys:
		remove := edit.Remove
		if edit.Op == Apply {
			remove, next.Applied = slices.Concat(remove, next.Applied), slices.Collect(maps.Keys(edit.Object.Sections))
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
			next.Sections[key] = o.appended(next.Section(key), edit.Mapping)
		}
	case Unmap:
		unmapped := map[Principal]bool{}
		for _, role := range edit.Roles {
			unmapped[anyPartition(role)] = !role.IsZero()
		}
		for _, s := range next.Lists() {
			kept := slices.DeleteFunc(slices.Clone(s.Mappings), func(m *Mapping) bool {
				return unmapped[anyPartition(m.Target.Principal)] || edit.Mapping != nil && m.Same(edit.Mapping)
			})
			if len(kept) < len(s.Mappings) {
				next.Sections[s.Key] = s.with(kept)
			}
		}
	case Replace, Delete:
	}
	return &next
}

// appended returns a section with one more item. It copies the section for the first of a run of items only.
func (o *Outcome) appended(s *Section, m *Mapping) *Section {
	if key := m.Key(); o.growing[key] != s {
		s = s.with(slices.Clone(s.Mappings))
		s.Key, o.growing[key] = key, s
	}
	s.Mappings, s.byName = append(s.Mappings, m), sync.OnceValue(s.indexByName)
	s.indexOne(m)
	return s
}
