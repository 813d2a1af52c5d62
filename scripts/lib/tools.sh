# shellcheck shell=bash
# Source this to put the clients that scripts/setup installed on PATH.

DRYPOOL_TOOLS=${DRYPOOL_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/drypool}
export DRYPOOL_TOOLS

# links/ holds only the programs, so that no environment's own python or curl shadows the system's.
PATH=$DRYPOOL_TOOLS/python/bin:$DRYPOOL_TOOLS/links:$PATH

# Providers come from the local mirror, so `terraform init` needs no network.
if [ -f "$DRYPOOL_TOOLS/terraformrc" ]; then
    export TF_CLI_CONFIG_FILE=$DRYPOOL_TOOLS/terraformrc
fi
