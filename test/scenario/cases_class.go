package scenario

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/test/fakeaws"
)

var (
	gpuClass    = Class("gpu", "role: gpu-node")
	secondClass = Class("second", "role: karpenter-node")
)

func profiles(w *World) {
	w.Profiles["workers"], w.Profiles["gpus"], w.Profiles["hollow"] = "karpenter-node", "gpu-node", ""
}

func classRoles(now time.Time) []Case {
	broken := Stored(Class("broken", "role: gone-node"))
	keys := func(w *World) {
		w.Keys = map[string]fakeaws.Key{"good": {State: "Enabled"}, "off": {State: "PendingDeletion"}, "signing": {State: "Enabled", Asymmetric: true}}
	}
	withKey := func(key string) *unstructured.Unstructured {
		return Class("second", "role: karpenter-node"+WithKey(key))
	}
	return []Case{
		{Name: "a class's role is mapped", Write: secondClass, Want: "allow"},
		{Name: "a class's role has an entry alone", Given: given(API, NoAWSAuth), Write: secondClass, Want: "allow"},
		{Name: "a class's role is mapped nowhere", Write: gpuClass, Want: "deny role-not-mapped"},
		{Name: "a class's role with a path has no entry", Given: given(Both, Role("gpu-node", fakeaws.Role{Path: "/platform/"})), Write: gpuClass, Want: "deny role-not-mapped"},
		{Name: "a class moves to an unmapped role", Write: Class("default", "role: gpu-node"), Want: "deny role-not-mapped"},
		{Name: "a class has a window of its own", Write: Annotated(gpuClass.DeepCopy(), identity.AllowUntil, now.Add(time.Hour).UTC().Format(time.RFC3339)), Want: "warn role-not-mapped"},
		{Name: "a STANDARD entry shadows a class's mapping", Given: given(Both, Entry("karpenter-node", identity.Standard, identity.AdminPolicy)), Write: secondClass, Want: "deny entry-wrong-type"},
		{Name: "a class takes a role that people use", Given: given(API), Write: Class("gpu", "role: admin"), Want: "deny role-trust entry-wrong-type"},
		{Name: "a class takes a role for people that is not mapped", Write: Class("gpu", "role: readers"), Want: "deny role-trust role-not-mapped"},
		{Name: "a class takes the role of hybrid nodes", Given: given(API, HybridNode, Entry("gpu-node", identity.HybridLinux)), Write: gpuClass, Want: "deny entry-wrong-type"},
		{Name: "a class takes the mapping of hybrid nodes", Given: given(Both, HybridNode, Mapping(Managed, Karpenter, Operator, Session("gpu-node"))), Write: gpuClass, Want: "deny mapping-username"},
		{Name: "a class takes the role of the only bastion", Given: given(Both, Mapping(Managed, Karpenter), Entry("gpu-node", identity.Standard, identity.AdminPolicy)), Write: gpuClass, Want: "deny entry-wrong-type"},
		{Name: "API mode ignores a class's mapping", Given: given(API, gpuMapped), Write: gpuClass, Want: "deny mapping-ignored"},
		{Name: "a class's role was re-created", Given: given(API, recreated("karpenter-node")), Write: secondClass, Want: "deny entry-stale"},
		{Name: "a mapping may take over from a stale entry", Given: given(Both, recreated("karpenter-node"), Entry("karpenter-node", identity.EC2Linux)), Write: secondClass, Want: "warn entry-stale"},
		{Name: "a class's role does not exist", Write: Class("gpu", "role: gone-node"), Want: "deny role-not-found"},
		{Name: "a class's role holds a variable", Write: Class("gpu", "role: Node-${CLUSTER_NAME}"), Want: "deny role-invalid"},
		{Name: "a class's role holds shell syntax", Write: Class("gpu", `role: "x; rm -rf ~\n"`), Want: "deny role-invalid"},
		{Name: "a class's role is an ARN", Write: Class("second", "role: "+IAM+":role/karpenter-node"), Want: "warn role-not-a-name"},
		{Name: "EC2 may not assume a class's role", Given: given(gpuMapped, Role("gpu-node", fakeaws.Role{Trust: fakeaws.Trusting("Service", "pods.eks.amazonaws.com")})), Write: gpuClass, Want: "deny role-trust"},
		{Name: "a profile holds a mapped role", Given: given(profiles), Write: Class("second", "instanceProfile: workers"), Want: "allow"},
		{Name: "a profile holds an unmapped role", Given: given(profiles), Write: Class("second", "instanceProfile: gpus"), Want: "deny role-not-mapped"},
		{Name: "a profile holds no role", Given: given(profiles), Write: Class("second", "instanceProfile: hollow"), Want: "deny profile-empty"},
		{Name: "a profile does not exist", Write: Class("second", "instanceProfile: workers"), Want: "deny profile-not-found"},
		{Name: "a profile is an ARN", Given: given(profiles), Write: Class("second", "instanceProfile: "+IAM+":instance-profile/workers"), Want: "deny profile-invalid"},
		{Name: "a volume key is enabled", Given: given(keys), Write: withKey("good"), Want: "allow"},
		{Name: "a volume key is AWS's own", Write: withKey("alias/aws/ebs"), Want: "allow"},
		{Name: "a volume key is to be deleted", Given: given(keys), Write: withKey("'off'"), Want: "deny volume-key"},
		{Name: "a volume key is asymmetric", Given: given(keys), Write: withKey("signing"), Want: "deny volume-key"},
		{Name: "a volume key does not exist", Write: withKey("alias/gone"), Want: "deny volume-key"},
		{Name: "a broken class gets new tags", Given: given(broken), Write: Class("broken", "role: gone-node\ntags: {team: search}"), Want: "allow"},
		{Name: "a broken class is repaired", Given: given(broken), Write: Class("broken", "role: karpenter-node"), Want: "allow"},
		{Name: "a broken class is deleted", Given: given(broken), Write: Class("broken", "role: gone-node"), Delete: true, Want: "allow"},
		{Name: "a broken class swaps one fault for another", Given: given(Both, broken, Entry("gpu-node", identity.Standard)), Write: Class("broken", "role: gpu-node"), Want: "deny entry-wrong-type"},
	}
}

