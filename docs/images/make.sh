#!/usr/bin/env bash
# Draws the manual's pictures with the real app. Needs ffmpeg.
set -euo pipefail
cd "$(dirname "$0")"
shot() { cargo run --release --quiet -- shot "$@"; }
frames=$(mktemp -d)
trap 'rm -rf "$frames"' EXIT

# The demo, across its switch from raw snapshots to prediction. One palette keeps the file small.
shot demo --at 4 --frames 140 --fps 20 --size 1280x800 --out "$frames/demo.png"
ffmpeg -loglevel error -y -framerate 20 -i "$frames/demo-%04d.png" \
    -filter_complex 'split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none' demo.gif

shot turn --at 12 --set link.delay_ms=150 --select correction --size 1280x800 --out why.png
