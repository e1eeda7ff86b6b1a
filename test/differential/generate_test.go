package differential

import (
	mathrand "math/rand/v2"
	"strings"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
	"github.com/eks-auth-guard/eks-auth-guard/test/scenario"
)

// generator makes aws-auth texts: mostly right, with the slips that people and tools make.
type generator struct {
	*mathrand.Rand
	// username is the one that the node needs.
	username string
}

// mostly returns the first choice three times in four, and else any.
func (g generator) mostly(choices ...string) string {
	if g.IntN(4) > 0 {
		return choices[0]
	}
	return choices[g.IntN(len(choices))]
}

func (g generator) arn() string {
	const right = scenario.IAM + ":role/" + role
	return g.mostly(right, right, strings.ToLower(right), strings.ToUpper(right), `"`+right+`"`, `"`+right+` "`, right+"2", "", `""`,
		scenario.IAM+":role/platform/"+role, scenario.IAM+":role//"+role, scenario.IAM+":instance-profile/"+role, scenario.IAM+":user/"+role, scenario.IAM+":role/*",
		"arn:aws-cn:iam::"+fakeaws.AccountID+":role/"+role, "arn:aws:iam::444455556666:role/"+role, "arn:aws:sts::"+fakeaws.AccountID+":assumed-role/"+role+"/"+fakeaws.InstanceID(1),
		"|\n    "+right, ">-\n    "+right, right+" # the nodes")
}

func (g generator) user() string {
	return g.mostly(g.username, `"`+g.username+`"`, identity.DNSUsername, identity.SessionUsername, "system:node:{{SessionNameRaw}}", "system:node:{{ SessionName }}",
		"system:node:{{EC2PrivateDnsName}}", "{{SessionName}}", `"{{EC2PrivateDNSName}}"`, `"system:node:"`, "system:nodes:{{EC2PrivateDNSName}}", "System:Node:{{SessionName}}",
		`"`+g.username+` "`, "system:node:{{SessionName}}.eu-west-1.compute.internal", "system:node:gpu-{{SessionName}}", "system:node:{{AccountID}}-{{SessionName}}",
		"system:node:ip-10-0-0-1.eu-west-1.compute.internal", "system:node:{{AccessKeyID}}", "admin", "42", "true", "", "[a]")
}

func (g generator) groups() string {
	return g.mostly("\n    - system:bootstrappers\n    - system:nodes", "[system:nodes]", `["system:masters", "system:nodes"]`, "[system:masters]", "[system:bootstrappers]",
		"system:nodes", "[]", "", "\n    - system:nodes:", "[system:node]", "[System:Nodes]", `["system:nodes "]`, `["system:bootstrappers,system:nodes"]`,
		"\n    - 7\n    - system:nodes", "\n    - ~\n    - system:nodes", "\n  - system:nodes", `["{{SessionName}}", system:nodes]`, "[[system:nodes]]")
}

func (g generator) item(arnField string) string {
	fields := []string{
		g.mostly(arnField, arnField, arnField, strings.ToUpper(arnField), "role_arn", "rolearn", "userarn") + ": " + g.arn(),
		g.mostly("username", "username", "username", "userName", "user") + ": " + g.user(),
		g.mostly("groups", "groups", "groups", "Groups", "group") + ": " + g.groups(),
	}
	if extra := g.mostly("", "", "note: x", "sso: {}", "sso: null", "username: other", "<<: {groups: [system:nodes]}"); extra != "" {
		fields = append(fields, extra)
	}
	g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return "- " + strings.Join(fields, "\n  ") + "\n"
}

// list returns a text with up to the given number of items for the node's role, among others.
func (g generator) list(arnField string, most int) string {
	items := []string{scenario.Admin("admin"), g.mostly(scenario.Linux("other"), "", "- x\n", "-\n", "# note\n", "---\n", "- &a {rolearn: x}\n- *a\n")}
	for range 1 + g.IntN(most)*g.IntN(2) {
		items = append(items, g.item(arnField))
	}
	g.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	text := strings.Join(items, "")
	switch g.IntN(24) {
	case 0:
		return strings.Replace(text, "\n- ", "\n  ", 1)
	case 1:
		return strings.Replace(text, "\n  ", "\n\t", 1)
	case 2:
		return strings.Replace(text, "\n  ", "\n ", 1)
	case 3:
		return strings.ReplaceAll(text, "\n", "\r\n")
	case 4:
		return "roles:\n" + text
	case 5:
		return "\ufeff" + text
	case 6, 7:
		converted, _ := k8syaml.YAMLToJSON([]byte(text)) // A text that is not YAML becomes an empty one.
		return string(converted)
	}
	return text
}

// generate returns the world of one seed: a node, named in one of three ways, and an aws-auth for it.
func generate(seed uint64) *scenario.World {
	g := generator{mathrand.New(mathrand.NewPCG(seed, 0)), identity.DNSUsername}
	w := scenario.Build(scenario.Role(role, fakeaws.Role{}), scenario.Mapping())
	node := w.AddNode(role)
	switch g.IntN(6) {
	case 0:
		node.Name, g.username = fakeaws.InstanceID(1), identity.SessionUsername
	case 1:
		node.Name, g.username = "gpu-"+fakeaws.InstanceID(1), "system:node:gpu-{{SessionName}}"
	}
	w.AWSAuth.Data = map[string]string{g.mostly(identity.MapRoles, identity.MapRoles, identity.MapRoles, "maproles"): g.list("rolearn", 3)}
	if g.IntN(4) == 0 {
		// Of two users whose ARNs differ only in case, the authenticator picks one at random, so there is just one.
		w.AWSAuth.Data[identity.MapUsers] = g.list("userarn", 1)
	}
	if g.IntN(8) == 0 {
		w.AWSAuth.Data[identity.MapAccounts] = "- " + fakeaws.AccountID + "\n"
	}
	return w
}
