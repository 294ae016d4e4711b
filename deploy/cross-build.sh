#!/bin/bash
# Builds the programs for aarch64. The arm64 libraries are unpacked into FOLDER/sysroot, never installed.
# Usage: deploy/cross-build.sh FOLDER
set -euo pipefail
build=$(realpath -m "${1:?Usage: deploy/cross-build.sh FOLDER}")
sysroot=$build/sysroot
cd "$(dirname "$0")/.."

deploy/install-packages.sh build cross
# The copy of the list marks a sysroot that is complete and up to date.
if ! cmp -s deploy/packages/build.txt "$sysroot/build.txt"; then
    mkdir -p "$build"
    rm -rf "$sysroot"
    mmdebstrap --quiet --variant extract --architectures arm64 \
        --include "$(grep -- '-dev$' deploy/packages/build.txt | paste -sd,)" bookworm "$sysroot"
    # An absolute link would lead out of the sysroot.
    find "$sysroot" -lname '/*' -printf '%l\0%p\0' |
        while read -rd '' target && read -rd '' link; do
            ln -sfnr "$sysroot$target" "$link"
        done
    cp deploy/packages/build.txt "$sysroot"
fi

cat >"$build/aarch64.ini" <<INI
[binaries]
c = ['aarch64-linux-gnu-gcc', '--sysroot=$sysroot']
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkgconf'

[properties]
sys_root = '$sysroot'
pkg_config_libdir = '$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig:$sysroot/usr/share/pkgconfig'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'armv8-a'
endian = 'little'
INI
[[ -f $build/build.ninja ]] || meson setup "$build" --cross-file "$build/aarch64.ini" >/dev/null
deploy/build.sh "$build" oddout oddout-node oddout-coordinator
echo "Run one with: qemu-aarch64 -L $sysroot $build/oddout"
