# A cluster with the API's default mode, whose aws-auth holds an ARN that is unknown until apply.
resource "aws_eks_cluster" "this" {
  name     = "shop"
  role_arn = "arn:aws:iam::111122223333:role/cluster"
  vpc_config { subnet_ids = ["subnet-0a"] }
}

resource "aws_iam_role" "node" {
  name               = "shop-node"
  assume_role_policy = local.trust
}

resource "aws_eks_access_entry" "node" {
  cluster_name  = aws_eks_cluster.this.id
  principal_arn = aws_iam_role.node.arn
  type          = "EC2_LINUX"
}

resource "kubernetes_config_map_v1" "aws_auth" {
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = {
    mapRoles = yamlencode([{ rolearn = aws_iam_role.node.arn, username = "system:node:{{EC2PrivateDNSName}}", groups = ["system:nodes"] }])
  }
}
