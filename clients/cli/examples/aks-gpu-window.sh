#!/usr/bin/env bash
# Shows what an autoscaler sees of a new AKS GPU node: at once, and ten virtual minutes later.
# Run it under `drypool exec --scenario slow-device-plugin`; docs/autoscaler.md has the recipes.
set -euo pipefail
: "${DRYPOOL_URL:?run this under drypool exec}"

az group create --name gpu --location eastus --output none
az aks create --resource-group gpu --name gpu --node-count 1 --node-vm-size Standard_NC4as_T4_v3 \
  --no-ssh-key --output none --only-show-errors
az aks get-credentials --resource-group gpu --name gpu --only-show-errors

columns='READY:.status.conditions[?(@.type=="Ready")].status'
columns+=',GPUS:.status.allocatable.nvidia\.com/gpu'
columns+=',LEGACY-LABEL:.metadata.labels.accelerator'
columns+=',NEW-LABEL:.metadata.labels.kubernetes\.azure\.com/accelerator'

kubectl get nodes --output "custom-columns=$columns"
curl --silent --fail --output /dev/null --data '{"by": "10m"}' "$DRYPOOL_URL/_drypool/clock/advance"
kubectl get nodes --output "custom-columns=$columns"
