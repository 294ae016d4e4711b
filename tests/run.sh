#!/bin/bash
# Installs what is missing, builds, and runs the unit, simulation and system tests.
# Usage: tests/run.sh [PYTEST-ARGUMENT...]    The arguments choose among the system tests.
#   ODDOUT_BUILD  the build folder (default: build)
#   ODDOUT_DATA   recorded traces and exports; tests that need them are skipped without
set -euo pipefail
cd "$(dirname "$0")/.."
ODDOUT_BUILD=$(realpath -m "${ODDOUT_BUILD:-build}")
export ODDOUT_BUILD

deploy/install-packages.sh build deb test
# A folder that was set up before Check was installed has no unit tests.
if [[ -f $ODDOUT_BUILD/build.ninja ]] && ! grep -q tests/unit/main.c "$ODDOUT_BUILD/build.ninja"; then
    meson setup --reconfigure "$ODDOUT_BUILD" >/dev/null
fi
deploy/build.sh "$ODDOUT_BUILD"

reports=("$ODDOUT_BUILD"/meson-logs/{testlog,system}.junit.xml)
rm -f "${reports[@]}"
status=0
meson test -C "$ODDOUT_BUILD" --no-rebuild --print-errorlogs || status=1
# The system tests mostly wait for daemons, so they get more workers than there are cores.
/usr/bin/python3 -m pytest --numprocesses "$(($(nproc) + 2))" --dist loadgroup --junitxml "${reports[1]}" "$@" ||
    status=1
/usr/bin/python3 tests/summarize.py "${reports[@]}" || status=1
exit "$status"
