package identity

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

func nodeConfig(on bool) string {
	return fmt.Sprintf("apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  featureGates:\n    InstanceIdNodeName: %t\n", on)
}

func archive(parts ...string) string {
	return "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n\n--B\n" + strings.Join(parts, "\n--B\n") + "\n--B--\n"
}

const nodeadmPart = "Content-Type: application/node.eks.aws\n"

var namingCases = []struct {
	name, family, userData string
	want                   Naming
}{
	{"no user data", "AL2023", "", ByPrivateDNS},
	{"the gate is on", "AL2023", nodeConfig(true), ByInstanceID},
	{"the gate is commented out", "AL2023", "kind: NodeConfig\n# InstanceIdNodeName: true\n", ByPrivateDNS},
	{"the last part wins", "AL2023", archive(nodeadmPart+"\n"+nodeConfig(true), nodeadmPart+"\n"+nodeConfig(false)), ByPrivateDNS},
	{"a part is in base64", "AL2023", archive(nodeadmPart + "Content-Transfer-Encoding: base64\n\n" +
		base64.StdEncoding.EncodeToString([]byte(nodeConfig(true)))), ByInstanceID},
	{"a script writes the gate", "AL2023", "#!/bin/bash\necho 'InstanceIdNodeName: true' >> /etc/x", NamingUnknown},
	{"AL2 has no nodeadm", "AL2", nodeConfig(true), ByPrivateDNS},
	{"a kubelet flag renames the node", "AL2", "#!/bin/bash\nbootstrap.sh --kubelet-extra-args --hostname-override=$X", NamingUnknown},
	{"Bottlerocket by instance ID", "Bottlerocket", "[settings.kubernetes]\nhostname-override-source = 'instance-id'", ByInstanceID},
	{"Bottlerocket in dotted keys", "Bottlerocket", `settings.kubernetes."hostname-override-source" = "private-dns-name"`, ByPrivateDNS},
	{"a custom image says nothing", "Custom", "#!/bin/bash", NamingUnknown},
	{"a custom image says so", "Custom", nodeConfig(true), ByInstanceID},
}

func TestUserDataDecidesNaming(t *testing.T) {
	for _, c := range namingCases {
		if got := NewNodeClass("karpenter.k8s.aws/v1beta1", "x", &ClassSpec{AMIFamily: c.family, UserData: c.userData}).Naming; got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzUserData(f *testing.F) {
	for _, c := range namingCases {
		f.Add(c.family, c.userData)
	}
	f.Fuzz(func(t *testing.T, family, userData string) {
		naming := NewNodeClass("karpenter.k8s.aws/v1", "x", &ClassSpec{AMIFamily: family, UserData: userData}).Naming
		if naming == ByPattern || userData == "" && naming == ByInstanceID {
			t.Fatalf("got %q", naming)
		}
	})
}
