#!/bin/bash
# gcloud against the services around GKE. Run it under `drypool exec`; it prints "ok" when every check holds.
set -euo pipefail
[ -n "${DRYPOOL_URL:-}" ] || { echo "run this under 'drypool exec'" >&2; exit 2; }
export CLOUDSDK_CORE_PROJECT=neighbours CLOUDSDK_CORE_DISABLE_PROMPTS=1
export CLOUDSDK_COMPUTE_REGION=us-central1 CLOUDSDK_COMPUTE_ZONE=us-central1-a

# shows WANTED FIELDS COMMAND...: gcloud COMMAND prints those values for the fields
shows() {
  local got
  got=$(gcloud "${@:3}" --format "value($2)" | xargs)
  [ "$got" = "$1" ] || { echo "FAIL gcloud ${*:3}: got '$got', want '$1'" >&2; exit 1; }
}

gcloud services enable tpu.googleapis.com
shows ENABLED state services list --filter config.name=tpu.googleapis.com
shows 24 guestCpus compute machine-types list --filter 'name=a2-highgpu-2g AND zone:us-central1-a'

gcloud compute networks create ml --subnet-mode custom
gcloud compute networks subnets create nodes --network ml --range 10.0.0.0/20
gcloud compute networks subnets update nodes --add-secondary-ranges pods=10.4.0.0/14
shows pods 'secondaryIpRanges[0].rangeName' compute networks subnets list --network ml
shows ssh name compute firewall-rules create ssh --network ml --allow tcp:22
gcloud compute addresses create nat
gcloud compute routers create ml --network ml
gcloud compute routers nats create ml --router ml --nat-external-ip-pool nat --nat-all-subnet-ip-ranges
shows IN_USE status compute addresses list

gcloud compute reservations create l4 --machine-type g2-standard-4 --vm-count 2 --require-specific-reservation
gcloud compute reservations update l4 --vm-count 3
shows 3 specificReservation.count compute reservations describe l4

account=gke-nodes@neighbours.iam.gserviceaccount.com
gcloud iam service-accounts create gke-nodes
shows gke-nodes@neighbours.iam.gserviceaccount.com email iam service-accounts describe "$account"
for role in roles/viewer roles/logging.logWriter; do
  shows "$role" 'bindings[-1].role' projects add-iam-policy-binding neighbours --member "serviceAccount:$account" --role "$role"
done
gcloud artifacts repositories create images --repository-format docker --location us
shows DOCKER format artifacts repositories describe images --location us

if refusal=$(gcloud compute networks delete ml 2>&1); then
  echo "FAIL: a network in use was deleted" >&2
  exit 1
fi
grep -q "is already being used by" <<<"$refusal"
echo ok
