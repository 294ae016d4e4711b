#!/bin/bash
# Installs what building needs, builds, and runs a small cluster with faults in its readings.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$(realpath -m "${ODDOUT_BUILD:-build}")

deploy/install-packages.sh build
deploy/build.sh "$build" oddout oddout-node oddout-coordinator
PATH=$build:$PATH exec deploy/demo/run.sh
