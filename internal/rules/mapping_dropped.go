package rules

import (
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// A role that nothing is seen to use loses its node identity, or a Fargate role loses its line in aws-auth.
var mappingDropped = rule{id: "mapping-dropped", check: func(r *review) {
	if r.audit || r.deniedBy(awsAuthUnreadableID) {
		return
	}
	for _, role := range r.touched {
		_, byEKS := r.after.Unmapped[role]
		entry, mapping := r.entryChange(role), r.before.MappingConsumer(role)
		if r.broken[role] || byEKS || !role.IsRole() || mapping == nil && entry == nil {
			continue
		}
		r.checkDropped(role, mapping, entry)
	}
}}

func (r *review) checkDropped(role identity.Principal, mapping *identity.Consumer, entry *identity.EntryChange) {
	was, is := r.before.Resolve(role), r.after.Resolve(role)
	dropped := mapping != nil && r.after.MappingConsumer(role) == nil
	f := Finding{Severity: Warning, Location: r.awsAuthSource(), window: r.awsAuthWindow()}
	what := "aws-auth: the node mapping of role "
	if entry != nil {
		f.Role, f.Location, f.window, what = identity.LastSegment(entry.Entry.ARN), entry.Entry.Source, Excuse{}, "The access entry of node role "
	} else {
		f.Role = mapping.RoleName
	}
	failedRead := func(failedReads identity.FailedReads) {
		likely := ""
		if dropped && is.Entry == nil {
			likely = "This change drops the node mapping of role " + f.Role + ", which locks out its nodes unless an access entry covers them."
		}
		r.unsure = append(r.unsure, unsure{role, f.Role, "role " + f.Role, f.Location, failedReads, r.repairOrNone(), f.window, likely})
	}
	lessened := was.LogsIn() && was.ForNodes() && (identity.NamingOf(was.Username) != identity.NamingOf(is.Username) ||
		slices.ContainsFunc([]string{identity.GroupNodes, identity.GroupWindows, identity.GroupProxier},
			func(group string) bool { return was.In(group) && !is.In(group) }))

	switch unseen := r.inventoryAfter().FailedReads; {
	case dropped && len(is.FailedReads) > 0 && (is.Entry == nil || is.Via != identity.Undecided):
		failedRead(is.FailedReads)
	case lessened && len(unseen) > 0:
		failedRead(unseen)
	case lessened && !is.ForNodes() && is.Via != identity.Undecided && identity.NamingOf(was.Username) != identity.NamingUnknown && !r.removesGroupOf(role):
		f.Message = what + f.Role + " is dropped. Nothing is seen to use the role now, but a group that is scaled to zero could not join again."
		f.Fix.Text = "Nothing, if the role is retired. If an Auto Scaling group or a launch template still uses it, keep it mapped."
		r.report(f)
	case dropped && is.Via == identity.ViaEntry && is.Mode == identity.ModeBoth && is.Entry.Type == identity.FargateLinux:
		f.Message = "aws-auth: the mapping of Fargate role " + f.Role + " is dropped. Its access entry should cover it, " +
			"but Fargate has been reported to refuse pods without the line in aws-auth."
		f.Fix.Text = "Keep the line until the cluster is in API mode, or see that a new Fargate pod starts after this change."
		r.report(f)
	}
}

// removesGroupOf reports whether the change also deletes a group that used the role, so that it is a clean-up.
func (r *review) removesGroupOf(role identity.Principal) bool {
	return slices.ContainsFunc(r.change.Groups, func(c identity.GroupChange) bool {
		return c.Action == identity.Remove && identity.PrincipalOf(c.Group.RoleARN) == role
	})
}
