#!/usr/bin/env bash
# Draws the manual's pictures with the real app. Needs ImageMagick.
set -euo pipefail
cd "$(dirname "$0")"
shot() { cargo run --release --quiet -- shot "$@"; }
frames=$(mktemp -d)
trap 'rm -rf "$frames"' EXIT

# The demo, across its switch from raw snapshots to prediction. One palette keeps the file small.
shot demo --at 4 --frames 140 --fps 20 --size 1280x800 --out "$frames/demo.png"
convert "$frames"/demo-0?[05]0.png -append +dither -colors 255 "$frames/palette.gif"
convert -delay 5 -loop 0 "$frames"/demo-*.png +dither -remap "$frames/palette.gif" -layers optimize demo.gif

shot turn --at 12 --set link.delay_ms=150 --select correction --size 1280x800 --out why.png
