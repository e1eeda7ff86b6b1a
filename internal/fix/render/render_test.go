package render

import (
	"testing"

	"github.com/eks-auth-guard/eks-auth-guard/internal/fix"
	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

const roleARN = "arn:aws:iam::111122223333:role/node"

func TestEachStepIsWrittenFitToPaste(t *testing.T) {
	const onEntry = " --region eu-west-1 --cluster-name demo --principal-arn "
	role := fix.Principal{ARN: roleARN}
	for _, c := range []struct {
		name string
		step fix.Step
		want string
	}{
		{"a mode is waited for", fix.SetMode{Mode: identity.ModeBoth},
			`update="$(aws eks update-cluster-config --region eu-west-1 --name demo --access-config authenticationMode=API_AND_CONFIG_MAP` +
				` --query update.id --output text)"` + "\n" +
				`  while [ "$(aws eks describe-update --region eu-west-1 --name demo --query update.status --output text --update-id "$update")"` +
				` = InProgress ]; do sleep 10; done`},
		{"an entry for nodes", fix.CreateEntry{Principal: role, Type: identity.EC2Linux},
			"aws eks create-access-entry" + onEntry + roleARN + " --type EC2_LINUX"},
		{"a path is looked up", fix.CreateEntry{Principal: fix.Principal{ARN: roleARN, PathUnknown: true}, Type: identity.Standard},
			"aws eks create-access-entry" + onEntry + `"$(aws iam get-role --role-name node --query Role.Arn --output text)"`},
		{"a user's text stays text", fix.CreateEntry{Principal: role, Type: identity.Standard, Username: "$(id)", Groups: []string{"a b"}},
			"aws eks create-access-entry" + onEntry + roleARN + " --username '$(id)' --kubernetes-groups 'a b'"},
		{"a deletion", fix.DeleteEntry{Principal: role}, "aws eks delete-access-entry" + onEntry + roleARN},
		{"a policy", fix.AssociatePolicy{Principal: role, Policy: "P"},
			"aws eks associate-access-policy" + onEntry + roleARN +
				" --policy-arn arn:aws:eks::aws:cluster-access-policy/P --access-scope type=cluster"},
		{"IAM has no region", fix.AddRoleToProfile{Profile: "p", Role: "R"},
			"aws iam add-role-to-instance-profile --instance-profile-name p --role-name R"},
		{"an annotation", fix.RemoveAllowUntil{}, "kubectl annotate -n kube-system configmap aws-auth eks-auth-guard/allow-until-"},
		{"a class's annotation", fix.RemoveAllowUntil{Class: &identity.NodeClass{Name: "gpu", AutoMode: true}},
			"kubectl annotate nodeclasses.eks.amazonaws.com gpu eks-auth-guard/allow-until-"},
		{"an item", fix.PutMapping{Mapping: identity.NewMapping(roleARN, "{{x}}", []string{"a"}, identity.Source{})},
			"- rolearn: " + roleARN + "\n    username: \"{{x}}\"\n    groups: [\"a\"]"},
	} {
		f := fix.New("Do this:", c.step)
		f.Cluster = fix.Cluster{Name: "demo", Region: "eu-west-1", Partition: "aws"}
		if got, want := Text(f), "Do this:\n  "+c.want; got != want {
			t.Errorf("%s:\n got: %s\nwant: %s", c.name, got, want)
		}
	}
}

func TestSomeStepsHaveNothingToPaste(t *testing.T) {
	unnamed := fix.Principal{ARN: "arn:aws:iam::111122223333:role/" + identity.Placeholder("aws_iam_role.node")}
	for name, f := range map[string]fix.Fix{
		"the role has no name yet": fix.New("Text.", fix.CreateEntry{Principal: unnamed, Type: identity.EC2Linux}),
		"the user's file is edited": {Text: "Text.", Steps: []fix.Step{fix.DeleteEntry{Principal: fix.Principal{ARN: roleARN}}},
			InUsersFiles: true},
	} {
		if Text(f) != "Text." || TextAfter(f, f) != "Text." || len(f.Change().Entries) != 1 {
			t.Errorf("%s: got %q, and the change %+v", name, Text(f), f.Change())
		}
	}
}

func TestShorterFormsOfAFix(t *testing.T) {
	f := fix.New("Bring it back:", fix.CancelKeyDeletion{KeyARN: "k"}, fix.EnableKey{KeyARN: "k"})
	for got, want := range map[string]string{
		OneLine(f):      "Bring it back: aws kms cancel-key-deletion --key-id k && aws kms enable-key --key-id k",
		Summary(f):      "Bring it back. eks-auth-guard audit or check prints the commands.",
		TextAfter(f, f): "The same as above.",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
