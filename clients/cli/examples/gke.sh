#!/bin/bash
# gcloud against drypool: a MIG pool, a TPU slice and a super-slicing cube. Prints "ok" when every check holds.
#
#   drypool exec --ephemeral -- clients/cli/examples/gke.sh
set -euo pipefail
[ -n "${DRYPOOL_URL:-}" ] || { echo "run this under 'drypool exec'" >&2; exit 2; }

export CLOUDSDK_CORE_PROJECT=${CLOUDSDK_CORE_PROJECT:-demo} CLOUDSDK_CORE_DISABLE_PROMPTS=1
KUBECONFIG=$(mktemp -d)/config; export KUBECONFIG
trap 'rm -rf "$(dirname "$KUBECONFIG")"' EXIT
same() { [ "$2" = "$3" ] || { echo "FAIL $1: got '$2', want '$3'" >&2; exit 1; }; }
T=$'\t'
Z=(--location us-central1-a)
C=(--cluster cli "${Z[@]}")

got=$(gcloud compute accelerator-types list --filter 'zone:us-central1-a AND name=nvidia-tesla-a100' --format 'value(name,maximumCardsPerInstance)')
same "accelerator type" "$got" "nvidia-tesla-a100${T}16"

gcloud container clusters create cli "${Z[@]}" --num-nodes 1
got=$(gcloud container clusters list --filter name=cli --format 'value(name,status,currentNodeCount)')
same "cluster" "$got" "cli${T}RUNNING${T}1"

gcloud container node-pools create a100 "${C[@]}" --machine-type a2-highgpu-1g --num-nodes 1 \
  --accelerator type=nvidia-tesla-a100,count=1,gpu-partition-size=1g.5gb,gpu-sharing-strategy=time-sharing,max-shared-clients-per-gpu=2,gpu-driver-version=latest
a='config.accelerators[0]'
got=$(gcloud container node-pools describe a100 "${C[@]}" --format "value(status,$a.gpuPartitionSize,$a.gpuSharingConfig.maxSharedClientsPerGpu)")
same "GPU pool" "$got" "RUNNING${T}1g.5gb${T}2"

gcloud container clusters resize cli "${Z[@]}" --node-pool a100 --num-nodes 3
url=$(gcloud container node-pools describe a100 "${C[@]}" --format 'value(instanceGroupUrls[0])')
got=$(gcloud container clusters describe cli "${Z[@]}" --format 'value(currentNodeCount)')
same "nodes after resize" "$got" 4
case $url in */zones/us-central1-a/instanceGroupManagers/gke-cli-a100-*-grp) ;; *) same "instance group" "$url" "gke-cli-a100-*-grp";; esac

gcloud compute resource-policies create workload-policy cube --region us-central1 \
  --type HIGH_THROUGHPUT --accelerator-topology 4x4x4 --accelerator-topology-mode PROVISION_ONLY
got=$(gcloud compute resource-policies describe cube --region us-central1 --format 'value(status,workloadPolicy.acceleratorTopology,workloadPolicy.acceleratorTopologyMode)')
same "workload policy" "$got" "READY${T}4x4x4${T}PROVISION_ONLY"

# A 4x4x4 cube is 64 chips on 16 machines. With 15 the request is accepted, and its operation fails.
cube=("${C[@]}" --machine-type tpu7x-standard-4t --node-locations us-central1-c --placement-policy cube)
gcloud container node-pools create cube "${cube[@]}" --num-nodes 16
if out=$(gcloud container node-pools create short "${cube[@]}" --num-nodes 15 2>&1); then same "15 nodes" created failed; fi
grep -qF "in the gang mode of size '16'" <<<"$out"

gcloud container node-pools create v5e "${C[@]}" --machine-type ct5lp-hightpu-4t --placement-type COMPACT --tpu-topology 4x4 --num-nodes 4
got=$(gcloud container node-pools describe v5e "${C[@]}" --format 'value(placementPolicy.type,placementPolicy.tpuTopology)')
same "TPU pool" "$got" "COMPACT${T}4x4"

got=$(gcloud container node-pools list "${C[@]}" --format 'value(name,status)' | sort | xargs)
same "pools" "$got" "a100 RUNNING cube RUNNING default-pool RUNNING short ERROR v5e RUNNING"

rm -f "$KUBECONFIG"
gcloud container clusters get-credentials cli "${Z[@]}"
grep -q "gke_${CLOUDSDK_CORE_PROJECT}_us-central1-a_cli" "$KUBECONFIG"

gcloud container node-pools delete a100 "${C[@]}"
if out=$(gcloud container node-pools describe a100 "${C[@]}" 2>&1); then same "deleted pool" found gone; fi
grep -qiE 'code=404|not found|No node pool' <<<"$out"
gcloud container clusters delete cli "${Z[@]}"
gcloud compute resource-policies delete cube --region us-central1
same "clusters left" "$(gcloud container clusters list --filter name=cli --format 'value(name)')" ""
echo ok
