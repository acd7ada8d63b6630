#!/bin/sh
# Wraps dist/EchoView.app as a disk image. The app is not signed.
set -eu
version="$(dist/echoview/echoview --version | sed -n '1s/.* //p')"
rm -rf build/dmg
mkdir -p build/dmg
cp -a dist/EchoView.app build/dmg/
ln -s /Applications build/dmg/Applications
hdiutil create -ov -format UDZO -volname EchoView -srcfolder build/dmg "dist/EchoView-$version.dmg"
