package identity

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// IsSymptomFailure reports whether a failure hides only what an audit looks for.
func (c *Cluster) IsSymptomFailure(f Failure) bool {
	return slices.ContainsFunc([]*Failure{c.CSRs.Failure, c.NodeClaims.Failure}, func(own *Failure) bool { return own != nil && *own == f })
}

// Failures returns each distinct reason why one of the cluster's facts could not be read.
func (c *Cluster) Failures() []Failure {
	distinct := map[Failure]bool{}
	for _, f := range slices.Concat(
		[]*Failure{
			c.Info.Failure, c.AWSAuth.Failure, c.Classes.Failure, c.NodeGroups.Failure, c.FargateProfiles.Failure, c.Nodes.Failure,
			c.EntryList.Failure, c.AdminEntries.Failure, c.CSRs.Failure, c.NodeClaims.Failure, c.DefaultKey.Failure,
		},
		failuresIn(c.Entries), failuresIn(c.Policies), failuresIn(c.Roles), failuresIn(c.Profiles), failuresIn(c.Instances), failuresIn(c.KMSKeys),
	) {
		if f != nil {
			distinct[*f] = true
		}
	}
	return slices.SortedFunc(maps.Keys(distinct), func(a, b Failure) int { return cmp.Compare(a.Reason, b.Reason) })
}

func failuresIn[K comparable, T any](facts map[K]Fact[T]) []*Failure {
	var failures []*Failure
	for _, fact := range facts {
		if fact.Failure != nil {
			failures = append(failures, fact.Failure)
		}
	}
	return failures
}

// RoleNames returns the name of every role that is mapped, has an entry or runs nodes.
func (v View) RoleNames() []string {
	byKey := map[string]string{}
	note := func(name string) { byKey[strings.ToLower(name)] = name }
	for _, m := range v.AskAWSAuth().Value.Mappings() {
		note(m.Target.Spelled)
	}
	for _, arn := range v.AskEntryList().Value {
		note(LastSegment(arn))
	}
	for _, c := range v.Inventory().Consumers {
		note(c.RoleName)
	}
	return slices.Sorted(maps.Values(byKey))
}
