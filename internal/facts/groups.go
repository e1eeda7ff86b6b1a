package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// reader lists the groups or, for a need that asks to confirm one of them, describes that again.
func (api groupAPI) reader() factReader {
	return factReader{kind: api.fact, read: func(s *Session, ctx context.Context, needs []identity.Need) Update {
		if needs[0].Confirm {
			return s.confirmGroup(ctx, api, needs[0].Name)
		}
		groups := s.groupsOf(ctx, api)
		return func(c *identity.Cluster) { api.fact.Set(c, groups) }
	}}
}

func (s *Session) lastDescribed(api groupAPI, name string) identity.Fact[identity.Group] {
	return recall(&s.memory, func(*identity.Cluster) identity.Fact[identity.Group] { return s.memory.groups[api.describeAction+name] })
}

// groupsOf lists the groups, and describes those that it does not remember.
func (s *Session) groupsOf(ctx context.Context, api groupAPI) identity.Fact[[]identity.Group] {
	last := recall(&s.memory, api.fact.Of)
	names, at, err := call(ctx, s, &s.names, api.listAction, "", func(ctx context.Context) ([]string, error) { return api.list(ctx, s) })
	if err != nil {
		return orLastKnown(last, s.awsFailure(api.listAction, err))
	}
	groups := map[string]identity.Group{}
	var describe []string
	for _, name := range names {
		group, willDo := remembered(s, s.lastDescribed(api, name), false)
		if willDo && !group.Value.Deleting {
			group.Value.Remembered = group.Remembered
			groups[name] = group.Value
		} else {
			describe = append(describe, name)
		}
	}

	result := known([]identity.Group{}, at)
	for i, fact := range s.describeGroups(ctx, api, describe) {
		name := describe[i]
		lastKnown := slices.IndexFunc(last.Value, func(g identity.Group) bool { return g.Name == name })
		switch {
		case fact.State == identity.Known:
			groups[name] = fact.Value
		case fact.State == identity.Absent:
		case lastKnown >= 0:
			group := last.Value[lastKnown]
			group.Unconfirmed = true
			groups[name], result.Failure, result.ReadAt = group, fact.Failure, last.ReadAt
		default:
			result.Failure, result.State = fact.Failure, identity.Unknown
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		result.Value = append(result.Value, groups[name])
	}
	if result.Failure == nil {
		s.rememberGroups(api, result)
	}
	return result
}

func (s *Session) rememberGroups(api groupAPI, list identity.Fact[[]identity.Group]) {
	list.Value = slices.Clone(list.Value)
	listed := map[string]bool{}
	for i := range list.Value {
		listed[list.Value[i].Name], list.Value[i].Remembered = true, false
	}
	s.memory.change(func(c *identity.Cluster) {
		// A group that is gone may come back under its name with another role.
		for _, old := range api.fact.Of(c).Value {
			if !listed[old.Name] {
				delete(s.memory.groups, api.describeAction+old.Name)
			}
		}
		api.fact.Set(c, newer(api.fact.Of(c), list))
	})
}

// confirmGroup describes a remembered group again. It may have been made anew, under its name, with another role.
func (s *Session) confirmGroup(ctx context.Context, api groupAPI, name string) Update {
	last := s.lastDescribed(api, name)
	fact, willDo := remembered(s, last, true)
	if !willDo {
		fact = s.describeGroups(ctx, api, []string{name})[0]
	}
	return func(c *identity.Cluster) {
		list := api.fact.Of(c)
		at := slices.IndexFunc(list.Value, func(g identity.Group) bool { return g.Name == name })
		if at < 0 {
			return
		}
		list.Value = slices.Clone(list.Value)
		group := &list.Value[at]
		switch fact.State {
		case identity.Known:
			c.MemoryWasWrong = c.MemoryWasWrong || fact.Value.RoleARN != group.RoleARN || fact.Value.Deleting
			*group = fact.Value
		case identity.Absent:
			c.MemoryWasWrong, list.Value = true, slices.Delete(list.Value, at, at+1)
		default:
			group.Remembered, group.Unconfirmed = false, true
			list.Failure, list.ReadAt = fact.Failure, cmp.Or(last.ReadAt, list.ReadAt)
		}
		api.fact.Set(c, list)
	}
}

func (s *Session) describeGroups(ctx context.Context, api groupAPI, names []string) []identity.Fact[identity.Group] {
	described := make([]identity.Fact[identity.Group], len(names))
	eachOf(names, readsAtOnce, func(i int, name string) {
		group, at, err := call(ctx, s, &s.groups, api.describeAction, name, func(ctx context.Context) (identity.Group, error) {
			return api.describe(ctx, s, name)
		})
		switch {
		case err == nil:
			described[i] = known(group, at)
			s.memory.change(func(*identity.Cluster) { s.memory.groups[api.describeAction+name] = described[i] })
		case errorCode(err) == "ResourceNotFoundException":
			described[i] = absent[identity.Group](at)
		default:
			described[i] = identity.Failed[identity.Group](s.awsFailure(api.describeAction, err))
		}
	})
	return described
}
