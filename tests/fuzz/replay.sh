#!/bin/bash
# Usage: replay.sh TARGET MUTANTS CAPTURED, in the folder of the built targets.
# Runs a target on its seeds, and on mutants of them.
set -euo pipefail
shopt -s globstar nullglob
export LC_ALL=C
here=$(dirname "$0")

seeds=$(mktemp -d)
trap 'rm -rf "$seeds"' EXIT
if [[ $1 == built ]]; then
    bash "$here/built_seeds.sh" "$seeds/built"
else
    ./fuzz_seeds "$seeds" "$3"/**/*.mir "$here"/../**/*.mir
fi
"./fuzz_$1" "$2" "$seeds/$1"/*
