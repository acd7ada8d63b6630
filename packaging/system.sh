#!/bin/sh
# Installs the system packages that `run`, `test` or `installer` lacks, or prints the line that does.
set -eu
command -v dpkg-query >/dev/null || exit 0

wanted="libegl1 libgl1 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4
    libxcb-keysyms1 libxcb-shape0 fonts-dejavu-core"
if [ "$1" = test ]; then
    wanted="$wanted dcmtk dicom3tools openssl poppler-utils fonts-noto-core fonts-noto-cjk"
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

export DEBIAN_FRONTEND=noninteractive
apt_get() {
    [ "$(id -u)" = 0 ] && apt-get update -qq &&
        apt-get -y -qq --no-install-recommends "$@" >/dev/null
}

# Installing Orthanc would start a PACS, at every boot too. So its package is only unpacked.
unpack_orthanc() (
    folder="$(mktemp -d)" && cd "$folder" || exit
    trap 'rm -r "$folder"' EXIT
    chown _apt . 2>/dev/null && apt_get download orthanc &&
        apt_get satisfy "$(dpkg-deb -f orthanc_*.deb Depends)" &&
        dpkg-deb -x orthanc_*.deb "$1"
)

# shellcheck disable=SC2086
if [ -n "$missing" ] && ! apt_get install $missing; then
    echo "Some system packages are missing. This installs them:" >&2
    echo "    sudo apt-get install -y$missing" >&2
fi
unpacked=/opt/echoview-tests
if [ "$1" = test ] && [ ! -x /usr/sbin/Orthanc ] && [ ! -x $unpacked/usr/sbin/Orthanc ] &&
    ! unpack_orthanc $unpacked; then
    echo "Orthanc is missing. This unpacks it, and starts no service:" >&2
    echo "    sudo sh packaging/system.sh test" >&2
fi
