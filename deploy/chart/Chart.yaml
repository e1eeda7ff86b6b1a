apiVersion: v2
name: eks-auth-guard
description: An admission webhook that rejects changes which would stop EKS nodes from authenticating as nodes
type: application
version: 0.1.0
appVersion: 0.1.0
# Match conditions keep every other ConfigMap away from the webhook.
kubeVersion: ">=1.28.0-0"
