# A cluster that exists. As it stands, its plan only moves one entry and forgets another.
variable "groups" { default = 1 }
variable "mode" { default = "API_AND_CONFIG_MAP" }

resource "aws_eks_cluster" "this" {
  name     = "demo"
  role_arn = "arn:aws:iam::111122223333:role/cluster"
  vpc_config { subnet_ids = ["subnet-0a"] }
  access_config { authentication_mode = var.mode }
}

resource "aws_iam_role" "karpenter" {
  name               = "karpenter-node"
  assume_role_policy = local.trust
}

resource "aws_eks_access_entry" "karpenter" {
  cluster_name  = "demo"
  principal_arn = "arn:aws:iam::111122223333:role/karpenter-node"
  type          = "EC2_LINUX"
}

moved {
  from = aws_eks_access_entry.old_name
  to   = aws_eks_access_entry.karpenter
}

removed {
  from = aws_eks_access_entry.managed
  lifecycle { destroy = false }
}

resource "aws_eks_node_group" "system" {
  count           = var.groups
  cluster_name    = "demo"
  node_group_name = "system"
  node_role_arn   = "arn:aws:iam::111122223333:role/managed-node"
  subnet_ids      = ["subnet-0a"]
  scaling_config {
    desired_size = 1
    max_size     = 1
    min_size     = 1
  }
}
