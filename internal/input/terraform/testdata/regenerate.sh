#!/bin/sh
# Makes plans/ again with the real Terraform and OpenTofu. Nothing contacts AWS.
#
# It needs terraform and tofu, the aws and kubernetes providers of both in $PLUGINS,
# and the environment that `make demo KEEP=1` prints: the kubernetes provider asks an API server for its schemas.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CHECKPOINT_DISABLE=1 AWS_EC2_METADATA_DISABLED=true KUBE_CONFIG_PATH="$KUBECONFIG"

# plan CONFIGURATION NAME FLAG...
plan() {
	folder=$work/$tool-$1 name=$2
	[ -d "$folder" ] || {
		cp -R "$here/terraform/$1" "$folder"
		cp "$here/terraform/providers.tf" "$folder"
		[ ! -f "$folder/state.json" ] || mv "$folder/state.json" "$folder/terraform.tfstate"
		"$tool" -chdir="$folder" init -plugin-dir="$PLUGINS" >/dev/null
	}
	shift 2
	"$tool" -chdir="$folder" plan -refresh=false -out=plan "$@" >/dev/null
	"$tool" -chdir="$folder" show -json plan | sed -E 's|"[a-z.]+/hashicorp/|"hashicorp/|g' >"$here/plans/$name.json"
}

mkdir -p "$here/plans"
tool=terraform
plan modules modules
plan new-cluster new-cluster
plan existing move-and-forget
plan existing replace-role -replace=aws_iam_role.karpenter
plan existing replace-entry -replace=aws_eks_access_entry.karpenter
plan existing delete-group -var groups=0
plan existing enter-api-mode -var mode=API
plan existing destroy -destroy
tool=tofu
plan existing replace-role-opentofu -replace=aws_iam_role.karpenter
