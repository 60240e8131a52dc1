#!/bin/bash
# Awkward cases of SGPR spill lowering, taken to assembly by real llc with its own lowering skipped.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

CASES=$ROOT/tests/e2e/lowering

# finish VERSION GPU FILE OUTPUT
finish() {
    "llc-$1" -mtriple=amdgcn-amd-amdpal "-mcpu=$2" -verify-machineinstrs -start-after=si-lower-sgpr-spills "$3" -o "$4"
}

# moved OPCODE COLUMN FILE prints each function with each SGPR that it moves to or from a lane.
moved() {
    awk -v opcode="$1" -v column="$2" '/^[a-z_0-9]+:/ { name = $1 } $1 == opcode { print name, $column }' "$3" |
        tr -d , | sort -u
}

# callee_saves VERSION GPU STOP: what we save and restore is what llc does, and lowering it again changes nothing.
callee_saves() {
    "llc-$1" "-mcpu=$2" -simplify-mir "-stop-before=$3" "$CASES/callee-saves.ll" -o input.mir
    "llc-$1" "-mcpu=$2" "$CASES/callee-saves.ll" -o theirs.s
    expect 0 run input.mir -o once
    finish "$1" "$2" once/input.mir ours.s
    # The prologue keeps the frame pointer in a lane too, by way of any free SGPR.
    local kept='s([3-9][0-9]|10[0-9])$|^gfx_leaf'
    diff <(moved v_writelane_b32 3 theirs.s | grep -E "$kept") <(moved v_writelane_b32 3 ours.s | grep -E "$kept")
    diff <(moved v_readlane_b32 2 theirs.s | grep -E "$kept") <(moved v_readlane_b32 2 ours.s | grep -E "$kept")
    has ours.s 'v_writelane_b32 v[0-9]+, s34,'
    expect 0 run once/input.mir -o twice
    cmp once/input.mir twice/input.mir
}

test_callee_saves_are_those_of_llc() {
    for gpu in gfx900 gfx1100; do
        callee_saves 19 "$gpu" si-lower-sgpr-spills
        callee_saves 22 "$gpu" stack-slot-coloring
    done
}

# spills VERSION GPU KEY: KEY is one that only this version writes.
spills() {
    sed "s/^name: .*/&\\n$3: false/" "$CASES/spills.mir" >input.mir
    expect 0 run input.mir -o out --mcpu "$2" --json
    records 'map([.function, .lanes_after])' '[["irreducible",3],["wide",66],["bundled",2]]'
    [[ $(grep -c 'SI_SPILL_S[0-9]*_SAVE' out/input.mir) == 1 ]] || fail "only the bundled save should stay"
    finish "$1" "$2" out/input.mir ours.s
    has ours.s 'v_writelane_b32 v[0-9]+, vcc_hi,'
    has ours.s 'v_readlane_b32 vcc_hi,'
}

test_hand_written_spills_verify() {
    for gpu in gfx900 gfx1100; do
        spills 19 "$gpu" hasEHCatchret
        spills 22 "$gpu" hasEHContTarget
    done
}

test_new_registers_are_numbered_past_the_last_that_is_read() {
    sed 's/^name: .*/&\nhasEHContTarget: false\nregisters: [{id: 2147483647, class: vgpr_32}]/' \
        "$CASES/spills.mir" >input.mir
    expect 0 run input.mir -o out --mcpu gfx900
    has out/input.mir '%2147483648(:vgpr_32)? = SI_SPILL_S32_TO_VGPR'
    llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -verify-machineinstrs -run-pass=none out/input.mir -o read.mir
    expect 1 run out/input.mir --mcpu gfx900
    has stderr 'must be a number from 0 to 2147483647, not .2147483648'
}

run_tests
