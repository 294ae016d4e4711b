#!/bin/bash
# Installs what is missing, builds, and runs every benchmark in turn. Use an idle machine: it takes 15 minutes.
# Usage: tests/bench/run.sh [NAME...]    With names, such as `scale`, only those.
#   ODDOUT_DATA  recorded traces; what needs them is skipped without
set -euo pipefail
cd "$(dirname "$0")/../.."
deploy/install-packages.sh build test bench
deploy/build.sh "${ODDOUT_BUILD:-build}"
(($# > 0)) || set -- paper gossip scale reading inputs footprint coordinator
for name in "$@"; do
    printf '\n# %s\n\n' "$name"
    "tests/bench/$name.py"
done
