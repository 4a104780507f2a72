#!/usr/bin/env bash
# Prints the answers of a release's `mcsim` to runs.txt, a line for each. answers.jsonl holds those of commit eb007bc.
# usage: record.sh MCSIM
set -euo pipefail -o noglob
mcsim=$(realpath "$1")
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
while read -r config settings; do
  flags=()
  for setting in $settings run.backend=cpu; do flags+=(--set "$setting"); done
  "$mcsim" run "configs/$config" "${flags[@]}" --json --output "$work/result.h5" 2>/dev/null |
    python3 -c 'import json, sys; print(json.dumps(json.load(sys.stdin)["points"]))'
done <runs.txt
