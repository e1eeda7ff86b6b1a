package identity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	awsarn "github.com/aws/aws-sdk-go-v2/aws/arn"
)

// NeedKind is a kind of fact that can be asked for.
type NeedKind int

// The kinds of fact.
const (
	NeedInfo NeedKind = iota
	NeedAWSAuth
	NeedClasses
	NeedNodeGroups
	NeedFargateProfiles
	NeedNodes
	NeedEntryList
	NeedAdminEntries
	NeedEntry
	NeedPolicies
	NeedRole
	// NeedProfile is for a profile that a change names; NeedProfileInUse for one that only may be affected.
	NeedProfile
	NeedProfileInUse
	NeedInstance
	NeedKMSKey
	NeedCSRs
	NeedNodeClaims
	NeedDefaultKey
)

// Need names a fact that was asked for and has not been read.
type Need struct {
	Kind      NeedKind
	Principal Principal
	Name      string
	// Spelled is a profile's name in the case that it was written in. Name is its key.
	Spelled string
}

// View reads a cluster's facts, and notes each one that has not been read.
type View struct {
	*Cluster
	needs map[Need]struct{}
}

// NewView returns a view of the cluster that has noted no needs.
func NewView(c *Cluster) View { return View{c, map[Need]struct{}{}} }

// Needs returns what this view, and those derived from it, asked for in vain.
func (v View) Needs() []Need {
	return slices.SortedFunc(maps.Keys(v.needs), func(a, b Need) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), a.Principal.Compare(b.Principal), cmp.Compare(a.Name, b.Name))
	})
}

func ask[T any](v View, fact Fact[T], need Need) Fact[T] {
	if fact.State == NotRead {
		v.needs[need] = struct{}{}
	}
	return fact
}

// AskInfo returns the mode and the account.
func (v View) AskInfo() Fact[Info] { return ask(v, v.Info, Need{Kind: NeedInfo}) }

// AskAWSAuth returns the aws-auth ConfigMap.
func (v View) AskAWSAuth() Fact[*AWSAuth] { return ask(v, v.AWSAuth, Need{Kind: NeedAWSAuth}) }

// AskClasses returns the node classes.
func (v View) AskClasses() Fact[[]NodeClass] { return ask(v, v.Classes, Need{Kind: NeedClasses}) }

// AskNodes returns the EC2 and hybrid Nodes.
func (v View) AskNodes() Fact[[]Node] { return ask(v, v.Nodes, Need{Kind: NeedNodes}) }

// AskGroups returns the managed node groups and the Fargate profiles.
func (v View) AskGroups() ([]Group, FailedReads) {
	groups, profiles := ask(v, v.NodeGroups, Need{Kind: NeedNodeGroups}), ask(v, v.FargateProfiles, Need{Kind: NeedFargateProfiles})
	return slices.Concat(groups.Value, profiles.Value), slices.Concat(groups.FailedReads(), profiles.FailedReads())
}

// AskEntryList returns the ARN of every access entry.
func (v View) AskEntryList() Fact[map[Principal]string] {
	switch info := v.AskInfo(); {
	case info.State == Known && info.Value.Mode == ModeConfigMap:
		return Is(map[Principal]string{})
	case info.State != Known:
		return Fact[map[Principal]string]{State: info.State, Failure: info.Failure}
	}
	return ask(v, v.EntryList, Need{Kind: NeedEntryList})
}

// AskAdminEntries returns the principals whose entry holds the cluster admin policy.
func (v View) AskAdminEntries() Fact[[]Principal] {
	return ask(v, v.AdminEntries, Need{Kind: NeedAdminEntries})
}

// AskEntry returns a principal's access entry.
func (v View) AskEntry(p Principal) Fact[Entry] {
	if entry, read := v.Entries[p]; read {
		return entry
	}
	switch info := v.AskInfo(); {
	case info.State != Known:
		return Fact[Entry]{State: info.State, Failure: info.Failure}
	case info.Value.Mode == ModeConfigMap && info.Failure == nil, IsPlaceholder(p.Name):
		return None[Entry]()
	case v.EntryList.State == Known && v.EntryList.Failure == nil && !v.EntryListIsCached && v.EntryList.Value[p] == "":
		return None[Entry]()
	}
	return ask(v, Fact[Entry]{}, Need{Kind: NeedEntry, Principal: p})
}

// HasEntry says whether a principal has an entry, on the last known facts and without describing it.
func (v View) HasEntry(p Principal) (has, known bool) {
	if entry := v.Entries[p]; entry.Decided() {
		return entry.State == Known, true
	}
	list := v.AskEntryList()
	return list.Value[p] != "", list.State == Known
}

// AskPolicies returns the access policies of a principal's entry.
func (v View) AskPolicies(p Principal) Fact[[]Policy] {
	return ask(v, v.Policies[p], Need{Kind: NeedPolicies, Principal: p})
}

// AskRole returns an IAM role. Only those of the cluster's own account can be read.
func (v View) AskRole(p Principal) Fact[Role] {
	if change, planned := v.plannedRoles[p]; planned {
		return v.planned(change, v.storedRole(p))
	}
	return v.storedRole(p)
}

func (v View) storedRole(p Principal) Fact[Role] {
	if role, read := v.Roles[p]; read {
		return role
	}
	if p != v.RoleNamed(p.Name) || IsPlaceholder(p.Name) {
		return Fact[Role]{State: Unknown}
	}
	return ask(v, Fact[Role]{}, Need{Kind: NeedRole, Principal: p})
}

func (v View) askProfile(name string, kind NeedKind) Fact[Profile] {
	key := strings.ToLower(name)
	if profile, read := v.Profiles[key]; read || !IsPlaceholder(key) {
		return ask(v, profile, Need{Kind: kind, Name: key, Spelled: name})
	}
	return Failed[Profile](Failure{
		Origin: FromFiles, Reason: "the instance profile is unknown until apply", Fix: "Check again once it exists.",
	})
}

// AskInstance returns an EC2 instance.
func (v View) AskInstance(id string) Fact[Instance] {
	return ask(v, v.Instances[id], Need{Kind: NeedInstance, Name: id})
}

// IsAWSAlias reports whether a key is named by one of AWS's own aliases. Describing one can create its key.
func IsAWSAlias(name string) bool {
	if arn, err := awsarn.Parse(name); err == nil {
		name = arn.Resource
	}
	return strings.HasPrefix(name, "alias/aws/")
}

// AskKMSKey returns a KMS key. AWS's own aliases are never asked for.
func (v View) AskKMSKey(name string) Fact[KMSKey] {
	if IsAWSAlias(name) {
		return Is(KMSKey{ARN: name, State: keyEnabled, Symmetric: true})
	}
	if key, read := v.KMSKeys[name]; read || !strings.Contains(name, placeholderPrefix) {
		return ask(v, key, Need{Kind: NeedKMSKey, Name: name})
	}
	return Fact[KMSKey]{State: Unknown}
}

// AskCSRs returns the pending kubelet-serving certificate requests.
func (v View) AskCSRs() Fact[[]CSR] {
	return ask(v, v.CSRs, Need{Kind: NeedCSRs})
}

// AskNodeClaims returns the NodeClaims and Machines that have not registered.
func (v View) AskNodeClaims() Fact[[]NodeClaim] {
	return ask(v, v.NodeClaims, Need{Kind: NeedNodeClaims})
}

// AskDefaultKey returns the name of the region's default EBS key.
func (v View) AskDefaultKey() Fact[string] { return ask(v, v.DefaultKey, Need{Kind: NeedDefaultKey}) }
