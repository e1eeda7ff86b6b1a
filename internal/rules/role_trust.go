package rules

import "github.com/eks-auth-guard/eks-auth-guard/internal/identity"

// A node role's trust policy plainly keeps EC2 from assuming it.
var roleTrust = rule{id: string(identity.RoleTrust),
	cause: func(_ *review, b *breakage) string {
		return roleOf(b.lead()) + " has a trust policy that does not let EC2 assume it, so its instances get no credentials"
	},
	fix: func(r *review, b *breakage) Fix {
		service := "ec2.amazonaws.com"
		if r.before.Partition() == "aws-cn" {
			service += ".cn"
		}
		if r.after.AskRole(b.lead().Role).Value.Trust.People {
			return Fix{Text: "Use a role made for nodes, which trusts " + service + ". This one is for people or other roles: nodes should not have its rights."}
		}
		return Fix{Text: "Use a role made for nodes or, if this is one, add this statement to its trust policy: " +
			`{"Effect": "Allow", "Principal": {"Service": "` + service + `"}, "Action": "sts:AssumeRole"}`}
	},
}
