#!/bin/bash
# `run -o` warns once where llc may compile wrong code from what it wrote.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

warnings() {
    [[ $(grep -c warning: stderr) == "$1" ]] || fail "expected $1 warnings"
}

capture_local_block() {
    llc-22 -mcpu=gfx900 -stop-before="$1" "$ROOT/tests/cases/local-block-roundtrip.ll" -o "$2"
}

test_a_local_block_is_a_hazard_once_it_is_laid_out() {
    capture_local_block stack-coloring early.mir
    expect 0 run early.mir -o out
    warnings 0
    capture_local_block stack-slot-coloring,1 late.mir
    expect 0 run late.mir -o out
    warnings 1
    has stderr 'from 1 written file .*local block.*first in out/late.mir'
    lacks stderr whole-wave
}

test_only_llvm_19_loses_whole_wave_registers() {
    expect 0 run "$CAPTURED/llvm22/sgpr-spills/spills.mir" -o out
    has out/spills.mir WWM_REG
    warnings 0
    expect 0 run "$CAPTURED/llvm19/sgpr-spills/spills.mir" -o out --passes slot-coloring
    warnings 0
    expect 0 run "$CAPTURED/llvm19/sgpr-spills/spills.mir" -o out
    has stderr 'whole-wave \(first in out/spills.mir\)'
    expect 0 run out/spills.mir -o again
    has stderr 'whole-wave \(first in again/spills.mir\)'
}

test_one_warning_covers_the_run_and_hits_too() {
    mkdir in
    capture_local_block stack-slot-coloring,1 in/a.mir
    cp in/a.mir in/b.mir
    cp "$CAPTURED/llvm19/sgpr-spills/spills.mir" in/c.mir
    expect 0 run in
    warnings 0
    expect 0 run in -o out --json
    records 'all(.cached)' true
    warnings 1
    has stderr 'from 3 written files .*first in out/a.mir.*first in out/c.mir'
}

run_tests
