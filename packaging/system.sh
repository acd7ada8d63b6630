#!/bin/sh
# Installs the system packages that `run`, `test` or `installer` lacks, or prints the line that does.
set -eu
command -v dpkg-query >/dev/null || exit 0

wanted="libegl1 libgl1 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4
    libxcb-keysyms1 libxcb-shape0 fonts-dejavu-core"
if [ "$1" = test ]; then
    wanted="$wanted dcmtk dicom3tools openssl poppler-utils fonts-noto-core fonts-noto-cjk"
    # Installing Orthanc starts a PACS, except where services are forbidden, as in a container.
    /usr/sbin/policy-rc.d orthanc start 2>/dev/null || [ $? != 101 ] || wanted="$wanted orthanc"
    wanted="$wanted gcc libc6-dev" # for tests/network/loopback.c
fi
[ "$1" != installer ] || wanted="$wanted gcc libc6-dev libblas-dev liblapack-dev"
missing=""
ldconfig_path="$(command -v ldconfig || echo /sbin/ldconfig)"
# GLib's package has two names, so its library is looked for.
"$ldconfig_path" -p | grep -q libglib-2.0.so.0 || missing=" libglib2.0-0"
for package in $wanted; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q "ok installed" ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

export DEBIAN_FRONTEND=noninteractive
# shellcheck disable=SC2086
if [ "$(id -u)" = 0 ] && apt-get update -qq &&
    apt-get install -y -qq --no-install-recommends $missing >/dev/null; then
    exit 0
fi
echo "Some system packages are missing. This installs them:" >&2
echo "    sudo apt-get install -y$missing" >&2
