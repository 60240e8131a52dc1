#!/bin/bash
# Gates on the plugin's labels.
# shellcheck source=plugin/harness.sh
source "$(dirname "$0")/plugin/harness.sh"

build() {
    FRAMEFOLD_LABEL=$1 clang++-22 -O3 -nogpuinc -nogpulib --offload-device-only --offload-arch=gfx90a \
        "-fplugin=$PLUGIN" -c "$CASES/reduce.hip" -o "$1.o" "${@:2}"
}

test_final_scratch_is_judged_whoever_recorded_it() {
    build called
    build inlined -DINL=always_inline
    build grown -DN=400 -DARG=,int
    expect 0 diff called inlined --fail-on-growth 0 --fail-on-missing
    expect 1 diff called inlined --fail-on-growth 0 --measure frame
    expect 1 diff called grown --fail-on-growth 0
    expect 0 scan inlined.o --label scanned
    expect 0 diff called scanned --fail-on-growth 0 --fail-on-missing
    expect 1 diff scanned grown --fail-on-growth 0
    expect 1 diff called grown.o --fail-on-growth 0
    expect 2 diff called grown.o --fail-on-growth 0 --measure registers
}

test_a_dynamic_stack_passes_no_budget() {
    FRAMEFOLD_LABEL=run fold -mcpu=gfx1030 "$CASES/recursion.ll" -o k.s
    expect 1 stats --label run --budget 1024
    has stdout '16 +dynamic stack .* k$'
}

run_tests
