package input

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
)

// eksctlConfig is the part of a ClusterConfig that decides identity.
type eksctlConfig struct {
	file file
	root node

	Metadata struct {
		Name, Region string
		Tags         map[string]string
	}
	AccessConfig struct {
		AuthenticationMode identity.Mode `yaml:"authenticationMode"`
		AccessEntries      []struct {
			PrincipalARN   string `yaml:"principalARN"`
			Type           identity.EntryType
			Username       string   `yaml:"kubernetesUsername"`
			Groups         []string `yaml:"kubernetesGroups"`
			AccessPolicies []struct {
				PolicyARN   string                `yaml:"policyARN"`
				AccessScope struct{ Type string } `yaml:"accessScope"`
			} `yaml:"accessPolicies"`
		} `yaml:"accessEntries"`
	} `yaml:"accessConfig"`
	IAMIdentityMappings []struct {
		ARN, Username   string
		Groups          []string
		NoDuplicateARNs bool `yaml:"noDuplicateARNs"`
	} `yaml:"iamIdentityMappings"`
	NodeGroups        []eksctlGroup `yaml:"nodeGroups"`
	ManagedNodeGroups []eksctlGroup `yaml:"managedNodeGroups"`
	FargateProfiles   []eksctlGroup `yaml:"fargateProfiles"`
}

type eksctlGroup struct {
	Name, AMI           string
	AMIFamily           string `yaml:"amiFamily"`
	PodExecutionRoleARN string `yaml:"podExecutionRoleARN"`
	IAM                 struct {
		InstanceRoleARN  string `yaml:"instanceRoleARN"`
		InstanceRoleName string `yaml:"instanceRoleName"`
	}
}

var clusterNamePattern = regexp.MustCompile(`^[0-9A-Za-z][\w-]*$`)

func (f *Files) addEksctl(from file, root node) error {
	config := &eksctlConfig{file: from, root: root}
	if err := decode(root, config); err != nil {
		return err
	}
	if config.Metadata.Name == "" {
		return atLine(root, "the ClusterConfig has no metadata.name")
	}
	if identity.HasVariable(config.Metadata.Name + config.Metadata.Region) {
		return atLine(root.get("metadata", "name"), "the cluster's name or region holds a variable that was never expanded; render the file first (envsubst)")
	}
	if !clusterNamePattern.MatchString(config.Metadata.Name) {
		return atLine(root.get("metadata", "name"), "%.200q is not a cluster's name, which has only letters, digits, - and _", config.Metadata.Name)
	}
	for _, item := range root.get("iamIdentityMappings").items() {
		if item.get("arn").text()+item.get("account").text()+item.get("serviceName").text() == "" {
			return atLine(item, "the item of iamIdentityMappings has no arn, account or serviceName")
		}
	}
	f.configs = append(f.configs, config)
	return nil
}

func (c *eksctlConfig) declared() declared {
	usual := identity.ModeBoth
	if outpost := c.root.get("outpost"); outpost.get("controlPlaneOutpostARN").exists() && !outpost.get("etcdInstanceType").exists() {
		usual = identity.ModeConfigMap
	}
	return declared{c.Metadata.Name, c.Metadata.Region, cmp.Or(c.AccessConfig.AuthenticationMode, usual)}
}

// at returns the source of a field. A number in its path is the index of an item.
func (c *eksctlConfig) at(path ...string) identity.Source {
	address := strings.Join(path, ".")
	if last := len(path) - 1; last > 0 && path[last][0] <= '9' {
		address = strings.Join(path[:last], ".") + "[" + path[last] + "]"
	}
	return c.file.at(c.root.get(path...).line(), address)
}

