#!/bin/bash
# What the plugin makes of programs, in each mode.
# shellcheck source=plugin/harness.sh
source "$(dirname "$0")/plugin/harness.sh"

test_small_arrays_fit_inside_a_large_dead_one() {
    local flags=(-mcpu=gfx900 -S "$CASES/small-inside-large.cl")
    opencl "${flags[@]}" -o plain.s
    opencl "${flags[@]}" -fplugin="$PLUGIN" -mllvm -verify-machineinstrs -o - >folded.s 2>stderr
    is_quiet
    lacks folded.s framefold:
    (($(figure ScratchSize k plain.s) >= 13008))
    is 8208 figure ScratchSize k folded.s
    (($(figure NumVgprs k folded.s) <= $(figure NumVgprs k plain.s)))
}

test_the_effort_decides_how_tightly_a_hard_frame_is_packed() {
    awk 'function below(limit) { return (seed = (seed * 16807 + 1) % 2147483647) % limit }
    BEGIN {
        print "target triple = \"amdgcn-amd-amdhsa\"\ndefine amdgpu_kernel void @k() {"
        for (i = 0; i < 60; i++)
            printf "%%a%d = alloca [%d x i32], align 4, addrspace(5)\n", i, 1 + below(64)
        for (i = 0; i < 80; i++) {
            local = "ptr addrspace(5) %a" i
            if (i < 60) {
                print "call void @llvm.lifetime.start.p5(" local ")\nstore volatile i32 0, " local
                end = i + below(20)
                ends[end] = ends[end] "call void @llvm.lifetime.end.p5(" local ")\n"
            }
            printf "%s", ends[i]
        }
        print "ret void\n}"
    }' >hard.ll
    FRAMEFOLD_EFFORT=0 fold -mcpu=gfx1100 hard.ll -o greedy.s
    FRAMEFOLD_EFFORT=10 fold -mcpu=gfx1100 hard.ll -o searched.s
    is_quiet
    (($(figure ScratchSize k searched.s) < $(figure ScratchSize k greedy.s)))
    fold -mcpu=gfx1100 hard.ll -o - | cmp - searched.s
}

test_hip_changes_on_the_device_and_not_on_the_host() {
    local hip=(clang-22 -O3 -nogpuinc -nogpulib --offload-arch=gfx90a -fno-hip-new-launch-api -fuse-cuid=none -S
        "$OWN_CASES/tables.hip")
    "${hip[@]}" --cuda-device-only -o plain.s
    "${hip[@]}" --cuda-device-only -fplugin="$PLUGIN" -o folded.s
    (($(figure ScratchSize tables plain.s) >= 5600 && $(figure ScratchSize tables folded.s) <= 4016))

    "${hip[@]}" --cuda-host-only -o plain.s
    FRAMEFOLD_LABEL=host FRAMEFOLD_STORE=store "${hip[@]}" --cuda-host-only -fplugin="$PLUGIN" -o folded.s
    cmp plain.s folded.s
    [[ ! -e store ]]
}

test_a_label_has_the_target_ids_of_the_code_objects() {
    FRAMEFOLD_LABEL=ids clang-22 -O3 -nogpuinc -nogpulib -fno-hip-new-launch-api -fplugin="$PLUGIN" -c "$OWN_CASES/tables.hip" \
        --offload-arch=gfx90a:xnack+,gfx90a:xnack-,gfx908:xnack+:sramecc-,gfx1030
    expect 0 stats --label ids --json
    records '.[0].by_gpu | map(.gpu) | sort' '["gfx1030","gfx908:sramecc-:xnack+","gfx90a:xnack+","gfx90a:xnack-"]'
    local labelled
    labelled=$(jq -c '.by_gpu | map([.gpu, .scratch]) | sort' stdout)
    expect 0 scan tables.o --json
    records 'map([.gpu, .scratch]) | sort' "$labelled"
}

# proved PASS ARGUMENT...: by way of llc's own printer, the checker proves what that pass of the plugin did.
proved() {
    fold -stop-before="$1" "${@:2}" -o before.mir
    fold -stop-after="$1" "${@:2}" -o after.mir
    is_quiet
    cmp -s before.mir after.mir && fail "$1 changed nothing"
    expect 0 check before.mir after.mir
}

