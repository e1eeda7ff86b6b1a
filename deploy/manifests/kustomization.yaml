# Set the cluster's name, its region and your image, then: kubectl apply -k deploy/manifests
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - eks-auth-guard.yaml
configMapGenerator:
  - name: eks-auth-guard-settings
    namespace: eks-auth-guard
    literals:
      - CLUSTER_NAME=my-cluster
      - AWS_REGION=eu-west-1
      # warn, for a first roll-out
      - ENFORCEMENT=deny
images:
  - name: eks-auth-guard
    newName: eks-auth-guard
