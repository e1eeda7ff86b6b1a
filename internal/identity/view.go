package identity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	awsarn "github.com/aws/aws-sdk-go-v2/aws/arn"
)

// View reads a cluster's facts, and notes each one that has not been read.
type View struct {
	*Cluster
	needs      map[Need]struct{}
	bestEffort bool
}

// NewView returns a view of the cluster that has noted no needs.
func NewView(c *Cluster) View { return View{Cluster: c, needs: map[Need]struct{}{}} }

// of returns a view of another cluster that notes its needs along with this one's.
func (v View) of(c *Cluster) View { return View{Cluster: c, needs: v.needs} }

// BestEffort returns a view for facts that the verdict can do without.
func (v View) BestEffort() View {
	v.bestEffort = true
	return v
}

// Needs returns what this view, and those derived from it, asked for in vain.
func (v View) Needs() []Need {
	return slices.SortedFunc(maps.Keys(v.needs), func(a, b Need) int {
		if a.Kind != b.Kind {
			return cmp.Compare(slices.Index(factKinds, a.Kind), slices.Index(factKinds, b.Kind))
		}
		return cmp.Or(a.Principal.Compare(b.Principal), cmp.Compare(a.Name, b.Name))
	})
}

func ask[T any](v View, fact Fact[T], need Need) Fact[T] {
	if fact.State == NotRead {
		v.note(need)
	}
	return fact
}

func (v View) note(need Need) {
	need.BestEffort = v.bestEffort
	v.needs[need] = struct{}{}
}

// AskInfo returns the mode and the account.
func (v View) AskInfo() Fact[Info] { return InfoFact.Ask(v) }

// AskMode returns the authentication mode, which is empty if it is not known.
func (v View) AskMode() Mode { return v.AskInfo().Value.Mode }

// AskAWSAuth returns the aws-auth ConfigMap.
func (v View) AskAWSAuth() Fact[*AWSAuth] { return AWSAuthFact.Ask(v) }

// AskGroups returns the managed node groups and the Fargate profiles.
func (v View) AskGroups() ([]Group, FailedReads) {
	groups, profiles := NodeGroupsFact.Ask(v), FargateProfilesFact.Ask(v)
	return slices.Concat(groups.Value, profiles.Value), slices.Concat(groups.FailedReads(), profiles.FailedReads())
}

// AskEntryList returns the ARN of every access entry.
func (v View) AskEntryList() Fact[map[Principal]string] {
	info := v.AskInfo()
	switch {
	case info.State != Known:
		return Fact[map[Principal]string]{State: info.State, Failure: info.Failure}
	case info.Value.Mode == ModeConfigMap:
		return Is(map[Principal]string{})
	}
	return EntryListFact.Ask(v)
}

// AskEntry returns a principal's access entry.
func (v View) AskEntry(p Principal) Fact[Entry] {
	if entry, read := v.Entries[p]; read {
		return entry
	}
	info := v.AskInfo()
	listIsFresh := v.EntryList.State == Known && v.EntryList.Failure == nil && !v.EntryListIsCached
	switch {
	case info.State != Known:
		return Fact[Entry]{State: info.State, Failure: info.Failure}
	case info.Value.Mode == ModeConfigMap && info.Failure == nil, IsPlaceholder(p.Name):
		return None[Entry]()
	case listIsFresh && v.EntryList.Value[p] == "":
		return None[Entry]()
	}
	return EntryFact.Ask(v, p)
}

// HasEntry says whether a principal is known to have an entry, on the last known facts and without describing it.
func (v View) HasEntry(p Principal) bool {
	if entry := v.Entries[p]; entry.Decided() {
		return entry.State == Known
	}
	return v.AskEntryList().Value[p] != ""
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
	return RoleFact.Ask(v, p)
}

func (v View) askProfile(name string, namedByChange bool) Fact[Profile] {
	key := strings.ToLower(name)
	if profile, read := v.Profiles[key]; read || !IsPlaceholder(key) {
		if namedByChange && profile.Remembered {
			profile = Fact[Profile]{}
		}
		return ask(v, profile, Need{Kind: ProfileFact, Name: key, Spelled: name, Confirm: namedByChange})
	}
	return Failed[Profile](Failure{
		Origin: FromFiles, Reason: "the instance profile is unknown until apply", Fix: "Check again once it exists.",
	})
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
	if _, read := v.KMSKeys[name]; read || !strings.Contains(name, placeholderPrefix) {
		return KMSKeyFact.Ask(v, name)
	}
	return Fact[KMSKey]{State: Unknown}
}