func (c *eksctlConfig) addTo(a *assembly) {
	if !a.is(c.Metadata.Name, c.Metadata.Region) {
		a.otherCluster(c.Metadata.Name)
		return
	}
	a.Checked["eksctl config"]++
	if mode := c.AccessConfig.AuthenticationMode; mode != "" {
		a.setMode(identity.ModeChange{Mode: mode, Source: c.at("accessConfig", "authenticationMode")})
	}
	if arn := c.root.get("autoModeConfig", "nodeRoleARN").text(); arn != "" && c.root.get("autoModeConfig", "enabled").isTrue() {
		a.addAutoModeRole(arn, c.at("autoModeConfig", "nodeRoleARN"))
	}
	if arn := c.root.get("remoteNetworkConfig", "iam", "roleARN").text(); arn != "" {
		entry := identity.Entry{ARN: arn, Type: identity.HybridLinux, Source: c.at("remoteNetworkConfig", "iam", "roleARN")}
		a.addEntryChange(identity.EntryChange{Action: identity.Update, Entry: entry, MadeFor: "hybrid nodes"})
	}
	for i, e := range c.AccessConfig.AccessEntries {
		var policies []identity.Policy
		for _, policy := range e.AccessPolicies {
			policies = append(policies, policyOf(policy.PolicyARN, policy.AccessScope.Type))
		}
		source := c.at("accessConfig", "accessEntries", strconv.Itoa(i))
		a.addEntry(identity.Update, identity.Entry{ARN: e.PrincipalARN, Type: e.Type, Username: e.Username, Groups: e.Groups, Source: source}, policies...)
	}
	c.addGroups(a, "nodeGroups", c.NodeGroups)
	c.addGroups(a, "managedNodeGroups", c.ManagedNodeGroups)
	c.addGroups(a, "fargateProfiles", c.FargateProfiles)

	// These go to aws-auth in every mode, and keep any path.
	for i, m := range c.IAMIdentityMappings {
		if source := c.at("iamIdentityMappings", strconv.Itoa(i)); m.ARN != "" {
			mapping := identity.NewMapping(m.ARN, m.Username, m.Groups, source)
			mapping.ARNField = "arn"
			a.addMapping(mapping, m.NoDuplicateARNs)
		}
	}
	if c.root.get("karpenter").is(yaml.MappingNode) {
		c.addKarpenter(a)
	}
	// With a network of the user's own, or in a cluster that may have been tagged since, other tags may match.
	tag, ownNetwork := c.Metadata.Tags[identity.DiscoveryTag], c.root.get("vpc", "id").exists() || c.root.get("vpc", "subnets").exists()
	if !ownNetwork && (a.New || tag != "") {
		a.Change.Discovery = &identity.Discovery{Value: tag, Source: c.at("metadata", "tags")}
	}
}

func (a *assembly) addMapping(m *identity.Mapping, onlyIfNew bool) {
	edit := identity.AWSAuthEdit{Op: identity.Append, Mapping: m, Source: m.Source()}
	if onlyIfNew {
		edit.Op = identity.AppendIfNew
	}
	a.Change.AWSAuth = append(a.Change.AWSAuth, edit)
}

// addGroups adds self-managed groups too, since eksctl maps a new one as EKS would.
func (c *eksctlConfig) addGroups(a *assembly, field string, groups []eksctlGroup) {
	for i, g := range groups {
		index := strconv.Itoa(i)
		name, item := cmp.Or(g.Name, field+"-"+index), c.root.get(field, index)
		generated := a.roleARN("", cmp.Or(g.IAM.InstanceRoleName, a.placeholder(field+"."+name)))
		if g.IAM.InstanceRoleName != "" && g.IAM.InstanceRoleARN == "" {
			a.Change.Roles = append(a.Change.Roles, identity.RoleChange{Action: identity.Update, Role: identity.Role{ARN: generated, Source: c.at(field, index)}})
		}
		a.addGroup(identity.GroupChange{Action: identity.Update, Group: identity.Group{
			Name: name, RoleARN: cmp.Or(g.IAM.InstanceRoleARN, g.PodExecutionRoleARN, generated), Source: c.at(field, index),
			Kind: map[string]identity.GroupKind{"nodeGroups": identity.SelfManagedGroup, "fargateProfiles": identity.FargateProfile}[field],
			GroupImage: identity.GroupImage{Windows: strings.HasPrefix(g.AMIFamily, "WindowsServer"),
				Custom: strings.HasPrefix(g.AMI, "ami-") || item.get("launchTemplate").exists() || item.get("overrideBootstrapCommand").exists()},
		}})
	}
}

// addKarpenter adds the role and profile that eksctl creates. It maps the role in aws-auth alone, whatever the mode.
func (c *eksctlConfig) addKarpenter(a *assembly) {
	source, arn := c.at("karpenter"), a.roleARN("", "eksctl-KarpenterNodeRole-"+c.Metadata.Name)
	if !a.principal(arn, source) {
		return
	}
	a.Change.Roles = append(a.Change.Roles, identity.RoleChange{Action: identity.Update, Role: identity.Role{ARN: arn, Source: source}})
	a.Change.Profiles = append(a.Change.Profiles, identity.ProfileChange{
		Action: identity.Update, Profile: identity.Profile{RoleARN: arn, Source: source},
		Name: cmp.Or(c.root.get("karpenter", "defaultInstanceProfile").text(), "eksctl-KarpenterNodeInstanceProfile-"+c.Metadata.Name),
	})
	a.addMapping(identity.NewMapping(arn, identity.DNSUsername, identity.Requirement{}.Groups(), source), !a.New)
}
