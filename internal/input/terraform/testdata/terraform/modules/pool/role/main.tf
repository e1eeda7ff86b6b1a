variable "trust" {}

resource "aws_iam_role" "this" {
  count              = 1
  name_prefix        = "pool-"
  assume_role_policy = var.trust
}

output "arn" { value = try(aws_iam_role.this[0].arn, null) }
output "name" { value = try(aws_iam_role.this[0].name, null) }
