package identity

import "slices"

// applyGroups adds and removes node groups and Fargate profiles, and maps or unmaps their roles as EKS does.
func (o *Outcome) applyGroups(before View, change *Change) {
	if len(change.Groups) == 0 {
		return
	}
	o.AskGroups()
	o.Unmapped, o.madeByEKS = map[Principal]Source{}, map[Principal]bool{}
	o.NodeGroups.Value, o.FargateProfiles.Value = slices.Clone(o.NodeGroups.Value), slices.Clone(o.FargateProfiles.Value)
	type key struct {
		name string
		kind ConsumerKind
	}
	at := map[key]int{}
	for _, list := range [][]Group{o.NodeGroups.Value, o.FargateProfiles.Value} {
		for i, group := range list {
			at[key{group.Name, group.Kind.ConsumerKind()}] = i
		}
	}
	var created []Group
	for _, c := range change.Groups {
		list, role := &o.NodeGroups.Value, PrincipalOf(c.Group.RoleARN)
		if c.Group.Kind == FargateProfile {
			list = &o.FargateProfiles.Value
		}
		c.Group.Deleting = c.Action == Remove
		switch i, exists := at[key{c.Group.Name, c.Group.Kind.ConsumerKind()}]; {
		case exists && c.Action == Update:
			continue // Nothing that decides a group's identity can be edited.
		case exists:
			(*list)[i] = c.Group
		default:
			at[key{c.Group.Name, c.Group.Kind.ConsumerKind()}], *list = len(*list), append(*list, c.Group)
		}
		// A self-managed group that its role serves already is taken to exist, so nothing will map it anew.
		if o.Touched[role] = true; c.Action != Remove && (c.Group.Kind != SelfManagedGroup || !before.serves(c.Group)) {
			created = append(created, c.Group)
		}
	}
	for _, c := range change.Groups {
		if c.Action == Remove && c.Group.Kind != FargateProfile {
			o.removeNodeGroup(c.Group, change)
		}
	}
	for _, group := range created {
		if !slices.Contains(change.Overwritten, PrincipalOf(group.RoleARN)) {
			o.mapGroup(group)
		}
	}
}

func (v View) serves(group Group) bool {
	id := v.Resolve(PrincipalOf(group.RoleARN))
	return id.LogsIn() && v.Lacks(groupConsumer(group), id.Username, id.Groups) == 0
}

func (o *Outcome) mapGroup(group Group) {
	role, ok := ParseARN(group.RoleARN)
	info, entry, needs := o.AskInfo(), o.AskEntry(role.Principal), group.Needs()
	if !ok || info.State != Known || !entry.Decided() {
		return
	}
	if info.Value.Mode != ModeConfigMap {
		// Groups of both systems that EKS maps in one change share the Windows entry, which serves both.
		madeForLinux := entry.Value.Type == EC2Linux && o.madeByEKS[role.Principal]
		if entry.State == Absent || group.Windows && madeForLinux {
			o.createEntry(Entry{ARN: group.RoleARN, Type: needs.EntryType(), Source: group.Source})
			o.madeByEKS[role.Principal] = true
		}
		return
	}
	if line, _ := o.AskAWSAuth().Value.Lookup(role.Principal); line == nil || o.Lacks(groupConsumer(group), line.Username, line.Groups) != 0 {
		o.editAWSAuth(AWSAuthEdit{Op: Append, Mapping: NewMapping(role.ARN(role.Spelled), needs.Username(), needs.Groups(), group.Source)})
	}
}

// removeNodeGroup takes the group's nodes away. With a role's last group EKS also removes the role from
// aws-auth, whoever else uses it.
func (o *Outcome) removeNodeGroup(group Group, change *Change) {
	if !slices.ContainsFunc(o.NodeGroups.Value, func(g Group) bool { return g.Name == group.Name && !g.Deleting }) {
		o.Nodes.Value = slices.DeleteFunc(slices.Clone(NodesFact.Ask(o.View).Value), func(n Node) bool { return n.Group == group.Name })
	}
	role := PrincipalOf(group.RoleARN)
	if o.NodeGroups.State != Known ||
		slices.ContainsFunc(o.NodeGroups.Value, func(g Group) bool { return !g.Deleting && PrincipalOf(g.RoleARN) == role }) {
		return
	}
	o.editAWSAuth(AWSAuthEdit{Op: Unmap, Role: role})
	o.Unmapped[role] = group.Source
	ownEntry := slices.ContainsFunc(change.Entries, func(c EntryChange) bool { return c.Principal() == role })
	if entry := o.AskEntry(role); entry.State == Known && entry.Value.Type != Standard && !ownEntry {
		o.Entries[role] = Failed[Entry](Failure{
			Origin: FromGuard,
			Reason: "EKS may delete the role's access entry along with " + group.Name + ", its last node group",
			Fix:    "Move the other nodes to a role of their own first, or confirm right after the apply that the entry is still there.",
		})
	}
}