func classKinds() []Case {
	windows, auto := Class("win", "role: karpenter-node"+OnWindows), AutoModeClass("auto", "gpu-node")
	ec2Entry := given(Both, Entry("gpu-node", identity.EC2))
	return []Case{
		{Name: "Windows meets a Linux mapping", Write: windows, Want: "deny mapping-groups"},
		{Name: "Windows meets a Linux entry", Given: given(API), Write: windows, Want: "deny entry-wrong-type"},
		{Name: "Windows shares a Windows mapping with Linux", Given: given(Mapping(Managed, Windows("karpenter-node"), Operator)), Write: windows, Want: "allow"},
		{Name: "DNS names meet an EC2 entry", Given: ec2Entry, Write: gpuClass, Want: "deny entry-wrong-type"},
		{Name: "instance ID names meet an EC2 entry", Given: ec2Entry, Write: Class("gpu", "role: gpu-node"+ByInstanceID), Want: "allow"},
		{Name: "instance ID names meet a role that other nodes use", Given: given(API), Write: Class("ids", "role: karpenter-node"+ByInstanceID), Want: "deny entry-wrong-type"},
		{Name: "a custom image meets an EC2 entry", Given: ec2Entry, Write: Class("gpu", "role: gpu-node"+CustomImage), Want: "allow"},
		{Name: "Auto Mode has its entry and policy", Given: given(API, Entry("gpu-node", identity.EC2, identity.AutoNodePolicy)), Write: auto, Want: "allow"},
		{Name: "Auto Mode lacks its policy", Given: ec2Entry, Write: auto, Want: "deny auto-mode-entry"},
		{Name: "Auto Mode has a mapping alone", Given: given(Both, Mapping(Managed, Karpenter, Operator, Session("gpu-node"))), Write: auto, Want: "deny auto-mode-entry"},
		{Name: "Auto Mode meets a Linux entry", Given: given(API, Entry("gpu-node", identity.EC2Linux)), Write: auto, Want: "deny entry-wrong-type"},
	}
}

func unknowns() []Case {
	noEKS, noIAM := Failing("eks", fakeaws.Denied), Failing("iam", fakeaws.Denied)
	return []Case{
		{Name: "without EKS a class is not checked", Given: given(noEKS), Write: gpuClass, Want: "warn not-checked"},
		{Name: "without EKS a dropped role is not checked", Given: given(noEKS), Write: AWSAuth(Karpenter, Operator), Want: "warn not-checked"},
		{Name: "without EKS a missing role still shows", Given: given(noEKS), Write: Class("gpu", "role: gone-node"), Want: "deny role-not-found"},
		{Name: "without EKS an unreadable text is still denied", Given: given(noEKS), Write: AWSAuth("["), Want: "deny aws-auth-unreadable"},
		{Name: "without IAM an entry with a path is found", Given: given(API, noIAM, Role("karpenter-node", fakeaws.Role{Path: "/platform/"})), Write: secondClass, Want: "allow"},
		{Name: "without IAM a missing entry still shows", Given: given(API, noIAM), Write: gpuClass, Want: "deny role-not-mapped"},
		{Name: "without IAM a profile is not checked", Given: given(profiles, noIAM), Write: Class("second", "instanceProfile: workers"), Want: "warn not-checked"},
		{Name: "without EC2 a dropped role may be in use", Given: given(gpuMapped, Running("gpu-node"), Failing("ec2", fakeaws.Denied)), Write: plus(), Want: "warn not-checked"},
		{Name: "without KMS nothing is said of a key", Given: given(Failing("kms", fakeaws.Denied)), Write: Class("second", "role: karpenter-node"+WithKey("alias/gone")), Want: "allow"},
		{Name: "an entry is of an unfamiliar type", Given: given(Both, Entry("gpu-node", "HYPERPOD_LINUX")), Write: gpuClass, Want: "warn not-checked"},
	}
}
