package rules_test

import (
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestModeOrder(t *testing.T) {
	almost := []scenario.Given{
		scenario.Both, scenario.Entry("managed-node", identity.EC2Linux), scenario.Entry("admin", identity.Standard, identity.AdminPolicy),
	}
	entry := identity.EntryChange{Action: identity.Create, Entry: identity.Entry{
		ARN: scenario.IAM + ":role/karpenter-node", Type: identity.EC2Linux, Source: identity.Source{Address: "the plan"},
	}}
	api := identity.ModeChange{Mode: identity.ModeAPI}
	unordered := identity.Change{Modes: []identity.ModeChange{api}, Entries: []identity.EntryChange{entry}}
	entryFirst, modeFirst := unordered, unordered
	entryFirst.Order.Require(entry.Step(), api.Step())
	modeFirst.Order.Require(api.Step(), entry.Step())
	const tooLate = `error [mode-order] EC2NodeClass "default": the mode may become API before the plan gives role karpenter-node ` +
		"its access entry. Its nodes would be locked out in between, and for longer if the apply stops there; the switch cannot be undone. " +
		"Fix: Use two applies: first the entry, with the mode still API_AND_CONFIG_MAP, then the mode."
	expect(t, []ruleCase{
		{"the entry comes first", onChange(&entryFirst, almost...), ""},
		{"the mode comes first", onChange(&modeFirst, almost...), tooLate},
		{"either may come first", onChange(&unordered, almost...), tooLate},
	})
}
