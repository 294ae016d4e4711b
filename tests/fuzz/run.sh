#!/bin/bash
# Builds the fuzzers, with ASan and UBSan, and runs each for some time.
# Usage: tests/fuzz/run.sh SECONDS [TARGET...]    A target is the NAME of a fuzz_NAME.c; by default, all.
# Corpora, logs and findings stay in build-fuzz. To repeat a finding: build-fuzz/tests/fuzz/fuzz_NAME FINDING
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:?Usage: tests/fuzz/run.sh SECONDS [TARGET...]}
shift
targets=("$@")
(($#)) || mapfile -t targets < <(basename -s .c tests/fuzz/fuzz_*.c | cut -d_ -f2-)

deploy/install-packages.sh build fuzz
[[ -f build-fuzz/build.ninja ]] || CC=clang meson setup build-fuzz -Dwerror=true -Doptimization=1 -Ddebug=true \
    -Db_sanitize=address,undefined -Db_lundef=false -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all' \
    >/dev/null
deploy/build.sh build-fuzz "${targets[@]/#/tests/fuzz/fuzz_}"

status=0
for target in "${targets[@]}"; do
    corpus=build-fuzz/corpus/$target
    mkdir -p "$corpus"
    arguments=(-max_total_time="$seconds" -max_len=4096 -len_control=0 -timeout=30 -artifact_prefix="build-fuzz/$target-" "$corpus")
    [[ ! -d tests/fuzz/seeds/$target ]] || arguments+=("tests/fuzz/seeds/$target")
    [[ $target != fleet ]] || arguments+=(config)
    if UBSAN_OPTIONS=print_stacktrace=1 "build-fuzz/tests/fuzz/fuzz_$target" "${arguments[@]}" 2>"$corpus.log"; then
        echo "$target: $(grep DONE "$corpus.log")"
    else
        echo "$target: FAILED"
        tail -n 80 "$corpus.log"
        status=1
    fi
done
exit "$status"
