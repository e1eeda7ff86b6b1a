package rules

import (
	"cmp"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

func autoNodePolicy(role identity.Principal) []identity.PolicyChange {
	return []identity.PolicyChange{{Principal: role, Policy: identity.Policy{Name: identity.AutoNodePolicy, ClusterWide: true}}}
}

func (r *review) entryRemedy(b *breakage, want identity.Requirement) Fix {
	a, kind := b.lead(), want.EntryType()
	entry, arn := a.Identity.Entry, r.principalARN(a.Role, a.RoleName)
	if entry != nil && !a.Identity.Stale && r.after.AskRole(a.Role).State != identity.Known {
		arn = shellescape.Quote(entry.ARN) // No look-up may fail between the deletion and the creation.
	}
	fix := Fix{Change: &identity.Change{Entries: []identity.EntryChange{{
		Action: identity.Create, Entry: identity.Entry{ARN: cmp.Or(r.after.AskRole(a.Role).Value.ARN, a.Role.ARN(a.RoleName)), Type: kind},
	}}}}
	access := withArticle(kind) + " access entry"
	if want.Compute == identity.OnAutoMode {
		access, fix.Change.Policies = access+" with "+identity.AutoNodePolicy, autoNodePolicy(a.Role)
	}
	create := r.entryCommand("create-access-entry", arn, "--type", string(kind))
	switch change := r.entryChange(a.Role); {
	case b.Faults == identity.NoAutoModePolicy:
		fix.Text, fix.Change.Entries = "Associate "+identity.AutoNodePolicy+" with the entry, for the whole cluster:", nil
	case entry != nil && change != nil && !a.Identity.Stale:
		fix.Text = fmt.Sprintf("Make it %s: in %s set the type to %s, and give it no username, groups or other policies. "+
			"People need a separate role.", access, cmp.Or(change.Entry.Source.Address, "the entry"), kind)
		return fix
	case entry != nil && !entry.Source.IsZero():
		return r.separateRole(b, "EKS gives it "+entryOf(entry))
	case entry != nil && !a.Identity.Stale && !r.coveredByAWSAuth(a) && r.workingUser(a.Role) != nil && r.harmedBy(fix.Change, b) == nil:
		return r.separateRole(b, "replacing its entry would lock out "+r.workingUser(a.Role).String()+" for a moment")
	case entry != nil:
		fix.Text = r.replacementText(b, access)
		fix.Commands = []string{r.entryCommand("delete-access-entry", shellescape.Quote(entry.ARN)), create}
	default:
		fix.Text = "Give the role " + access + " (in Terraform, CDK or eksctl, if they manage the cluster's access). This needs iam:PassRole."
		if lost := extraGroups(a.Identity.Mapping); len(lost) > 0 {
			fix.Text += " Such an entry has no groups of your own, so the role does not keep " + phrase.List(lost) + " from aws-auth."
		}
		if r.change.Mode != nil && r.change.Mode.Mode == identity.ModeAPI && !r.policy.NewCluster {
			fix.Text += " Set the mode to API only after that, once this check passes."
		}
		fix.Commands = []string{create}
	}
	if want.Compute == identity.OnAutoMode {
		fix.Commands = append(fix.Commands, r.associateCommand(arn, identity.AutoNodePolicy))
	}
	if identity.IsPlaceholder(a.Role.Name) {
		fix.Commands = nil
	}
	return r.withEntriesEnabled(fix)
}

// extraGroups returns the groups of a mapping, which may be nil, that are no kind of node's.
func extraGroups(m *identity.Mapping) []string {
	if m == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Groups), func(group string) bool {
		return slices.Contains([]string{identity.GroupBootstrappers, identity.GroupNodes, identity.GroupWindows, identity.GroupProxier}, group)
	})
}

// replacementText names what is lost in replacing an entry, and what covers the gap between the two commands.
func (r *review) replacementText(b *breakage, access string) string {
	a := b.lead()
	id := a.Identity
	text := "An entry's type cannot be edited. Replace it with " + access
	if id.Stale {
		text = "Replace the entry with " + access
	}
	text += " (in Terraform or CDK, if they own it). This needs iam:PassRole"

	var lost []string
	policies := identity.PoliciesFact.Ask(r.after.View, a.Role)
	for _, policy := range policies.Value {
		if policy.Name != identity.AutoNodePolicy || a.Needs.Compute != identity.OnAutoMode {
			lost = append(lost, policy.Name)
		}
	}
	if id.Entry.Type == identity.Standard {
		lost = append(lost, id.Entry.Groups...)
	}
	if !policies.Decided() {
		lost = append(lost, "access policies, if it has any")
	}
	if len(lost) > 0 {
		text += ", and drops its " + phrase.List(lost)
	}

	switch {
	case id.Stale:
		text += "."
	case r.coveredByAWSAuth(a):
		text += "; aws-auth covers the nodes in between."
	default:
		text += "; between the two commands, for some seconds, nothing can log in with the role."
	}
	switch {
	case id.Stale:
	case len(r.inventoryAfter().FailedReads) > 0 || id.Entry.Type == identity.Standard && !r.after.AskRole(a.Role).Value.Trust.Read:
		text += " The guard could not see all that uses this role: if people or other kinds of node do, give these nodes a separate role instead."
	case id.Entry.Type == identity.Standard && len(lost) > 0:
		text += " If a bastion or a CI runner needs that access, give these nodes a separate role instead."
	}
	return text
}

// coveredByAWSAuth reports whether the stored aws-auth would serve the role's consumers while it has no entry.
func (r *review) coveredByAWSAuth(a *identity.Assessment) bool {
	stored := r.standing().Resolve(a.Role).Mapping
	lacks := func(c *identity.Consumer) bool { return r.after.Lacks(c, stored.Username, stored.Groups) != 0 }
	return a.Identity.Mode == identity.ModeBoth && stored != nil && stored.ForNodes() && !slices.ContainsFunc(r.inventoryBefore().Using(a.Role), lacks)
}

// workingUser returns a consumer that works under the role as things stand, or nil.
func (r *review) workingUser(role identity.Principal) *identity.Consumer {
	for _, c := range r.inventoryBefore().Using(role) {
		if r.standing().Assess(c).Health() == identity.Working && !c.Leaving {
			return c
		}
	}
	return nil
}
