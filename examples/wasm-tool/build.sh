#!/bin/sh
# Builds csv.wasm, and writes a host.json that pins its digest.
set -eu
cd "$(dirname "$0")"
GOOS=wasip1 GOARCH=wasm go build -trimpath -buildvcs=false -o csv.wasm main.go
if command -v sha256sum >/dev/null; then sum=$(sha256sum csv.wasm); else sum=$(shasum -a 256 csv.wasm); fi
sed "s/DIGEST/${sum%% *}/" host.template.json >host.json
