package rules_test

import (
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestAnAuditFindsAnAllowUntilOnAClass(t *testing.T) {
	until := func(value string) scenario.Given {
		return scenario.Stored(scenario.Annotated(scenario.Class("gpu", "role: karpenter-node"), identity.AllowUntil, value))
	}
	expect(t, []ruleCase{
		{"it has expired", onAudit(until("2020-01-01T00:00:00Z")),
			`warning [allow-until] EC2NodeClass "gpu": the annotation eks-auth-guard/allow-until has expired. ` +
				"Under failurePolicy: Fail it still lets every write pass while the guard is down. " +
				"Fix: Remove it: kubectl annotate ec2nodeclasses.karpenter.k8s.aws gpu eks-auth-guard/allow-until-"},
		{"it is no time", onAudit(until("soon")),
			`warning [allow-until] EC2NodeClass "gpu": the annotation eks-auth-guard/allow-until is ignored, because "soon" is ` +
				"not an RFC 3339 time. Fix: Remove it, or give a time within the next 24 hours, such as 2027-01-05T10:30:00Z."},
		{"it is in force", onAudit(until(compare.SuggestedAllowUntil(scenario.Now))), ""},
	})
}
