#!/usr/bin/env bash
# Builds target/laglab-VERSION-PLATFORM.tar.gz. It is laid out to be unpacked over ~/.local.
set -euo pipefail
cd "$(dirname "$0")/../.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
version=$(cargo pkgid laglab | sed 's/.*[#@]//')
name=laglab-$version-$(rustc --print host-tuple)
root=$stage/$name

cargo install --path . --locked --no-track --root "$root"
mkdir -p "$root"/share/{applications,doc/laglab,icons/hicolor/scalable/apps,mime/packages} target
cp app/release/laglab.desktop "$root/share/applications"
cp app/release/mime.xml "$root/share/mime/packages/laglab.xml"
cp assets/icon.svg "$root/share/icons/hicolor/scalable/apps/laglab.svg"
cp -R README.md LICENSE docs "$root/share/doc/laglab"

tar -czf "$stage/archive" -C "$stage" "$name"
mv "$stage/archive" "target/$name.tar.gz"
echo "target/$name.tar.gz"
