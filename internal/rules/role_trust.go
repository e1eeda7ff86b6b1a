package rules

import (
	"github.com/eks-auth-guard/eks-auth-guard/internal/compare"
	"github.com/eks-auth-guard/eks-auth-guard/internal/explain"
	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

var roleTrust = Rule{
	ID:      string(identity.RoleTrust),
	Summary: "A node role's trust policy plainly keeps EC2 from assuming it.",
	doors:   everyDoor,
	check:   eachBreakage(identity.RoleTrust, fixTrust),
	cause:   whichRoleExcludesEC2,
}

func whichRoleExcludesEC2(_ evidence, b compare.Breakage) string {
	return explain.Role(b.Lead()) + " has a trust policy that does not let EC2 assume it, so its instances get no credentials"
}

func fixTrust(c *compare.Comparison, b compare.Breakage) fix.Fix {
	service := "ec2.amazonaws.com"
	if c.Before().Partition() == "aws-cn" {
		service += ".cn"
	}
	if c.After().AskRole(b.Lead().Role).Value.Trust.People {
		return fix.Advice("Use a role made for nodes, which trusts " + service + ". " +
			"This one is for people or other roles: nodes should not have its rights.")
	}
	return fix.Advice("Use a role made for nodes or, if this is one, add this statement to its trust policy: " +
		`{"Effect": "Allow", "Principal": {"Service": "` + service + `"}, "Action": "sts:AssumeRole"}`)
}
