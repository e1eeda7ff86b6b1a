# eksctl maps Karpenter's node role in aws-auth, which API mode ignores.
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: shop
  region: eu-west-1
  tags:
    karpenter.sh/discovery: shop
iam:
  withOIDC: true
accessConfig:
  authenticationMode: API
managedNodeGroups:
  - name: system
karpenter:
  version: 1.6.0
