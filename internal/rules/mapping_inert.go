package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/phrase"
)

// A line of aws-auth newly has no effect: a person's, or the Windows group of a node role's.
var mappingInert = rule{id: "mapping-inert", check: func(r *review) {
	if len(r.touched) == 0 && !r.editsAWSAuth() {
		return
	}
	was, is := r.awsAuth()
	oldStrays := map[string]bool{}
	for _, m := range was.WithInvalidARN() {
		oldStrays[m.ARN] = true
	}
	for _, m := range is.WithInvalidARN() {
		if !m.ForNodes() && !m.Dropped && !oldStrays[m.ARN] {
			r.reportInert(m, r.whyNoMatch(m), Fix{Text: "Write the ARN of the IAM role or user itself, and for a role leave out its path: " +
				r.meantARN(m)})
		}
	}
	for _, p := range r.touched {
		if r.broken[p] {
			continue
		}
		old := was.MappingsOf(p)
		for _, m := range is.MappingsOf(p) {
			if m.ForNodes() {
				r.checkShadowedWindows(p, m, !m.In(old))
			} else {
				r.checkPerson(p, m, !m.In(old))
			}
		}
	}
}}

func (r *review) reportInert(m *identity.Mapping, why string, fix Fix) {
	who := "this item"
	if !m.Target.IsZero() {
		who = "the mapping of " + named(m)
	}
	r.reportAWSAuth(Finding{
		Severity: Warning, Role: m.Target.Spelled, Location: m.Source(), Fix: fix,
		Message: fmt.Sprintf("aws-auth %s: %s %s no effect: %s.", m.Place(), who, r.tense("would have", "has"), why),
	})
}

func (r *review) checkPerson(p identity.Principal, m *identity.Mapping, isNew bool) {
	winner, _ := r.after.AWSAuth.Value.Lookup(p)
	if !isNew {
		oldWinner, _ := r.before.AWSAuth.Value.Lookup(p)
		hadEntry := r.before.HasEntry(p)
		if oldWinner == nil || !oldWinner.Same(m) || hadEntry && r.entryChange(p) == nil || r.before.AskMode() == identity.ModeAPI {
			return
		}
	}
	hasEntry := r.after.HasEntry(p)
	mode := r.after.AskMode()
	switch {
	case hasEntry && (r.audit || !isNew && r.entryCovers(p, m)):
	case mode == identity.ModeAPI && !hasEntry:
		r.reportInert(m, "API mode ignores aws-auth, and it has no access entry, so it cannot log in", r.personEntry(p, m))
	case hasEntry:
		why := "it has an access entry, which overrides aws-auth"
		if mode == identity.ModeAPI {
			why = "API mode ignores aws-auth, and its access entry alone decides"
		}
		r.reportInert(m, why, Fix{Text: "Grant the access on the entry instead (its groups, or an access policy), and remove this item."})
	case winner == nil && !m.Matches(p):
		r.reportInert(m, r.whyNoMatch(m), Fix{Text: "Write it as " + p.ARN(m.Target.Spelled)})
	case winner != nil && m.Matches(p) && !winner.Same(m):
		fix := Fix{Text: "Merge the two into one item."}
		if winner.ForNodes() {
			fix.Text = "People and nodes cannot share a role: keep the item that this role is for, and give the other a separate role."
		}
		r.reportInert(m, winner.Place()+" maps it too, and overrides this one", fix)
	}
}

// entryCovers reports whether an entry gives all that the mapping which it shadows gave.
func (r *review) entryCovers(p identity.Principal, m *identity.Mapping) bool {
	entry := r.after.AskEntry(p).Value
	return identity.HasPolicy(identity.PoliciesFact.Ask(r.after.View, p).Value, identity.AdminPolicy) ||
		!slices.ContainsFunc(m.Groups, func(group string) bool { return !slices.Contains(entry.Groups, group) })
}

// personEntry returns the commands that give a person, through an entry, the access of their mapping.
// An entry may have no username or group that begins with one of EKS's reserved words.
func (r *review) personEntry(p identity.Principal, m *identity.Mapping) Fix {
	arn := shellescape.Quote(m.ARN)
	if p.IsRole() && !m.Target.HasPath {
		arn = r.principalARN(p, m.Target.Spelled)
	}
	var arguments, groups, refused []string
	if at := strings.Index(m.Username, "{{SessionName"); m.Username != "" && !reserved.MatchString(m.Username) && (at < 0 || strings.Contains(m.Username[:at], ":")) {
		arguments = append(arguments, "--username", m.Username)
	}
	for _, group := range m.Groups {
		switch {
		case group == identity.GroupMasters || group == "":
		case strings.HasPrefix(group, "system:") || strings.HasPrefix(group, "-") || strings.Contains(group, "{{"):
			refused = append(refused, phrase.Quote(group))
		default:
			groups = append(groups, group)
		}
	}
	if len(groups) > 0 {
		arguments = slices.Concat(arguments, []string{"--kubernetes-groups"}, groups)
	}
	fix := Fix{Text: "Give it an access entry, or remove the item if it needs no access.", Commands: []string{r.entryCommand("create-access-entry", arn, arguments...)}}
	if len(refused) > 0 {
		fix.Text += " An entry cannot have " + phrase.List(refused) + ": bind those rights to another group."
	}
	if slices.Contains(m.Groups, identity.GroupMasters) {
		fix.Commands = append(fix.Commands, r.associateCommand(arn, identity.AdminPolicy))
	}
	if identity.IsPlaceholder(p.Name) {
		fix.Commands = nil
	}
	return r.withEntriesEnabled(fix)
}

var reserved = regexp.MustCompile(`^(-|(system|eks|aws|amazon|iam):)`)

func (r *review) checkShadowedWindows(p identity.Principal, m *identity.Mapping, isNew bool) {
	if r.audit || !isNew || !p.IsRole() || !slices.Contains(m.Groups, identity.GroupWindows) {
		return
	}
	if id := r.after.Resolve(p); id.Via == identity.ViaEntry && id.Entry.Type == identity.EC2Linux {
		r.reportInert(m, "its EC2_LINUX access entry overrides aws-auth, so Windows nodes would lack "+identity.GroupWindows,
			Fix{Text: "Give the Windows nodes a separate role, with an EC2_WINDOWS access entry."})
	}
}
