package terraform

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	awsarn "github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/eks-auth-guard/eks-auth-guard/internal/identity"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/build"
	"github.com/eks-auth-guard/eks-auth-guard/internal/input/terraform/plan"
)

// values is one side of a resource's change. Its methods work out what the plan leaves unknown, and report what they cannot.
type values struct {
	plan.Values
	in applying
}

func (a applying) before(r *plan.Resource) values { return values{r.Before(), a} }
func (a applying) after(r *plan.Resource) values  { return values{r.After(), a} }

func (v values) source() identity.Source { return v.in.source(v.Resource) }

// text returns a known attribute, and keeps it from being printed if it is sensitive.
func (v values) text(path ...string) string {
	text := v.Get(path...).Text()
	if v.IsSensitive(path...) {
		v.in.b.Sensitive(text)
	}
	return text
}

// texts is text for each item of a list.
func (v values) texts(attribute string) []string {
	var texts []string
	for i := range v.Get(attribute).Items() {
		texts = append(texts, v.text(attribute, strconv.Itoa(i)))
	}
	return texts
}

// mightFix has the faults that a resource of a type can put right, whoever it turns out to be for.
var mightFix = map[string]identity.Faults{
	accessEntryType:                     identity.NoLogin,
	"aws_eks_node_group":                identity.NoLogin,
	"aws_eks_access_policy_association": identity.NoAutoModePolicy,
}

// reportUnknown notes that a value could not be worked out.
func (v values) reportUnknown(what string) {
	v.in.b.AddUnresolved(build.Unresolved{
		Source: v.source(), MightFix: mightFix[v.Resource.Type],
		Reason: fmt.Sprintf("for %s, %s is unknown until apply, and its references could not be followed", v.Resource.Address, what),
		Fix:    "Refer to it directly, and not through a local or a map of several; or check again once it exists (terraform apply -target).",
	})
}

// known reports whether an attribute is known, and reports it if not.
func (v values) known(what string, path ...string) bool {
	if v.IsUnknown(path...) {
		v.reportUnknown(what)
	}
	return !v.IsUnknown(path...)
}

// name returns the resource's own name, or a placeholder for it.
func (v values) name() string {
	if name := v.text("name"); name != "" {
		return name
	}
	return v.in.b.Placeholder(v.Resource.Address)
}

// arn returns the ARN of a resource that is an IAM role or user.
func (v values) arn() string {
	return cmp.Or(v.text("arn"), v.in.b.IAMARN(strings.TrimPrefix(v.Resource.Type, "aws_iam_"), v.text("path"), v.name()))
}

// account returns the account in the resource's own ARN, or "".
func (v values) account() string {
	arn, _ := awsarn.Parse(v.Get("arn").Text()) // One that is still to be made has none.
	return arn.AccountID
}

func (v values) region() string {
	return cmp.Or(v.Get("region").Text(), v.Resource.ProviderConstant("region"))
}

// role returns an attribute that holds the ARN or the name of a role. For one that is unknown until apply it returns the
// ARN that the role will have. It returns false if that cannot be told.
func (v values) role(path ...string) (string, bool) {
	if !v.IsUnknown(path...) {
		return v.text(path...), true
	}
	return v.arnOf(v.Resource.Origin(path[0], "aws_iam_role"))
}

// principal is role for principal_arn, which may also be a user's.
func (v values) principal() (string, bool) {
	if !v.IsUnknown("principal_arn") {
		return v.text("principal_arn"), true
	}
	return v.arnOf(v.Resource.SoleOrigin("principal_arn", "aws_iam_role", "aws_iam_user"))
}

// arnOf takes the origin of an unknown role, which may be nil, or a data source that looks up a role that is being made.
func (v values) arnOf(origin *plan.Resource) (string, bool) {
	if origin != nil && origin.IsData() && origin.After().IsUnknown("name") {
		origin = origin.Origin("name", "aws_iam_role")
		if origin != nil && origin.IsData() {
			origin = nil
		}
	}
	if origin == nil {
		v.reportUnknown("the role")
		return "", false
	}
	return v.in.after(origin).arn(), true
}

var (
	roleARNReference  = regexp.MustCompile(`^aws_iam_role\..*\.arn$`)
	roleNameReference = regexp.MustCompile(`\.(id|\w*name)$`)
)

// unknownRoleAsWritten returns a role that is unknown until apply, by its ARN if that is plainly what is referred to,
// and else by its name.
func (v values) unknownRoleAsWritten(path ...string) (string, bool) {
	arn, ok := v.role(path...)
	references := v.Resource.References(path[0])
	if slices.ContainsFunc(references, roleARNReference.MatchString) && !slices.ContainsFunc(references, roleNameReference.MatchString) {
		return arn, ok
	}
	return identity.LastSegment(arn), ok
}

// unknownProfile returns the name that an instance profile in an attribute will have, and false if that cannot be told.
func (v values) unknownProfile(attribute string) (string, bool) {
	profile := v.Resource.Origin(attribute, "aws_iam_instance_profile")
	if profile == nil {
		v.reportUnknown("the instance profile")
		return "", false
	}
	return v.in.after(profile).name(), true
}

// ownClusterName returns the name of a resource that is a cluster.
func (v values) ownClusterName() string {
	return cmp.Or(v.text("name"), identity.Placeholder(v.Resource.Address))
}

// clusterName returns the name of the cluster that an EKS resource belongs to, and false if that cannot be told.
func (v values) clusterName() (string, bool) {
	if !v.IsUnknown("cluster_name") {
		return v.text("cluster_name"), true
	}
	cluster := v.Resource.Origin("cluster_name", clusterType)
	switch {
	case cluster != nil:
		return v.in.after(cluster).ownClusterName(), true
	case v.in.b.New:
		return v.in.b.Name, true
	}
	v.reportUnknown("the cluster")
	return "", false
}

var modePath = []string{"access_config", "0", "authentication_mode"}

func (v values) mode() identity.Mode { return identity.Mode(v.text(modePath...)) }

// newClustersMode is empty if it is not known. One that is left out is computed, and so unknown in the plan too,
// but is sure to be the API's default.
func (v values) newClustersMode() identity.Mode {
	if v.mode() == "" && !v.Resource.RefersToAnything(modePath...) {
		return identity.ModeConfigMap
	}
	return v.mode()
}

// providersCluster returns the cluster that a Kubernetes resource's provider is seen to be set up from, or "".
func (a applying) providersCluster(r *plan.Resource) (name, region string) {
	if cluster := r.ProviderOrigin("host", clusterType); cluster != nil {
		after := a.after(cluster)
		return after.ownClusterName(), after.region()
	}
	name, region, _ = identity.ParseClusterARN(r.ProviderConstant("config_context"))
	return name, region
}
