#!/bin/bash
# Builds into a folder, setting it up first if it is new. It prints the build's output only on failure.
# Usage: deploy/build.sh FOLDER [NINJA-TARGET...]
set -euo pipefail
build=$(realpath -m "$1")
shift
cd "$(dirname "$0")/.."

echo "Building in $build"
output=$({ [[ -f $build/build.ninja ]] || meson setup "$build"; } 2>&1 && ninja --quiet -k 0 -C "$build" "$@" 2>&1) || {
    echo "$output" >&2
    exit 1
}
