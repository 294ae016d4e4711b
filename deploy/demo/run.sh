#!/bin/bash
# Runs the fleet beside this file with the oddout on the PATH, and shows its log.
set -euo pipefail
seconds=15

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
# Other ports each time, so that two demos can run at once.
sed "s/:174/:$((100 + RANDOM % 220))/" "$(dirname "$0")/fleet.yaml" >"$folder/fleet.yaml"
oddout keygen "$folder/fleet.key" >/dev/null 2>&1

cat <<TEXT

Six probes in a cold room at -18 C, each on its own daemon, compare their readings over encrypted UDP.
In the next $seconds seconds three of them go wrong:

  after  2 s  shelf3 drifts upward
  after  6 s  shelf5 dies
  after 11 s  shelf6 shows -127, the error code of a loose DS18B20

The coordinator's log follows. A "global violation" is a watched pair that has moved apart, and an "outlier"
a probe that too few neighbors agree with. What lasts for a second becomes an "incident", which would alert you.

TEXT
# Of the merged log, the coordinator's lines up to the shutdown.
timeout --foreground --preserve-status --signal INT "$seconds" oddout up "$folder/fleet.yaml" |
    sed -un '/stopped cleanly/,$d; s/^[^ ]* \([0-9:]*\)[.0-9]* coordinator: /\1 /p'
cat <<TEXT

All daemons have stopped. Next:
  oddout replay FILE.csv   finds the outliers in your own recording
  oddout init DIR          writes a fleet to start from
The programs are in $(dirname "$(command -v oddout)").
TEXT
