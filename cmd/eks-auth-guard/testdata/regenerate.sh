#!/bin/sh
# Makes plans/ and cdk.out/ again with the real Terraform and CDK. Nothing contacts AWS.
#
# It needs terraform with its aws and kubernetes providers in $PLUGINS, node with aws-cdk-lib in $NODE_PATH,
# and the environment that `make demo KEEP=1` prints: the kubernetes provider asks an API server for its schemas.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CHECKPOINT_DISABLE=1 AWS_EC2_METADATA_DISABLED=true KUBE_CONFIG_PATH="$KUBECONFIG"

# plan CONFIGURATION NAME FLAG...
plan() {
	[ -d "$work/$1" ] || {
		cp -R "$here/terraform/$1" "$work/$1"
		cp "$here/terraform/providers.tf" "$work/$1"
		[ ! -f "$work/$1/state.json" ] || mv "$work/$1/state.json" "$work/$1/terraform.tfstate"
		terraform -chdir="$work/$1" init -plugin-dir="$PLUGINS" >/dev/null
	}
	folder=$work/$1 name=$2
	shift 2
	terraform -chdir="$folder" plan -refresh=false -out=plan "$@" >/dev/null
	terraform -chdir="$folder" show -json plan | sed -E 's|"[a-z.]+/hashicorp/|"hashicorp/|g' >"$here/plans/$name.json"
}

mkdir -p "$here/plans" "$here/cdk.out"
plan modules modules
plan new-cluster new-cluster
plan existing move-and-forget
plan existing replace-role -replace=aws_iam_role.karpenter
plan existing replace-entry -replace=aws_eks_access_entry.karpenter
plan existing delete-group -var groups=0
plan existing enter-api-mode -var mode=API
plan existing destroy -destroy

node "$here/cdk/app.js" "$work/cdk.out"
cp "$work"/cdk.out/cdk.out "$work"/cdk.out/Roles.template.json "$work"/cdk.out/Platform.template.json "$work"/cdk.out/PlatformAccess*.template.json "$here/cdk.out"
