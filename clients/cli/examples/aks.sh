#!/bin/bash
# The Azure CLI drives an AKS cluster with a MIG node pool.
#
#   drypool exec --ephemeral -- clients/cli/examples/aks.sh
set -euo pipefail
[ -n "${DRYPOOL_URL:-}" ] || { echo "run this under 'drypool exec'" >&2; exit 2; }

rg=${RG:-cli-rg}
cluster=${CLUSTER:-cli-aks}
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
in_cluster=(--resource-group "$rg" --cluster-name "$cluster")

# check WHAT EXPECTED COMMAND...: the command's tsv output, on one line, must equal EXPECTED.
check() {
  local what=$1 want=$2 got
  shift 2
  got=$("$@" --output tsv | paste -sd ' ' | tr '\t' ' ')
  if [ "$got" != "$want" ]; then
    echo "FAIL $what: expected '$want', got '$got'" >&2
    exit 1
  fi
  echo "ok   $what (${SECONDS}s)"
}

check "group create" "Succeeded" \
  az group create --name "$rg" --location eastus --query properties.provisioningState

check "aks create" "Succeeded Running MC_${rg}_${cluster}_eastus nodepool1 System" \
  az aks create --resource-group "$rg" --name "$cluster" --node-count 1 \
  --node-vm-size Standard_D2s_v3 --no-ssh-key \
  --query '[provisioningState, powerState.code, nodeResourceGroup, agentPoolProfiles[0].name, agentPoolProfiles[0].mode]'

check "nodepool add" "Succeeded MIG1g User 1" \
  az aks nodepool add "${in_cluster[@]}" --name mig --node-count 1 \
  --node-vm-size Standard_NC24ads_A100_v4 --gpu-instance-profile MIG1g \
  --node-taints sku=gpu:NoSchedule --labels workload=inference \
  --query '[provisioningState, gpuInstanceProfile, mode, count]'

check "nodepool list" "mig nodepool1" \
  az aks nodepool list "${in_cluster[@]}" --query 'sort([].name)'

check "nodepool scale" "Succeeded 2" \
  az aks nodepool scale "${in_cluster[@]}" --name mig --node-count 2 --query '[provisioningState, count]'

check "nodepool show" "2 Standard_NC24ads_A100_v4 MIG1g sku=gpu:NoSchedule inference" \
  az aks nodepool show "${in_cluster[@]}" --name mig \
  --query '[count, vmSize, gpuInstanceProfile, nodeTaints[0], nodeLabels.workload]'

az aks get-credentials --resource-group "$rg" --name "$cluster" --file "$tmp/kubeconfig" --only-show-errors
grep -q "^current-context: $cluster\$" "$tmp/kubeconfig"
grep -q "name: clusterUser_${rg}_${cluster}\$" "$tmp/kubeconfig"
echo "ok   get-credentials (${SECONDS}s)"

az aks nodepool delete "${in_cluster[@]}" --name mig
check "nodepool delete" "nodepool1" az aks nodepool list "${in_cluster[@]}" --query '[].name'

# az exits with 3 when a show command gets a 404.
status=0
az aks nodepool show "${in_cluster[@]}" --name mig 2>/dev/null || status=$?
[ "$status" = 3 ] || { echo "FAIL show of a deleted pool: exit $status, expected 3" >&2; exit 1; }

az aks delete --resource-group "$rg" --name "$cluster" --yes
az group delete --name "$rg" --yes
check "group delete" "false" az group exists --name "$rg"
echo PASS
