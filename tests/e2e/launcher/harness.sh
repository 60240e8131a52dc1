# shellcheck shell=bash
# shellcheck source=../harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

LAUNCHER=${FRAMEFOLD%/*}/framefold-cc
HIP=(-x hip -nogpuinc -nogpulib -O2 --offload-arch=gfx900)
DEVICE=(--offload-device-only --no-gpu-bundle-output)
unset FRAMEFOLD_VERBOSE FRAMEFOLD_VERIFY MAKEFLAGS

copy_source() {
    cp "$ROOT"/tests/kernels/launcher.{hip,inc} .
}

# launch ARGUMENT... must be served unit by unit. It leaves what it said in the file stderr.
launch() {
    FRAMEFOLD_VERBOSE=1 "$LAUNCHER" "$@" >stdout 2>stderr || fail "the launcher ended with $?"
    lacks stderr 'passed through'
}

# build [OPTION...] makes k.o of launcher.hip.
build() {
    launch "${CLANG:-clang++-22}" "${HIP[@]}" "${DEVICE[@]}" "$@" -c launcher.hip -o k.o
}

# misses_are NAME... are the first kernels of the units that the last launch compiled.
misses_are() {
    local found
    found=$(sed -n 's/.*: miss: //p' stderr | sort | xargs)
    [[ $found == "$*" ]] || fail "the misses are '$found', not '$*'"
}

# figures FILE FILTER prints that of each kernel.
figures() {
    "$FRAMEFOLD" scan --json "$1" | jq -c "[.gpu, .function, $2]" | sort
}
