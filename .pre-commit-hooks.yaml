- id: eks-auth-guard
  name: eks-auth-guard check
  description: Reject changes that would stop EKS nodes from authenticating as nodes
  entry: eks-auth-guard check
  language: golang
  types_or: [yaml, json]
  # The files are one change, so they must reach one process.
  require_serial: true
