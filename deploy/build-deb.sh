#!/bin/bash
# Builds the Debian package for this machine's architecture, and prints its path.
# Usage: deploy/build-deb.sh [FOLDER]    (default: build)
# DEBFULLNAME and DEBEMAIL name the package's maintainer.
set -euo pipefail
out=$(realpath -m "${1:-$(dirname "$0")/../build}")
cd "$(dirname "$0")/.."
deploy/install-packages.sh build deb >&2

# Debian's tools want debian/ at the top and write beside it, so they work on a copy.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/oddout"
cp -r meson.build cli common config coordinator daemon deploy docs proto tests deploy/debian "$work/oddout"
version=$(sed -n "s/^ *version: '\(.*\)',$/\1/p" meson.build)
maintainer="${DEBFULLNAME:-The oddout authors} <${DEBEMAIL:-root@localhost}>"
control=$(<deploy/debian/control)
control=${control/@MAINTAINER@/"$maintainer"}
control=${control/@BUILD_DEPENDS@/$(sed '/^#/d' deploy/packages/build.txt | paste -sd,)}

echo "$control" >"$work/oddout/debian/control"
cp LICENSE "$work/oddout/debian/copyright"
cat >"$work/oddout/debian/changelog" <<CHANGELOG
oddout ($version) unstable; urgency=medium

  * Build of oddout $version.

 -- $maintainer  $(date -R -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")
CHANGELOG

(cd "$work/oddout" && dpkg-buildpackage --build=binary --no-sign) >"$work/log" 2>&1 || {
    cat "$work/log" >&2
    exit 1
}
package=oddout_${version}_$(dpkg --print-architecture).deb
install -D -m 644 "$work/$package" "$out/$package"
echo "$out/$package"
