# Roles whose names are unknown until apply, reached through nested modules, for_each, variables and outputs.
variable "vendor_role" {
  sensitive = true
  default   = "arn:aws:iam::111122223333:role/s3cret-vendor"
}

module "pool" {
  source   = "./pool"
  for_each = { good = "EC2_LINUX", bad = "STANDARD" }
  name     = each.key
  type     = each.value
  trust    = local.trust
}

resource "aws_iam_role" "team" {
  for_each           = toset(["a", "b"])
  name_prefix        = each.key
  assume_role_policy = local.trust
}

resource "aws_eks_access_entry" "team" {
  for_each      = aws_iam_role.team
  cluster_name  = "demo"
  principal_arn = each.value.arn
  type          = each.key == "a" ? "EC2_LINUX" : "FARGATE_LINUX"
}

resource "aws_eks_node_group" "team" {
  for_each      = toset(["a", "b"])
  cluster_name  = "demo"
  node_role_arn = aws_iam_role.team[each.key].arn
  subnet_ids    = ["subnet-0a"]
  scaling_config {
    desired_size = 1
    max_size     = 1
    min_size     = 1
  }
}

locals {
  hidden = aws_iam_role.team["a"].arn
}

resource "aws_eks_access_entry" "through_local" {
  cluster_name  = "demo"
  principal_arn = local.hidden
}

resource "aws_eks_access_entry" "elsewhere" {
  cluster_name  = "staging"
  principal_arn = "arn:aws:iam::111122223333:role/karpenter-node"
}

resource "kubernetes_config_map_v1_data" "aws_auth" {
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = {
    mapUsers = yamlencode([{ userarn = var.vendor_role, username = "s3cret-name", group = ["vendors"] }])
  }
}
