package rules

import (
	"slices"
	"strings"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// administrators tells whether a cluster has a person who can still administer it.
type administrators struct {
	identity.View
	inventory *identity.Inventory
	// fresh is set if each entry is to be read, and last known facts will not do.
	fresh bool
	// granted are the principals that a change gives the admin policy.
	granted []identity.PolicyChange
	// except is not to be counted.
	except identity.Principal
}

// exist reports whether there is an administrator, and the failed reads that may hide one.
// It stops at the first that it finds or must read, so that its cost does not follow their number.
func (a administrators) exist() (bool, identity.FailedReads) {
	info := a.AskInfo()
	failedReads := info.FailedReads()
	if info.Value.Mode != identity.ModeAPI && a.anyMapped(&failedReads) {
		return true, nil
	}
	if info.State != identity.Known || info.Value.Mode == identity.ModeConfigMap {
		return false, failedReads
	}
	holders := identity.AdminEntriesFact.Ask(a.View)
	failedReads.Add(holders.FailedReads()...)
	candidates := slices.Clone(holders.Value)
	for _, grant := range a.granted {
		candidates = append(candidates, grant.Principal)
	}
	for _, p := range candidates {
		if !a.isPerson(p) {
			continue
		}
		policies := a.Policies[p]
		if a.fresh {
			if a.Resolve(p).Stale || a.AskRole(p).State == identity.Absent {
				continue
			}
			policies = identity.PoliciesFact.Ask(a.View, p)
		}
		if !policies.Decided() || identity.HasPolicy(policies.Value, identity.AdminPolicy) {
			return true, nil
		}
	}
	return false, failedReads
}

func (a administrators) anyMapped(failedReads *identity.FailedReads) bool {
	auth := a.AskAWSAuth().Value
	for _, s := range auth.Lists() {
		if s.Opaque != nil {
			return true // Unknown is not absent.
		}
		for _, m := range s.Mappings {
			p := m.Target.Principal
			if !slices.Contains(m.Groups, identity.GroupMasters) || strings.HasPrefix(m.Username, identity.NodePrefix) ||
				p.Partition != a.Partition() || !a.isPerson(p) {
				continue
			}
			if winner, _ := auth.Lookup(p); winner != m {
				continue
			}
			if a.fresh {
				id := a.Resolve(p)
				failedReads.Add(id.FailedReads...)
				// A role that does not exist is most likely the requester's own, mistyped.
				if (id.Entry == nil || id.Stale) && a.AskRole(p).State != identity.Absent {
					return true
				}
			} else if shadowed := a.HasEntry(p); !shadowed {
				return true
			}
		}
	}
	return false
}

func (a administrators) isPerson(p identity.Principal) bool {
	return p != a.except && len(a.inventory.Using(p)) == 0 && !strings.HasPrefix(p.Name, "awsservicerolefor")
}
