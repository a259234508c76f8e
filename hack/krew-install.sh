#!/usr/bin/env bash
# Builds this machine's archive and installs it through Krew, which then needs no index and no network.
# Usage: hack/krew-install.sh COMMAND-OF-HACK/DIST...
set -euo pipefail

if ! kubectl krew version >/dev/null 2>&1; then
	echo "'kubectl krew' does not run. Install kubectl and Krew, or use 'make install', which needs neither." >&2
	exit 1
fi

folder=bin/krew
"$@" -folder "$folder" "$(go env GOHOSTOS)/$(go env GOHOSTARCH)"

# Krew would keep the version that it has.
if [ -e "${KREW_ROOT:-$HOME/.krew}/receipts/kafka.yaml" ]; then
	kubectl krew uninstall kafka
fi
kubectl krew install --manifest="$folder/kafka.yaml" --archive="$(echo "$folder"/kubectl-kafka_v*)"
