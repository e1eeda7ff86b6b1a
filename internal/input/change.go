package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// Target is the cluster that the files are applied to.
type Target struct {
	Name, Region       string
	Partition, Account string
	// Mode is empty if it is not known.
	Mode identity.Mode
	// New is set if the files create the cluster.
	New bool
	// RoleNames are those that a live cluster is seen to use, among which CloudFormation's generated names are sought.
	RoleNames []string

	// addresses are those of the resources that placeholders stand for.
	addresses map[string]string
}

// placeholder returns a name for a resource whose own is unknown until apply.
func (t *Target) placeholder(address string) string {
	name := identity.Placeholder(address)
	if t.addresses != nil {
		t.addresses[strings.ToLower(name)] = address
	}
	return name
}

func (t *Target) roleARN(path, name string) string { return t.iamARN("role", path, name) }

func (t *Target) iamARN(kind, path, name string) string {
	return "arn:" + t.Partition + ":iam::" + t.Account + ":" + kind + cmp.Or(path, "/") + name
}

// is reports whether a name and a region, which may be empty, are the target's.
func (t *Target) is(name, region string) bool {
	return (name == t.Name || t.New && t.Name == "") && (region == "" || t.Region == "" || region == t.Region)
}

// Result is the files as one change.
type Result struct {
	Change identity.Change
	// Checked counts what the change is made of, by its name in the singular.
	Checked map[string]int
	// Skipped counts what is unchanged or of a kind that is not read, and OtherClusters what belongs to each other cluster.
	Skipped       int
	OtherClusters map[string]int
	// Secrets are the words of sensitive values, which must not be printed.
	Secrets []string

	placeholders map[string]string
}

// assembly gathers the parts of a change.
type assembly struct {
	Result
	Target
	problems []error
	// sensitive are the whole values that Secrets are the words of.
	sensitive []string
	// classAt and keyFrom find what an earlier input has defined.
	classAt map[string]int
	keyFrom map[string]*identity.Section
	// concurrent has the removals and writes of aws-auth that may run in either order.
	concurrent [][2]identity.Step
}

// Change applies the files, and then the what-ifs, to a cluster.
func (f *Files) Change(target Target, whatIf WhatIf) (*Result, error) {
	target.addresses = map[string]string{}
	a := &assembly{
		Target: target, Result: Result{Checked: map[string]int{}, Skipped: f.skipped, OtherClusters: map[string]int{}, placeholders: target.addresses},
		classAt: map[string]int{}, keyFrom: map[string]*identity.Section{},
	}
	for _, config := range f.configs {
		config.addTo(a)
	}
	newStacks(f.templates, &a.Target).addTo(a)
	for _, p := range f.plans {
		p.addTo(a)
	}
	for _, o := range f.objects {
		a.addObject(o, identity.Apply)
	}
	whatIf.addTo(a)
	a.settle()
	return &a.Result, errors.Join(a.problems...)
}

// HasAWSSide reports whether the files hold more than Kubernetes objects, so that the target's account matters.
func (f *Files) HasAWSSide() bool { return len(f.plans)+len(f.configs)+len(f.templates) > 0 }

// HasTemplates reports whether the target's RoleNames matter.
func (f *Files) HasTemplates() bool { return len(f.templates) > 0 }

func (a *assembly) gap(source identity.Source, reason, fix string) identity.Failure {
	why := identity.Failure{Origin: identity.FromFiles, Reason: reason, Fix: fix}
	a.Change.Unresolved = append(a.Change.Unresolved, identity.Unresolved{Failure: why, Source: source})
	return why
}

// lastGapMayCure notes what the gap that was just added may hide.
func (a *assembly) lastGapMayCure(faults identity.Faults, minor bool) {
	last := &a.Change.Unresolved[len(a.Change.Unresolved)-1]
	last.MightFix, last.OnlyIfNeeded = faults, minor
}

// otherCluster counts a resource of another cluster.
func (a *assembly) otherCluster(name string) {
	a.OtherClusters[cmp.Or(a.addresses[strings.ToLower(name)], name)]++
}

// principal reports whether an ARN is a role's or a user's, and notes a gap if it is not.
func (a *assembly) principal(arn string, source identity.Source) bool {
	_, ok := identity.ParseARN(arn)
	if !ok {
		a.gap(source, fmt.Sprintf("%s names %s, which is not the ARN of an IAM role or user", source.Address, a.quoted(arn)), "Write it as arn:PARTITION:iam::ACCOUNT:role/NAME.")
	}
	return ok
}

// conflict refuses two files that define one thing differently: which would win depends on an order that is not known.
func (a *assembly) conflict(what string, first, second identity.Source) {
	if first.File != second.File {
		a.problems = append(a.problems, fmt.Errorf("%s and %s both define %s, differently; check them one at a time", first, second, what))
	}
}

func (a *assembly) addObject(o *object, op identity.EditOp) {
	if o.class != nil {
		a.addClass(o)
		return
	}
	a.Checked[identity.AWSAuthName] = 1
	a.Change.AWSAuth = append(a.Change.AWSAuth, o.edit(op))
	if o.deletion {
		return
	}
	for _, key := range identity.DataKeys {
		if section, earlier := o.auth.Sections[key], a.keyFrom[key]; section != nil {
			if a.keyFrom[key] = section; earlier != nil && earlier.Text != section.Text {
				a.conflict(key+" of aws-auth", earlier.Placement.Source, section.Placement.Source)
			}
		}
	}
}

