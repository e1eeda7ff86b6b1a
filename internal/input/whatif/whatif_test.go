package whatif_test

import (
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/clitest"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

func TestCheckJudgesWhatIfs(t *testing.T) {
	s := clitest.NewTranscript(t, "testdata/what-ifs.txt")
	const karpenter = scenario.IAM + ":role/karpenter-node"
	s.Expect("API mode, from CONFIG_MAP", "deny mapping-ignored admin-access mapping-inert", "", "check", clitest.Against(t),
		"--set-auth-mode=API")
	s.Expect("API mode, with the entries", "allow", "", "check",
		clitest.Against(t, scenario.Both, scenario.Entry("managed-node", identity.EC2Linux),
			scenario.Entry("admin", identity.Standard, identity.AdminPolicy)), "--set-auth-mode=API", "--add-access-entry="+karpenter+"=EC2_LINUX")
	migrating := func(items ...string) string {
		return clitest.Against(t, scenario.API, scenario.Both, scenario.Mapping(items...),
			scenario.Role("gpu-node", fakeaws.Role{Path: "/platform/"}))
	}
	s.Expect("API mode, with the mapping of a role that is gone", "warn mapping-ignored", "", "check", migrating(scenario.Linux("gone")),
		"--set-auth-mode=API")
	monitored := migrating(scenario.Item("gpu-node", identity.DNSUsername, identity.GroupNodes, "monitoring"))
	s.Expect("API mode, with a group that no entry gives", "deny mapping-ignored", "", "check", monitored, "--set-auth-mode=API")
	s.Expect("an entry has its role's path", "allow", "", "check", monitored,
		"--add-access-entry="+scenario.IAM+":role/platform/gpu-node=EC2_LINUX")
	s.Expect("an entry lacks its role's path", "warn entry-refused", "", "check", monitored,
		"--add-access-entry="+scenario.IAM+":role/gpu-node=EC2_LINUX")
	s.Expect("an entry for nodes of another account", "warn entry-refused", "", "check", monitored,
		"--add-access-entry=arn:aws:iam::111122224444:role/theirs=EC2_LINUX")
	s.Expect("a STANDARD entry", "deny entry-wrong-type", "", "check", clitest.Against(t), "--add-access-entry="+karpenter+"=STANDARD")
	s.Expect("an entry that aws-auth covers is removed", "allow", "", "check", clitest.Against(t, clitest.WithEntries...),
		"--remove-access-entry="+karpenter)
	s.Expect("the only entry is removed", "deny mapping-ignored", "", "check", clitest.Against(t, scenario.API),
		"--remove-access-entry="+karpenter)
	s.Expect("the last administrator's entry is removed", "warn admin-access", "", "check", clitest.Against(t, scenario.API),
		"--remove-access-entry="+scenario.IAM+":role/admin")
	s.Expect("the mode goes back", "refuse", "", "check", clitest.Against(t, scenario.API), "--set-auth-mode=CONFIG_MAP")
	s.Expect("a type is misspelled", "refuse", "", "check", clitest.Against(t), "--add-access-entry="+karpenter+"=EC2LINUX")
	s.Expect("there is no change", "refuse", "", "check", clitest.Against(t))
}
