#!/bin/bash
# Real llc takes what we write, verifies it after every pass, and ends with smaller frames.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# finish VERSION STAGE FOLDER NAME compiles a rewritten file to FOLDER/NAME.s, without LLVM's own colouring.
finish() {
    local start
    case $1/$2 in
    */locals) start=-start-after=stack-coloring ;;
    */copies) start=-start-before=register-coalescer ;;
    */sgpr-spills) start=-start-after=si-lower-sgpr-spills ;;
    22/vgpr-spills) start=-start-after=stack-slot-coloring,1 ;;
    *) start=-start-after=stack-slot-coloring ;;
    esac
    "llc-$1" -O3 -mcpu=gfx1030 -verify-machineinstrs "$start" "$3/llvm$1/$2/$4.mir" -o "$3/$4.s"
}

# scratch FILE KERNEL prints the bytes per lane that llc gave it.
scratch() {
    sed -n "/\\.amdhsa_kernel $2\$/,/\\.end_amdhsa_kernel/s/.*private_segment_fixed_size //p" "$1"
}

# llc_saves VERSION STAGE NAME KERNEL: llc's frame shrinks by just what we report.
llc_saves() {
    expect 0 run "$CAPTURED" -o apart --no-sharing
    expect 0 run "$CAPTURED" -o shared --json
    finish "$1" "$2" apart "$3"
    finish "$1" "$2" shared "$3"
    local saved=$(($(scratch "apart/$3.s" "$4") - $(scratch "shared/$3.s" "$4")))
    ((saved > 0)) || fail "$4 saves $saved bytes with LLVM $1"
    records ".[] | select(.function == \"$4\" and (.file | contains(\"llvm$1/$2\"))) | .frame_before - .frame_after" "$saved"
}

test_every_stage_verifies() {
    expect 0 run "$CAPTURED" -o out
    for version in 19 22; do
        for stage in locals copies sgpr-spills vgpr-spills; do
            finish "$version" "$stage" out phases
            finish "$version" "$stage" out spills
        done
    done
}

test_stack_coloring_reaches_the_code() {
    llc_saves 19 locals phases two_histograms
    llc_saves 22 locals phases find_leaf
    lacks shared/llvm22/locals/phases.mir LIFETIME_
}

test_slot_coloring_reaches_the_code() {
    llc_saves 19 vgpr-spills spills filter_rounds
    llc_saves 22 vgpr-spills spills filter_rounds
}

test_the_figures_of_the_examples() {
    for version in 19 22; do
        expect 0 run "$CAPTURED/llvm$version/locals/phases.mir" --json
        records 'map([.function, .frame_before, .frame_after])' \
            '[["two_histograms",2048,1024],["find_leaf",768,512],["compose_permutations",1024,1024]]'
        expect 0 run "$CAPTURED/llvm$version/sgpr-spills/spills.mir" --json
        records '.[] | select(.function == "mix_keys") | .lanes_after * 2 < .lanes_before' true
    done
}

test_stages_are_recognised() {
    expect 0 run "$CAPTURED" --json
    records 'map(select(.stage != (.file | split("/")[-2])) | [.file, .function, .stage])' '[]'
}

run_tests
