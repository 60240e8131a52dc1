#!/bin/bash
# Usage: build.sh FOLDER
# Builds the released commit's program as FOLDER/build/framefold. Ends with 77 if git does not have that commit.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
commit=92101cc

if [[ ! -f $1/build/build.ninja ]]; then
    git -C "$root" cat-file -e "$commit^{commit}" || exit 77
    mkdir -p "$1"
    git -C "$root" archive "$commit" | tar -x -C "$1"
    cmake -S "$1" -B "$1/build" -G Ninja -DFRAMEFOLD_TESTS=OFF -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O0
fi
cmake --build "$1/build" --target framefold
