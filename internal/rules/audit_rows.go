package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// Row is the state of one node role.
type Row struct {
	Role   string   `json:"role"`
	UsedBy []string `json:"usedBy"`
	// From is the entry or the line of aws-auth that gives the role its identity, and Shadows the lines that lose to it.
	From     string          `json:"from"`
	Shadows  []string        `json:"shadows"`
	Username string          `json:"username"`
	Groups   []string        `json:"groups"`
	Health   identity.Health `json:"health"`

	principal identity.Principal
}

// Link is one step of a role's chain.
type Link struct {
	Step string `json:"step"`
	Says string `json:"says"`
}

var worstFirst = []identity.Health{identity.LockedOut, identity.Degraded, identity.HealthUnknown, identity.Working}

func (r *review) rows() []Row {
	byRole := map[identity.Principal][]*identity.Assessment{}
	for _, p := range r.pairs {
		if role := p.is.Role; !role.IsZero() {
			if r.after.Info.State != identity.Known {
				role.Account = identity.UnknownAccount // A class's role and a mapping's can then be matched by name only.
			}
			byRole[role] = append(byRole[role], p.is)
		}
	}
	rows := []Row{}
	for _, role := range slices.SortedFunc(maps.Keys(byRole), identity.Principal.Compare) {
		first := byRole[role][0]
		id := first.Identity
		row := Row{
			Role: first.RoleName, UsedBy: usersOf(byRole[role]), From: origin(id), Shadows: r.shadowed(role, id),
			Username: id.Username, Groups: append([]string{}, id.Groups...), Health: identity.Working, principal: role,
		}
		for _, a := range byRole[role] {
			row.Health = worstFirst[min(slices.Index(worstFirst, row.Health), slices.Index(worstFirst, a.Health()))]
		}
		rows = append(rows, row)
	}
	return rows
}

func usersOf(consumers []*identity.Assessment) []string {
	users, nodes := []string{}, 0
	for _, a := range consumers {
		if nodes += len(a.Nodes); a.Kind != identity.KindMapping && len(a.Nodes) == 0 {
			users = append(users, string(a.Kind)+" "+a.Name)
		}
	}
	if nodes > 0 {
		users = slices.Insert(users, 0, phrase.Count(nodes, "Node"))
	}
	return users
}

func origin(id identity.Identity) string {
	switch id.Via {
	case identity.ViaEntry:
		return string(id.Entry.Type) + " entry"
	case identity.ViaMapping:
		return "aws-auth " + id.Mapping.Place()
	case identity.ViaAccount:
		return "aws-auth mapAccounts"
	case identity.Nowhere:
		return "nowhere"
	case identity.Undecided:
	}
	if id.Entry != nil {
		return string(id.Entry.Type) + " entry"
	}
	return "unknown"
}

func (r *review) shadowed(role identity.Principal, id identity.Identity) []string {
	places := []string{}
	for _, m := range r.after.AWSAuth.Value.MappingsOf(role) {
		if m.Matches(role) && id.LogsIn() && (id.Via == identity.ViaEntry || m != id.Mapping) {
			places = append(places, m.Place())
		}
	}
	return places
}

func describe[T any](fact identity.Fact[T], absent string, known func(T) string) string {
	switch {
	case fact.State == identity.Known:
		return known(fact.Value)
	case fact.State == identity.Absent:
		return absent
	case fact.Failure != nil:
		return "unknown: " + fact.Failure.Reason
	}
	return "not read: it is not a role of the cluster's account"
}

func (r *review) chain(who identity.ARN, rows []Row) []Link {
	p, id := who.Principal, r.after.Resolve(who.Principal)
	links := []Link{
		{"IAM", describe(r.after.AskRole(p), "no role "+who.Spelled+" exists", func(role identity.Role) string {
			text := role.ARN + ", created " + role.Created.Format(time.DateOnly)
			if role.Trust.ExcludesEC2 {
				return text + "; EC2 may not assume it"
			}
			return text
		})},
		{"Mode", describe(r.after.AskInfo(), "", func(info identity.Info) string { return string(info.Mode) })},
		{"Access entry", describe(r.after.AskEntry(p), "none", func(entry identity.Entry) string { return r.describeEntry(p, entry, id.Stale) })},
	}
	lines := r.after.AskAWSAuth().Value.MappingsOf(p)
	for _, m := range lines {
		links = append(links, Link{"aws-auth", fmt.Sprintf("%s: username %s, groups %s; %s", m.Place(), phrase.Quote(m.Username), phrase.QuotedList(m.Groups), r.fateOf(m, p, id))})
	}
	if len(lines) == 0 {
		links = append(links, Link{"aws-auth", describe(r.after.AWSAuth, "does not exist", func(*identity.AWSAuth) string { return "no item" })})
	}
	result := map[identity.Via]string{identity.Nowhere: "cannot log in", identity.Undecided: "unknown"}[id.Via]
	links = append(links, Link{"Identity", cmp.Or(result, fmt.Sprintf("%s in %s, from %s", phrase.Quote(id.Username), phrase.QuotedList(id.Groups), origin(id)))})
	for i := range rows {
		links = append(links, Link{"Nodes", fmt.Sprintf("%s; used by %s", rows[i].Health, cmp.Or(phrase.List(rows[i].UsedBy), "nothing that is seen"))})
	}
	return links
}

func (r *review) describeEntry(p identity.Principal, entry identity.Entry, stale bool) string {
	text := string(entry.Type) + ", created " + entry.Created.Format(time.DateOnly)
	policies := identity.PoliciesFact.Ask(r.after.View, p)
	for _, policy := range policies.Value {
		if text += ", " + policy.Name; !policy.ClusterWide {
			text += " in some namespaces"
		}
	}
	if policies.Failure != nil {
		text += "; its policies are unknown: " + policies.Failure.Reason
	}
	if stale {
		text += "; it is older than the role, and no longer works"
	}
	return text
}

func (r *review) fateOf(m *identity.Mapping, p identity.Principal, id identity.Identity) string {
	switch {
	case !m.Matches(p):
		return "never matches: " + r.whyNoMatch(m)
	case id.Mode == identity.ModeAPI:
		return "ignored in API mode"
	case id.Entry != nil && !id.Stale:
		return "overridden by the entry"
	case m != id.Mapping && id.Mapping != nil:
		return "overridden by " + id.Mapping.Place()
	case id.Via == identity.Undecided:
		return "in effect unless an entry overrides it"
	}
	return "in effect"
}