test_audit_reports_a_whole_wave_spill_over_waiting_lanes_and_apply_avoids_it() {
    local case=(-mcpu=gfx1100 "$CASES/wwm-shares-lane-slot.ll")
    FRAMEFOLD_MODE=audit fold "${case[@]}" -o audited.s
    warns_once ".*: k: LLVM's colouring of the VGPR spill slots is unsound: .*whole-wave"

    fold "${case[@]}" -stop-before=prologepilog -o after.mir
    sed -n 's/.*SI_SPILL_WWM_V32_SAVE.* \(%stack\.[0-9]*\),.*/\1/p' after.mir | sort -u >whole-wave
    sed -n 's/.*SI_SPILL_V32_SAVE.* \(%stack\.[0-9]*\),.*/\1/p' after.mir | sort -u >per-lane
    [[ -s whole-wave && -s per-lane ]]
    is '' comm -12 whole-wave per-lane
    fold "${case[@]}" -o folded.s
    is_quiet
    (($(figure ScratchSize k folded.s) == $(figure ScratchSize k audited.s) + 4))
}

test_spill_slots_end_smaller_than_with_llvm() {
    local case=(-mcpu=gfx1100 "$FAULTS/true16-spills.ll")
    proved framefold-slots,1 "${case[@]}"
    fold "${case[@]}" -o folded.s
    is_quiet
    is 20 figure ScratchSize k folded.s
}

# same_as_llvm ARGUMENT...
same_as_llvm() {
    llc-22 "$@" -o plain.s
    fold "$@" -o folded.s
    is_quiet
    cmp plain.s folded.s
}

test_what_llvm_lays_out_as_well_is_left_to_it() {
    local gpu
    for gpu in gfx803 gfx900 gfx1100; do
        same_as_llvm -mcpu="$gpu" "$CASES/far-locals.ll"
        same_as_llvm -mcpu="$gpu" "$FAULTS/no-stack-coloring-ignored.ll"
    done
    same_as_llvm -mcpu=gfx1100 -amdgpu-spill-sgpr-to-vgpr=0 "$FAULTS/sgpr-spills-to-memory.ll"
    is 20 figure ScratchSize k folded.s
}

test_the_switches_of_llvm_that_turn_sharing_off_are_obeyed() {
    same_as_llvm -mcpu=gfx1030 -no-stack-coloring "$FAULTS/no-stack-coloring-ignored.ll"
    is 516 figure ScratchSize k folded.s
    same_as_llvm -mcpu=gfx1030 -no-stack-coloring "$FAULTS/overlap-reordered-by-machine-sink.ll"
    same_as_llvm -mcpu=gfx1100 -no-stack-slot-sharing "$FAULTS/true16-spills.ll"
    to_ir gfx1030 "$FAULTS/arrays-in-opposite-arms.cl"
    same_as_llvm -stackcoloring-lifetime-start-on-first-use=0 arrays-in-opposite-arms.ll
    same_as_llvm -protect-from-escaped-allocas arrays-in-opposite-arms.ll
}

test_nothing_is_shared_across_a_call_that_returns_twice() {
    local selector
    for selector in -global-isel={0,1}; do
        fold -mcpu=gfx1030 "$selector" "$FAULTS/shared-across-returns-twice.ll" -o folded.s
        is_quiet
        is 272 figure ScratchSize f folded.s
        FRAMEFOLD_MODE=audit fold -mcpu=gfx1030 "$selector" "$FAULTS/shared-across-returns-twice.ll" -o audited.s
        warns_once ".*: f: LLVM's layout of the locals is unsound: .*returns twice"
    done
}

test_audit_reports_live_locals_with_one_address() {
    to_ir gfx1030 "$FAULTS/live-locals-with-one-address.cl"
    FRAMEFOLD_MODE=audit fold live-locals-with-one-address.ll -o audited.s
    warns_once ".*: k: LLVM's layout of the locals is unsound"
}

test_a_lone_local_that_nothing_uses_takes_no_scratch() {
    sed '/%used\|%[pq]\b/d; s/%x, %r/%r, 1/' "$FAULTS/local-without-accesses.ll" >lone.ll
    llc-22 -mcpu=gfx1030 lone.ll -o plain.s
    is 1004 figure ScratchSize k plain.s
    fold -mcpu=gfx1030 lone.ll -o folded.s
    is 0 figure ScratchSize k folded.s
}

test_a_function_that_cannot_be_read_keeps_the_layout_of_llvm() {
    sed 's/%first = alloca \[64 x i32\], align 4/%first = alloca [64 x i32], align 2147483648/' \
        "$FAULTS/no-stack-coloring-ignored.ll" >aligned.ll
    llc-22 -mcpu=gfx1030 -stop-after=localstackalloc aligned.ll -o plain.mir
    fold -mcpu=gfx1030 -stop-after=localstackalloc aligned.ll -o folded.mir
    warns_once ".*: k keeps LLVM's own layout: .*alignment"
    cmp plain.mir folded.mir
}

body() {
    sed -n "/^$1:/,/^.Lfunc_end/p" "$2"
}

