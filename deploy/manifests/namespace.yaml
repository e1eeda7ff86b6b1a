apiVersion: v1
kind: Namespace
metadata:
  name: eks-auth-guard
  labels:
    pod-security.kubernetes.io/enforce: restricted
