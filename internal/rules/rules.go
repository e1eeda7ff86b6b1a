// Package rules compares a cluster before and after a change, and gives a verdict with a fix for each finding.
//
// Like package identity it is pure. A result lists the facts that it still needs; once that list is empty,
// the verdict is final.
package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// rule is one kind of finding. It either explains a cause that identity.Assess reports, or has a check of its own.
type rule struct {
	id string
	// cause says what is wrong with a consumer, as a clause.
	cause func(*review, *breakage) string
	// fix says how to put that right.
	fix func(*review, *breakage) Fix

	check func(*review)
}

// all lists the rules in the order that they run and are reported. docs/rules.md has an entry for each.
var all = []rule{
	awsAuthUnreadable,
	awsAuthDeleted,
	awsAuthKey,
	roleInvalid,
	roleNotFound,
	roleTrust,
	profileInvalid,
	profileNotFound,
	profileEmpty,
	volumeKey,
	roleNotMapped,
	mappingIgnored,
	mappingARN,
	mappingOverridden,
	mappingUsername,
	mappingGroups,
	entryWrongType,
	entryStale,
	autoModeEntry,
	hybridUnmapped,
	nodeName,
	csrIdentity,
	csrPending,
	nodesNotJoining,
	nodeGroupHealth,
	nodeClassNotReady,
	modeOrder,
	awsAuthRace,
	requesterLockout,
	adminAccess,
	adminRoleMissing,
	leavingNodes,
	mappingPartial,
	mappingDropped,
	mappingInert,
	namingChanged,
	entryGap,
	groupGap,
	entryRefused,
	nodeRoleAdmin,
	roleNotAName,
	discoveryTag,
	awsAuthImmutable,
	allowUntil,
	notChecked,
}

// IDs returns the ID of every rule.
func IDs() []string {
	ids := make([]string, len(all))
	for i, rule := range all {
		ids[i] = rule.id
	}
	return ids
}

// Result is the outcome of judging on the facts at hand.
type Result struct {
	Findings []Finding
	// Needs are the facts to read before asking again.
	Needs []identity.Need
	// Fresh is set if the change may alter a node's identity or lock its requester out,
	// so that it must be judged on facts read after it arrived.
	Fresh bool
	// Roles are the node roles in question.
	Roles []identity.Principal
}

// Judge gives the verdict on a change.
func Judge(cluster *identity.Cluster, change *identity.Change, policy Policy) Result {
	if change.DestroysCluster {
		return Result{}
	}
	before := identity.NewView(cluster)
	return newReview(before, before.With(change), change, policy).run(all)
}