test_unusual_frames_compile_with_both_instruction_selectors() {
    local case=(-mcpu=gfx1030 "$OWN_CASES/unusual.ll") name
    proved framefold-locals "${case[@]}"
    has before.mir '\(store \(s32\) into %ir.a.i, !tbaa'
    lacks after.mir '(!tbaa|%ir\.[ab]).*addrspace 5'
    has after.mir '!tbaa.*addrspace 1'

    llc-22 "${case[@]}" -o plain.s
    fold "${case[@]}" -o folded.s
    fold "${case[@]}" -global-isel -o global.s
    is_quiet
    cmp <(body unoptimized plain.s) <(body unoptimized folded.s)
    (($(figure ScratchSize twice folded.s) >= 1200))
    for name in realigned dynamic typed; do
        (($(figure ScratchSize $name folded.s) <= $(figure ScratchSize $name plain.s)))
    done
    is 2004 figure ScratchSize typed global.s
}

test_nothing_changes_without_optimization() {
    llc-22 -O0 -mcpu=gfx1030 "$OWN_CASES/unusual.ll" -o plain.s
    fold -O0 -mcpu=gfx1030 "$OWN_CASES/unusual.ll" -o folded.s
    cmp plain.s folded.s
}

test_debug_information_changes_no_code() {
    local flags=(-mcpu=gfx1030 -fplugin="$PLUGIN" -c "$FAULTS/variables-in-a-host.cl")
    opencl "${flags[@]}" -o plain.o
    opencl "${flags[@]}" -g -o debug.o
    cmp <(llvm-readelf-22 -x .text plain.o) <(llvm-readelf-22 -x .text debug.o)
}

test_observe_and_audit_give_the_objects_of_plain_llc() {
    to_ir gfx900 "$ROOT/tests/kernels/spills.cl"
    to_ir gfx900 "$CASES/small-inside-large.cl"
    llvm-link-22 spills.ll small-inside-large.ll -o both.bc
    llc-22 -filetype=obj both.bc -o plain.o
    FRAMEFOLD_MODE=observe FRAMEFOLD_VERBOSE=1 fold -filetype=obj both.bc -o observed.o
    has stderr '^framefold: both.bc: k: locals: 15404 -> 8192 bytes$'
    FRAMEFOLD_MODE=audit FRAMEFOLD_VERBOSE=1 fold -filetype=obj both.bc -o audited.o
    has stderr "k: locals: LLVM's answer is sound"
    has stderr "mix_keys: sgpr-spills: LLVM's answer is sound"
    has stderr "filter_rounds: vgpr-spills: LLVM's answer is sound"
    lacks stderr 'warning|note'
    cmp plain.o observed.o
    cmp plain.o audited.o
}

hashes() {
    expect 0 run "$1" --json
    jq -r 'select(.stage != "copies") | "\(.function) \(.stage) \(.hash)"' stdout | sort
}

test_a_capture_holds_the_functions_that_their_mir_gives() {
    to_ir gfx1030 "$ROOT/tests/kernels/spills.cl" -g
    to_ir gfx1030 "$CASES/small-inside-large.cl" -g
    llvm-link-22 spills.ll small-inside-large.ll -o all.bc
    # An llc that stops early never learns which registers a callee uses.
    FRAMEFOLD_MODE=observe FRAMEFOLD_CAPTURE=captured fold -O3 -enable-ipra=0 -mcpu=gfx1030 all.bc -o /dev/null
    [[ -f captured/all.gfx1030.ffpack ]]
    hashes captured >from-plugin
    hashes all.bc >from-text
    is 12 grep -c '' from-plugin
    diff from-plugin from-text
}

test_it_exports_no_symbol() {
    is '' llvm-nm-22 --dynamic --defined-only --quiet "$PLUGIN"
    is framefold_new_core llvm-nm-22 --dynamic --defined-only --just-symbol-name "${PLUGIN%.so}-core.so"
}

test_captures_and_labels_have_the_names_of_variables() {
    FRAMEFOLD_CAPTURE=captured FRAMEFOLD_LABEL=build opencl -mcpu=gfx1030 -g -fplugin="$PLUGIN" \
        -c "$ROOT/tests/kernels/phases.cl"
    local title
    title="queue \(%stack.1, phases.cl:$(line_of 'int queue\[' "$ROOT/tests/kernels/phases.cl")\)"
    expect 0 explain captured find_leaf
    has stdout "$title"
    expect 0 stats --label build --html page.html
    has page.html "$title"
}

test_a_capture_is_written_through_a_link() {
    echo 'kernel void k() {}' >k.cl
    mkdir captured
    ln -s ../linked captured/k.gfx1030.ffpack
    FRAMEFOLD_CAPTURE=captured opencl -mcpu=gfx1030 -fplugin="$PLUGIN" -c k.cl
    expect 0 run linked
}

run_tests
