// Two stacks: a node role with a generated name, and a cluster that imports it, maps it and grants it access too.
const cdk = require("aws-cdk-lib");
const { aws_ec2: ec2, aws_eks: eks, aws_iam: iam, aws_lambda: lambda } = cdk;

const app = new cdk.App({ outdir: process.argv[2] });
const roles = new cdk.Stack(app, "Roles");
const nodeRole = new iam.Role(roles, "NodeRole", { assumedBy: new iam.ServicePrincipal("ec2.amazonaws.com") });

const stack = new cdk.Stack(app, "Platform");
const cluster = new eks.Cluster(stack, "Cluster", {
  clusterName: "demo",
  version: eks.KubernetesVersion.V1_33,
  authenticationMode: eks.AuthenticationMode.API_AND_CONFIG_MAP,
  endpointAccess: eks.EndpointAccess.PUBLIC,
  kubectlLayer: lambda.LayerVersion.fromLayerVersionArn(stack, "Kubectl", "arn:aws:lambda:eu-west-1:111122223333:layer:kubectl:1"),
  vpc: ec2.Vpc.fromVpcAttributes(stack, "Vpc", { vpcId: "vpc-0a", availabilityZones: ["a"], privateSubnetIds: ["subnet-0a"], publicSubnetIds: ["subnet-0b"] }),
});
cluster.awsAuth.addRoleMapping(iam.Role.fromRoleArn(stack, "Imported", nodeRole.roleArn), {
  username: "system:node:{{EC2PrivateDNSName}}",
  groups: ["system:bootstrappers", "system:nodes"],
});
cluster.addManifest("Class", {
  apiVersion: "karpenter.k8s.aws/v1",
  kind: "EC2NodeClass",
  metadata: { name: "default" },
  spec: { role: nodeRole.roleName, amiSelectorTerms: [{ alias: "al2023@latest" }] },
});

// The mistake is in a nested stack, which gets the role and the cluster as parameters.
new eks.AccessEntry(new cdk.NestedStack(stack, "Access"), "NodeAccess", { cluster, principal: nodeRole.roleArn, accessPolicies: [] });
app.synth();
