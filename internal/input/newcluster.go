package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// declared is a cluster that a file creates.
type declared struct {
	name, region string
	mode         identity.Mode
}

// NewCluster returns the cluster that the files create. name and region may be empty, or choose among several.
// Its mode is empty if nothing sets one.
func (f *Files) NewCluster(name, region string, whatIf WhatIf) (Target, error) {
	target := Target{Name: name, Region: region, Partition: identity.PartitionOf(region), Account: identity.UnknownAccount, New: true}
	var all []declared
	for _, config := range f.configs {
		all = append(all, config.declared())
	}
	for _, p := range f.plans {
		all = append(all, p.declared()...)
	}
	all = append(all, newStacks(f.templates, &target).declared()...)

	var names []string
	for _, cluster := range all {
		names = append(names, cluster.name)
		if name == "" || name == cluster.name {
			target.Name, target.Region, target.Mode = cluster.name, cmp.Or(region, cluster.region), cluster.mode
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); name == "" && len(names) > 1 || name != "" && len(names) > 0 && !slices.Contains(names, name) {
		return target, fmt.Errorf("the files create %s: choose one with --cluster-name", strings.Join(names, ", "))
	}
	target.Mode, target.Partition = cmp.Or(whatIf.Mode, target.Mode), identity.PartitionOf(target.Region)

	draft, err := f.Change(target, whatIf)
	if own := ownRole(&draft.Change); !own.IsZero() {
		if target.Account = own.Account; target.Region == "" {
			target.Partition = own.Partition
		}
	}
	return target, err
}

// ownRole returns a role that shows the cluster's account: one that is for nodes, or else one that the files
// also name without an account. People's roles may be of any account.
func ownRole(change *identity.Change) identity.Principal {
	bare := map[string]bool{}
	for i := range change.Classes {
		bare[strings.ToLower(identity.LastSegment(change.Classes[i].Class.Role))] = true
	}
	for _, c := range change.Roles {
		bare[identity.PrincipalOf(c.Role.ARN).Name] = true
	}
	var forNodes, others []identity.Principal
	note := func(arn string, nodes bool) {
		switch p := identity.PrincipalOf(arn); {
		case !p.IsRole() || p.Account == identity.UnknownAccount:
		case nodes:
			forNodes = append(forNodes, p)
		case bare[p.Name]:
			others = append(others, p)
		}
	}
	for _, c := range change.Groups {
		note(c.Group.RoleARN, true)
	}
	for _, c := range change.Entries {
		note(c.Entry.ARN, c.Entry.Type != identity.Standard)
	}
	for _, edit := range change.AWSAuth {
		for _, m := range append(edit.Object.Mappings(), edit.Mapping) {
			if m != nil {
				note(m.ARN, m.ForNodes())
			}
		}
	}
	return append(slices.Concat(forNodes, others), identity.Principal{})[0]
}
