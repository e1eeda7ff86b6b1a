#!/bin/sh
# Prints the plain manifests: the chart with its defaults, taking the cluster's name, its region and the enforcement from a ConfigMap.
set -eu
cd "$(dirname "$0")/.."

echo "# Generated from deploy/chart by make generate. Do not edit."
# shellcheck disable=SC2016 # The kubelet expands these.
.tools/bin/helm template eks-auth-guard deploy/chart --namespace eks-auth-guard --skip-tests --skip-schema-validation \
	--set-string 'clusterName=$(CLUSTER_NAME),region=$(AWS_REGION),enforcement=$(ENFORCEMENT),envFrom[0].configMapRef.name=eks-auth-guard-settings' |
	grep -v -e '^# Source:' -e '^$'
