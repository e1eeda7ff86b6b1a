variable "name" {}
variable "type" {}
variable "trust" {}

module "role" {
  source = "./role"
  trust  = var.trust
}

module "entry" {
  source = "./entry"
  arn    = module.role.arn
  type   = var.type
}

resource "kubernetes_manifest" "class" {
  manifest = {
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = { name = var.name }
    spec = {
      role                       = module.role.name
      amiSelectorTerms           = [{ alias = "al2023@latest" }]
      subnetSelectorTerms        = [{ id = "subnet-0a" }]
      securityGroupSelectorTerms = [{ id = "sg-0a" }]
    }
  }
}
