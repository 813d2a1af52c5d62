# shellcheck shell=bash
# What the adapters of the SDKs and CLIs share.

intent_folder=$(dirname "${BASH_SOURCE[0]}")

# describe NAME AKS_VERSION EKS_VERSION GKE_VERSION
describe() {
    jq --arg name "$1" --arg aks "$2" --arg eks "$3" --arg gke "$4" \
        '.name = $name | .aks.version = $aks | .eks.version = $eks | .gke.version = $gke' "$intent_folder/thin-client.json"
}

# The intent on stdin, as requests on stdout.
requests() {
    jq --compact-output --from-file "$intent_folder/requests.jq"
}