func (a *assembly) addClass(o *object) {
	change, id := identity.ClassChange{Class: *o.class, Delete: o.deletion}, o.class.Kind()+" "+o.class.Name
	at, seen := a.classAt[id]
	switch {
	case !seen:
		a.Checked["node class"]++
		a.classAt[id], a.Change.Classes = len(a.Change.Classes), append(a.Change.Classes, change)
	case !o.deletion:
		if earlier := &a.Change.Classes[at]; !earlier.Delete && !earlier.Class.SameIdentity(o.class) {
			a.conflict(id, earlier.Class.Source, o.source)
		}
		a.Change.Classes[at] = change
	}
}

func (a *assembly) addEntry(action identity.Action, entry identity.Entry, policies ...identity.Policy) {
	a.addEntryChange(identity.EntryChange{Action: action, Entry: entry}, policies...)
}

func (a *assembly) addEntryChange(change identity.EntryChange, policies ...identity.Policy) {
	entry := &change.Entry
	if !a.principal(entry.ARN, entry.Source) {
		return
	}
	entry.Type = cmp.Or(entry.Type, identity.Standard)
	a.Change.Entries = append(a.Change.Entries, change)
	for _, policy := range policies {
		a.Change.Policies = append(a.Change.Policies, identity.PolicyChange{Principal: identity.PrincipalOf(entry.ARN), Policy: policy, Source: entry.Source})
	}
}

// addAutoModeRole adds the entry that EKS makes for the role of Auto Mode's built-in node pools.
func (a *assembly) addAutoModeRole(arn string, source identity.Source) {
	a.addEntryChange(identity.EntryChange{Action: identity.Update, Entry: identity.Entry{ARN: arn, Type: identity.EC2, Source: source}, MadeFor: "Auto Mode"},
		identity.Policy{Name: identity.AutoNodePolicy, ClusterWide: true})
}

func policyOf(arn, scope string) identity.Policy {
	return identity.Policy{Name: identity.LastSegment(arn), ClusterWide: strings.EqualFold(scope, "cluster")}
}

func (a *assembly) addGroup(change identity.GroupChange) {
	if a.principal(change.Group.RoleARN, change.Group.Source) {
		a.Change.Groups = append(a.Change.Groups, change)
	}
}

func groupNoun(fargate bool) string {
	if fargate {
		return "Fargate profile"
	}
	return "node group"
}

func (a *assembly) setMode(change identity.ModeChange) {
	switch earlier := a.Change.FinalMode(); {
	case change.Mode.Rank() < 0:
		a.problems = append(a.problems, fmt.Errorf("%s: the authentication mode %q is none of CONFIG_MAP, API_AND_CONFIG_MAP and API", change.Source, change.Mode))
	case a.New:
	case change.Mode.Rank() < a.Mode.Rank():
		a.problems = append(a.problems, fmt.Errorf("%s: the mode cannot go back from %s to %s", change.Source, a.Mode, change.Mode))
	case change.Mode != a.Mode && (earlier == nil || change.Mode.Rank() > earlier.Mode.Rank()):
		a.Change.Modes = []identity.ModeChange{change}
	}
}

// settle puts removals first, and joins the removal and the creation of one thing into its replacement.
func (a *assembly) settle() {
	c := &a.Change
	for i, edit := range c.AWSAuth {
		for _, later := range c.AWSAuth[i+1:] {
			if edit.Step().Action != identity.Remove {
				break
			}
			if !slices.Contains(a.concurrent, [2]identity.Step{edit.Step(), later.Step()}) {
				c.Order.Require(edit.Step(), later.Step())
			}
		}
	}
	c.Entries = joinReplacements(c.Entries, func(e *identity.EntryChange) (*identity.Action, string) { return &e.Action, e.Principal().String() })
	c.Roles = joinReplacements(c.Roles, func(r *identity.RoleChange) (*identity.Action, string) {
		return &r.Action, identity.PrincipalOf(r.Role.ARN).String()
	})
	c.Profiles = joinReplacements(c.Profiles, func(p *identity.ProfileChange) (*identity.Action, string) { return &p.Action, strings.ToLower(p.Name) })
	slices.SortStableFunc(c.Groups, func(x, y identity.GroupChange) int {
		return first(x.Action == identity.Remove, y.Action == identity.Remove)
	})
	slices.SortStableFunc(c.Policies, func(x, y identity.PolicyChange) int { return first(x.Remove, y.Remove) })
}

// first orders what has a property ahead of what lacks it.
func first(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	}
	return 1
}

func joinReplacements[T any](changes []T, describe func(*T) (*identity.Action, string)) []T {
	removed, made := map[string]bool{}, map[string]bool{}
	for i := range changes {
		action, key := describe(&changes[i])
		removed[key], made[key] = removed[key] || *action == identity.Remove, made[key] || *action == identity.Create
	}
	var joined []T
	for i := range changes {
		if action, key := describe(&changes[i]); removed[key] && made[key] && *action == identity.Remove {
			continue
		} else if removed[key] && *action == identity.Create {
			*action = identity.Recreate
		}
		joined = append(joined, changes[i])
	}
	return joined
}
