package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

var repairExcuse = Excuse{"repair", "this change is a repair"}

// findRepair decides whether the change is a repair, which must never be held up by what it leaves undone.
func (r *review) findRepair() {
	if r.audit || r.policy.NewCluster {
		return
	}
	r.restore = r.editsAWSAuth() && r.before.AskAWSAuth().State == identity.Absent && r.after.AskAWSAuth().State == identity.Known
	r.repair = r.restore || slices.ContainsFunc(r.pairs, func(p pair) bool { return p.mends() || r.mayMend(p) })
}

// mends reports whether the consumer loses some faults and gains none.
func (p pair) mends() bool {
	return p.was != nil && p.is != nil && !p.is.Undecided && p.is.Faults != p.was.Faults && p.is.Faults&^p.was.Faults == 0
}

// mayMend reports whether a role gains a well-formed node mapping, or its mapping only gains a group that Windows
// or Fargate needs, while unknown facts hide what that does.
func (r *review) mayMend(p pair) bool {
	if p.is == nil || p.is.Kind != identity.KindMapping || p.is.Faults != 0 || len(p.is.FailedReads)+len(r.inventoryAfter().FailedReads) == 0 {
		return false
	}
	wellFormed := func(a *identity.Assessment) bool {
		return a != nil && a.Identity.Mapping != nil && r.after.Lacks(a.Consumer, a.Identity.Mapping.Username, a.Identity.Mapping.Groups) == 0
	}
	return wellFormed(p.is) && (!wellFormed(p.was) || gainsNodeGroup(p.was.Identity.Mapping, p.is.Identity.Mapping))
}

func gainsNodeGroup(was, is *identity.Mapping) bool {
	lost := func(group string) bool { return !slices.Contains(is.Groups, group) }
	gained := func(group string) bool { return !lost(group) && !slices.Contains(was.Groups, group) }
	return was.Username == is.Username && !slices.ContainsFunc(was.Groups, lost) && (gained(identity.GroupWindows) || gained(identity.GroupProxier))
}

func (r *review) repairOrNone() Excuse {
	if r.repair {
		return repairExcuse
	}
	return Excuse{}
}

// excuse returns what a repair does for the consumer. It never excuses a new node class.
func (r *review) excuse(p pair) Excuse {
	if p.was != nil || p.is.Kind == identity.KindMapping {
		return r.repairOrNone()
	}
	return Excuse{}
}

// compare decides which of a consumer's problems are the change's doing.
func (r *review) compare(p pair) {
	var worse identity.Faults
	if p.was != nil {
		if worse = p.is.Faults &^ p.was.Faults; p.was.Undecided {
			worse &^= identity.IdentityFaults
		}
	}
	altered, failedReads := p.altered(), slices.Clone(p.is.FailedReads)
	var likely *breakage
	for _, problem := range reportable(p) {
		b := &breakage{Problem: problem, rule: string(problem.Cause), severity: Error, pairs: []pair{p}}
		switch gaps := r.gapsCuring(p.is, problem); {
		case problem.Faults == 0:
			if !altered && hasCause(p.was, problem.Cause) {
				continue
			}
			b.severity = Warning
		case problem.Faults&worse != 0:
			if b.breaks = true; p.was.Faults&p.is.Faults&identity.NoRole != 0 && !altered {
				b.severity = Warning // No node can run under a role that is gone, so this is a clean-up.
			}
		case altered && len(gaps) > 0:
			failedReads.Add(gaps...)
			continue
		case altered && len(problem.FailedReads)+len(p.unseen) > 0:
			likely = b
			failedReads.Add(p.unseen...)
			continue
		case altered:
			if b.excuse = r.excuse(p); b.excuse.Kind == "" {
				b.excuse = r.newRoleExcuse(p, problem)
			}
		case p.mends():
			b.excuse = repairExcuse
		case p.was.Undecided && problem.Faults&identity.IdentityFaults != 0:
			b.severity = Warning // It may have been as bad before.
		default:
			continue
		}
		if (r.audit || !altered) && r.isLeftover(p.is) {
			b.severity, b.excuse = Warning, Excuse{}
		}
		r.addBreakage(b)
	}
	if len(failedReads) > 0 && (altered || !r.sameMappingOnly(p)) {
		r.noteUnsure(p, failedReads, likely)
	}
}

// isLeftover reports whether a consumer is only the mapping of a role that does not exist, so that no node can suffer.
func (r *review) isLeftover(a *identity.Assessment) bool {
	return a.Kind == identity.KindMapping && !a.Role.IsZero() && r.after.AskRole(a.Role).State == identity.Absent
}

func (r *review) warnsOfLeftover(b *breakage) bool {
	return b.severity == Warning && r.isLeftover(b.lead())
}

// gapsCuring returns the unread parts of the change that may cure a problem, such as an entry for an unknown role.
func (r *review) gapsCuring(a *identity.Assessment, problem identity.Problem) identity.FailedReads {
	var failedReads identity.FailedReads
	for _, gap := range r.change.Unresolved {
		curable := a.Identity.Entry == nil && gap.MightFix != identity.NoAutoModePolicy || problem.Cause == identity.RoleNotFound || problem.Faults == identity.NoAutoModePolicy
		if gap.MightFix&problem.Faults != 0 && curable && !a.Role.IsZero() {
			failedReads.Add(identity.FailedRead{Failure: gap.Failure})
		}
	}
	return failedReads
}

// reportable returns the problems worth a finding. Where a consumer has just been given a role that does
// not exist, advice to map that role would mislead.
func reportable(p pair) []identity.Problem {
	if !hasCause(p.is, identity.RoleNotFound) || !p.altered() {
		return p.is.Problems
	}
	return slices.DeleteFunc(slices.Clone(p.is.Problems), func(problem identity.Problem) bool { return problem.Cause == identity.RoleNotMapped })
}

func hasCause(a *identity.Assessment, cause identity.Cause) bool {
	return a != nil && slices.ContainsFunc(a.Problems, func(p identity.Problem) bool { return p.Cause == cause })
}

// sameMappingOnly reports whether only aws-auth changes, and in no way that could reach the consumer.
func (r *review) sameMappingOnly(p pair) bool {
	c := r.change
	if r.after.Everyone || len(c.Entries)+len(c.Policies)+len(c.Groups)+len(c.Roles) > 0 || p.is.Role.Account == identity.UnknownAccount {
		return false
	}
	was, is := p.was.Identity, p.is.Identity
	shadowed := is.Entry != nil && !is.Stale && !slices.ContainsFunc(is.FailedReads, func(d identity.FailedRead) bool { return !d.LastRead.IsZero() })
	return shadowed || was.Mapping == is.Mapping || was.Mapping != nil && is.Mapping != nil && was.Mapping.Same(is.Mapping)
}

// newRoleExcuse allows a new class on a role that is minutes old: Terraform makes its entry in parallel.
func (r *review) newRoleExcuse(p pair, problem identity.Problem) Excuse {
	nowhere := problem.Cause == identity.RoleNotMapped ||
		problem.Cause == identity.AutoModeEntry && p.is.Identity.Entry == nil && p.is.Identity.Mapping == nil
	if r.policy.NewRoleGrace <= 0 || p.was != nil || p.is.Class == nil || !nowhere {
		return Excuse{}
	}
	role := r.after.AskRole(p.is.Role)
	age := r.after.ReadAt.Sub(role.Value.Created)
	if role.State != identity.Known || age >= r.policy.NewRoleGrace {
		return Excuse{}
	}
	return Excuse{"new-role", fmt.Sprintf("the role is only %s old and its access entry may be on the way", phrase.Duration(age))}
}
