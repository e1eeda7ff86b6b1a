package identity

import (
	"fmt"
	"slices"
)

// Via is where an identity comes from.
type Via int

// The sources of an identity.
const (
	// Undecided means that a fact that decides it is unknown.
	Undecided Via = iota
	Nowhere
	ViaEntry
	ViaMapping
	// ViaAccount is mapAccounts: the principal logs in under its ARN, with no groups.
	ViaAccount
)

// Identity is who a principal becomes when it logs in. Username and Groups may hold templates.
type Identity struct {
	Via      Via
	Username string
	Groups   []string
	Mode     Mode
	// Entry is the principal's access entry, even a stale one.
	Entry *Entry
	// Stale is set if the entry was made for an earlier role of the same name, and so no longer works.
	Stale bool
	// Mapping is the line of aws-auth that matches, even if an entry shadows it or the mode ignores it.
	Mapping     *Mapping
	FailedReads FailedReads
}

// LogsIn reports whether an entry or a mapping of its own lets the principal in.
func (id Identity) LogsIn() bool { return id.Via == ViaEntry || id.Via == ViaMapping }

// ForNodes reports whether the identity is meant for nodes.
func (id Identity) ForNodes() bool { return isNodeLike(id.Username, id.Groups) }

// In reports whether the identity has a group.
func (id Identity) In(group string) bool { return slices.Contains(id.Groups, group) }

// Resolve returns a principal's effective identity. An entry shadows aws-auth and never merges with it.
func (v View) Resolve(p Principal) Identity {
	info, entry, auth := v.AskInfo(), v.AskEntry(p), v.AskAWSAuth()
	id := Identity{Mode: info.Value.Mode, FailedReads: entry.FailedReads()}
	mapping, opaque := auth.Value.Lookup(p)
	id.Mapping = mapping
	if !entry.Decided() {
		return id
	}
	if entry.State == Known {
		id.Entry = &entry.Value
		role := v.BestEffort().AskRole(p)
		id.Stale = role.State == Known && !entry.Value.Created.IsZero() && role.Value.Created.After(entry.Value.Created)
		if !id.Stale {
			return id.byEntry()
		}
	}
	if id.Mode == ModeAPI {
		id.Via = Nowhere
		return id
	}
	if mapping != nil {
		id.FailedReads.Add(info.FailedReads()...) // The mode may have become API since it was last read.
	}
	id.FailedReads.Add(auth.FailedReads()...)
	switch {
	case opaque != nil:
		id.FailedReads.Add(FailedRead{Failure: *opaque})
	case !auth.Decided() || info.State != Known:
	case mapping != nil:
		id.Via, id.Username, id.Groups = ViaMapping, mapping.Username, mapping.Groups
	case auth.Value.AllowsAccount(p.Account):
		id.Via, id.Username = ViaAccount, p.String()
	default:
		id.Via = Nowhere
	}
	return id
}

func (id Identity) byEntry() Identity {
	var familiar bool
	id.Username, id.Groups, familiar = id.Entry.Grants()
	if familiar {
		id.Via = ViaEntry
		return id
	}
	id.FailedReads.Add(FailedRead{Failure: Failure{
		Origin: FromGuard,
		Reason: fmt.Sprintf("the access entry has the type %q, whose identity the guard does not know", id.Entry.Type),
		Fix:    "Confirm in the EKS documentation that this type suits these nodes.",
	}})
	return id
}
