package rules

import (
	"fmt"
	"slices"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// remedy gives a role the identity that its nodes need. The fix is itself a change, so it is tried on
// the same facts first; if it would harm whoever shares the role, the advice is a separate role.
func (r *review) remedy(b *breakage) Fix {
	a, want := b.lead(), r.wanted(b)
	var fix Fix
	switch change := r.entryChange(a.Role); {
	case a.Faults&identity.NoRole != 0 && b.severity == Warning:
		return Fix{Text: "Delete " + a.String() + " too, or give it a role that exists and is mapped."}
	case r.warnsOfLeftover(b):
		return Fix{Text: "Remove the role's item from aws-auth."}
	case change != nil && change.MadeFor != "" && b.Cause == identity.EntryWrongType:
		return Fix{Text: fmt.Sprintf("Give %s a separate role in %s: the role that is named there gets %s access entry.",
			change.MadeFor, change.Entry.Source.Address, withArticle(change.Entry.Type))}
	case r.canUndo(b):
		fix = r.undo(b)
	case r.usedByPeople(a.Role):
		fix = r.separateRole(b, "people log in with it, and would lose their access")
		if a.Kind == identity.KindMapping {
			fix.Text = "If no nodes are meant, take " + identity.GroupNodes + " and any " + identity.NodePrefix + " username out of the item. Otherwise: " + fix.Text
		}
		return fix
	case a.Faults&identity.NoTrust != 0 && r.after.AskRole(a.Role).Value.Trust.People:
		return r.separateRole(b, "it is for people or other roles, who would become nodes")
	case r.holdsLastAdministrator(a.Role):
		return r.separateRole(b, "no nodes are seen to use it, and it has the only administrator's access that is visible")
	case r.needsEntry(b, want):
		if want.Naming == identity.ByPattern {
			return Fix{Text: "No access entry gives the username " + want.Pattern + " that these nodes' names need. " +
				"Keep the role in aws-auth with no entry, or name the nodes by private DNS name or instance ID."}
		}
		if r.isForeign(a.Role) {
			return Fix{Text: "Use a role of account " + r.after.Account() + ", with " + withArticle(want.EntryType()) + " access entry: EKS makes none for nodes of another account."}
		}
		fix = r.entryRemedy(b, want)
	default:
		fix = r.mappingRemedy(b, want)
	}
	if victim := r.harmedBy(fix.Change, b); victim != nil {
		uses := " uses it and needs"
		if victim.Kind == identity.KindHybridNode {
			uses = " may use it, and would need"
		}
		return r.separateRole(b, "as it stands, "+victim.String()+uses+" another identity")
	}
	return fix
}

// needsEntry reports whether the fix is an access entry, and not an item in aws-auth.
func (r *review) needsEntry(b *breakage, want identity.Requirement) bool {
	a, stored := b.lead(), r.standing().AWSAuth.Value
	switch id := a.Identity; {
	case id.Entry != nil || id.Mode == identity.ModeAPI || want.Compute == identity.OnAutoMode:
		return true
	case b.byAWSAuth || a.Role != r.before.RoleNamed(a.RoleName):
		return false
	case stored != nil && stored.Immutable:
		return true // To edit it, it must be deleted, which locks out whoever would create it again.
	default:
		return id.Mode == identity.ModeBoth && b.Cause == identity.RoleNotMapped
	}
}

// usedByPeople reports whether the role has, as things stand, a person's access that a node's would replace.
func (r *review) usedByPeople(role identity.Principal) bool {
	id, trust := r.standing().Resolve(role), r.standing().AskRole(role).Value.Trust
	return id.LogsIn() && identity.NamingOf(id.Username) == identity.NamingUnknown &&
		(trust.People || role == identity.PrincipalOf(r.change.Requester) && !id.ForNodes())
}

// holdsLastAdministrator reports whether the role, a bastion's perhaps, is the one way left to administer the cluster.
func (r *review) holdsLastAdministrator(role identity.Principal) bool {
	now := r.standing()
	id := now.Resolve(role)
	isAdmin := id.In(identity.GroupMasters) || id.Via == identity.ViaEntry && identity.HasPolicy(identity.PoliciesFact.Ask(now, role).Value, identity.AdminPolicy)
	if !isAdmin || len(r.inventoryBefore().Using(role)) > 0 || now.MappingConsumer(role) != nil {
		return false
	}
	others, _ := administrators{View: now, inventory: r.inventoryBefore(), except: role}.exist()
	return !others
}

// harmedBy returns a consumer that the fix would give a new fault or fail to mend, or nil.
func (r *review) harmedBy(fix *identity.Change, b *breakage) *identity.Consumer {
	if fix == nil {
		return nil
	}
	role, fixed := b.lead().Role, r.after.With(fix)
	for _, p := range b.pairs {
		if p.is.Kind != identity.KindMapping && fixed.Assess(p.is.Consumer).Faults&identity.IdentityFaults != 0 {
			return p.is.Consumer
		}
	}
	if c := r.standing().PossibleHybridConsumer(r.inventoryBefore(), role); c != nil && fixed.Assess(c).Faults&^r.standing().Assess(c).Faults != 0 {
		return c
	}
	worsened := func(inventory *identity.Inventory, from, to identity.View) *identity.Consumer {
		for _, c := range inventory.Using(role) {
			if to.Assess(c).Faults&^from.Assess(c).Faults != 0 {
				return c
			}
		}
		return nil
	}
	if victim := worsened(r.inventoryAfter(), r.after.View, fixed.View); victim != nil || r.audit {
		return victim
	}
	// The fix is made before the change is tried again, so it must suit the cluster as it stands too.
	return worsened(r.inventoryBefore(), r.before, r.before.With(fix).View)
}

func (r *review) separateRole(b *breakage, why string) Fix {
	a := b.lead()
	need := a.Needs
	if a.Kind == identity.KindMapping {
		need = declaredBy(a.Mappings[len(a.Mappings)-1], true)
	}
	access := withArticle(need.EntryType()) + " access entry"
	if need.Compute == identity.OnAutoMode {
		access += " and " + identity.AutoNodePolicy
	} else if a.Identity.Mode == identity.ModeConfigMap {
		access = fmt.Sprintf("its own item in aws-auth (username %s, groups %s)", need.Username(), phrase.List(need.Groups()))
	}
	if need.Compute == identity.OnAutoMode && a.Identity.Mode == identity.ModeConfigMap {
		access += ", which needs the mode API_AND_CONFIG_MAP"
	}
	return Fix{Text: fmt.Sprintf("Give these nodes a separate role, with %s. Leave role %s as it is now: %s.", access, a.RoleName, why)}
}

// canUndo reports whether the change takes away an entry or a mapping that served all the broken consumers.
func (r *review) canUndo(b *breakage) bool {
	was := b.pairs[0].was
	if was == nil || slices.ContainsFunc(b.pairs, func(p pair) bool { return p.was != nil && p.was.Faults&identity.IdentityFaults != 0 }) {
		return false
	}
	entry := r.entryChange(was.Role)
	return was.Identity.Via == identity.ViaMapping && b.byAWSAuth || was.Identity.Via == identity.ViaEntry && entry != nil && entry.Action == identity.Remove
}

func (r *review) undo(b *breakage) Fix {
	was := b.pairs[0].was
	if entry := was.Identity.Entry; was.Identity.Via == identity.ViaEntry {
		fix := Fix{
			Text:   fmt.Sprintf("Keep the %s access entry until no node uses the role.", entry.Type),
			Change: &identity.Change{Entries: []identity.EntryChange{{Action: identity.Create, Entry: *entry}}},
		}
		if was.Kind == identity.KindMapping {
			fix.Text += " If the role is retired, remove its item from aws-auth first."
		}
		if was.Needs.Compute == identity.OnAutoMode {
			fix.Change.Policies = autoNodePolicy(was.Role)
		}
		return fix
	}
	old := was.Identity.Mapping
	fix := mappingFix(was.Role, identity.NewMapping(old.ARN, old.Username, old.Groups, identity.Source{}))
	fix.Text = "Keep the role's item in mapRoles as it was, until no node uses the role:"
	if b.Cause == identity.MappingOverridden {
		fix.Text = fmt.Sprintf("Remove the item at %s; whoever it is for needs a separate role. Keep only this one:", b.lead().Identity.Mapping.Place())
	}
	return fix
}
