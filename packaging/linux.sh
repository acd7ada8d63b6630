#!/bin/sh
# Wraps dist/echoview as a .deb, and as an archive that runs without root.
set -eu
umask 022
version="${VERSION:-$(dist/echoview/echoview --version | sed -n '1s/.* //p')}"
architecture="$(dpkg --print-architecture)"
tree=build/deb

rm -rf "$tree"
mkdir -p "$tree/DEBIAN" "$tree/opt" "$tree/usr/bin"
cp -a dist/echoview "$tree/opt/echoview"
chmod -R a+rX "$tree"
ln -s /opt/echoview/echoview "$tree/usr/bin/echoview"
install -Dm644 resources/echoview.desktop "$tree/usr/share/applications/echoview.desktop"
install -Dm644 resources/echoview.svg "$tree/usr/share/icons/hicolor/scalable/apps/echoview.svg"
install -Dm644 LICENSE "$tree/usr/share/doc/echoview/copyright"
cat >"$tree/DEBIAN/control" <<END
Package: echoview
Version: $version
Architecture: $architecture
Section: science
Priority: optional
Maintainer: The EchoView project
Installed-Size: $(du -sk "$tree" | cut -f1)
Depends: libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libegl1, libgl1, libxcb1, fontconfig
Recommends: libcups2, fonts-noto-core, fonts-noto-cjk
Description: review echo clips and optic nerve sheath sweeps, offline
 Names echo views, picks the best ONSD frame and exports a report.
 For research use; not a medical device.
END
dpkg-deb --root-owner-group -Zgzip --build "$tree" "dist/echoview_${version}_$architecture.deb"
tar -czf "dist/echoview-$version-linux-$architecture.tar.gz" --owner=0 --group=0 -C "$tree/opt" echoview
