#!/bin/bash
# Installs those Debian packages of the named lists that are missing.
# Usage: deploy/install-packages.sh LIST...    The lists are in deploy/packages/.
set -euo pipefail
cd "$(dirname "$0")/packages"

wanted=$(sed '/^#/d' "${@/%/.txt}" | sort -u)
if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. On Debian 12 you would need: ${wanted//$'\n'/ }" >&2
    exit 0
fi

installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u)
mapfile -t missing < <(comm -23 <(echo "$wanted") <(echo "$installed"))
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0)
if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
        echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
    apt=(sudo "${apt[@]}")
fi

echo "Installing ${missing[*]}"
"${apt[@]}" update || echo "Some package indexes could not be refreshed; going on with those that are here." >&2
"${apt[@]}" install --yes --no-install-recommends --no-remove "${missing[@]}" >/dev/null
