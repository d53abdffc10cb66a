#!/bin/sh
# Usage: install-packages.sh DEBIAN_PACKAGE...
# Installs those that are missing. Where it cannot, it leaves CMake to find them or to name what it lacks.
set -eu

grep -qsx 'ID=debian' /etc/os-release || exit 0

missing=
for package in "$@"; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" != 0 ]; then
  if ! command -v sudo >/dev/null; then
    echo "Not root, and there is no sudo, so not installing:$missing"
    exit 0
  fi
  as_root=sudo
fi

echo "Installing with apt-get:$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
