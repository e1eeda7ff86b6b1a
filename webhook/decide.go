package webhook

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/eks-auth-guard/eks-auth-guard/internal/facts"
	"github.com/eks-auth-guard/eks-auth-guard/internal/finding"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/objects"
	"github.com/eks-auth-guard/eks-auth-guard/internal/rules"
	"github.com/eks-auth-guard/eks-auth-guard/internal/selftest"
)

// decision is the outcome of one request.
type decision struct {
	findings []finding.Finding
	// fresh is set if facts were read for it.
	fresh bool
	// echo is the answer to a self-test.
	echo []string
}

func (g *guard) decideSafely(ctx context.Context, q *request, arrived time.Time) (d decision) {
	defer func() {
		if cause := recover(); cause != nil {
			g.Log.Error(fmt.Errorf("%v", cause), "Recovered from a panic", "uid", q.UID, "stack", string(debug.Stack()))
			d = decision{findings: []finding.Finding{uncheckable(q, facts.Bug(fmt.Sprint(cause)))}}
		}
	}()
	ctx, cancel := context.WithDeadline(ctx, arrived.Add(g.LookupTimeout))
	defer cancel()
	if q.needsVerdict() {
		d = g.decide(ctx, q, arrived)
	}
	if q.DryRun && q.Object != nil && q.Object.Metadata.Annotations.SelfTest != "" {
		d.echo = selftest.Echo(q.Object.Metadata.Annotations.SelfTest, g.Facts.TryAccess(ctx, g.LookupTimeout))
	}
	return d
}

func uncheckable(q *request, why identity.Failure) finding.Finding {
	return finding.Finding{
		Rule: rules.NotChecked, Severity: finding.Warning, Fix: fix.Advice(why.Fix),
		Message: fmt.Sprintf("%s %q could not be checked: %s.", q.Kind.Kind, q.metadata().Name, why.Reason),
	}
}

func (g *guard) decide(ctx context.Context, q *request, arrived time.Time) decision {
	change, err := g.change(ctx, q)
	if err != nil {
		if _, ofUnknownForm := errors.AsType[*objects.SpecError](err); ofUnknownForm && q.keepsSpec() {
			return decision{}
		}
		why := identity.Failure{Reason: err.Error(), Fix: "Check it by hand, or try again."}
		return decision{findings: []finding.Finding{uncheckable(q, why)}}
	}
	policy := g.Policy
	policy.Now, policy.Exemption = arrived, g.exemption(q)

	last := g.Facts.LastKnown(arrived)
	last.AWSAuth = change.StoredAWSAuth()
	result := rules.Judge(rules.AtWebhook, last, &change, policy)
	if !result.Fresh {
		return decision{findings: result.Findings}
	}

	session := g.Facts.Session(facts.Options{Arrived: arrived, Timeout: g.LookupTimeout, Reuse: time.Hour, Roles: result.Roles})
	cluster := session.Cluster()
	cluster.AWSAuth, cluster.Nodes = change.StoredAWSAuth(), last.Nodes
	cluster.EntryList, cluster.EntryListIsCached = last.EntryList, true
	facts.Settle(ctx, cluster, session, func() []identity.Need {
		result = rules.Judge(rules.AtWebhook, cluster, &change, policy)
		return result.Needs
	})
	return decision{findings: result.Findings, fresh: true}
}

// exemption returns what exempts this whole request from denial, if anything does.
func (g *guard) exemption(q *request) finding.Exemption {
	user := q.UserInfo.Username
	switch {
	case strings.HasPrefix(user, "eks:"):
		return finding.WrittenByEKS
	case q.DryRun && slices.Contains(g.GitOpsUsers, user):
		return finding.GitOpsDryRun
	case g.WarnOnly:
		return finding.WarnOnly
	}
	return finding.Exemption{}
}
