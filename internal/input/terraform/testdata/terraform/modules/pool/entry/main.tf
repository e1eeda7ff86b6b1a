variable "arn" {}
variable "type" {}

resource "aws_eks_access_entry" "this" {
  cluster_name  = "demo"
  principal_arn = var.arn
  type          = var.type
}
