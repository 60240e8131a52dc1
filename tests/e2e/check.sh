#!/bin/bash
# `check` on our rewrites, on real llc's, and on wrong ones.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# dump VERSION GPU IR PASS writes before.mir and after.mir around a pass of llc.
dump() {
    "llc-$1" -mcpu="$2" -stop-before="$4" "$3" -o before.mir
    "llc-$1" -mcpu="$2" -stop-after="$4" "$3" -o after.mir
}

# slots FIRST SECOND prints a function that keeps two values in these slots at once.
slots() {
    cat <<EOF
---
name: f
tracksRegLiveness: true
stack:
  - { id: 0, type: spill-slot, size: 4, alignment: 4 }
  - { id: 1, type: spill-slot, size: 4, alignment: 4 }
body: |
  bb.0:
    liveins: \$vgpr0, \$vgpr1
    SI_SPILL_V32_SAVE \$vgpr0, %stack.$1, \$sgpr32, 0, implicit \$exec :: (store (s32) into %stack.$1, addrspace 5)
    SI_SPILL_V32_SAVE \$vgpr1, %stack.$2, \$sgpr32, 0, implicit \$exec :: (store (s32) into %stack.$2, addrspace 5)
    \$vgpr0 = SI_SPILL_V32_RESTORE %stack.$1, \$sgpr32, 0, implicit \$exec :: (load (s32) from %stack.$1, addrspace 5)
    \$vgpr1 = SI_SPILL_V32_RESTORE %stack.$2, \$sgpr32, 0, implicit \$exec :: (load (s32) from %stack.$2, addrspace 5)
    S_ENDPGM 0, implicit \$vgpr0, implicit \$vgpr1
...
EOF
}

test_our_rewrites_are_proved_whatever_the_threads() {
    expect 0 run "$CAPTURED" -o out --json
    jq -c '[.file, .function, .stage]' stdout >ran
    expect 0 check "$CAPTURED" out/ --json -j 4
    records 'map([.verdict, .reason, .places]) | unique' '[["sound",null,[]]]'
    jq -c '[.before, .function, .stage]' stdout | cmp - ran
    mv stdout parallel
    expect 0 check "$CAPTURED" out --json -j 1
    cmp stdout parallel
    has stderr "^16 files: $(wc -l <ran) functions sound, 0 unsound, 0 cannot tell, 0 errors$"
}

test_llvms_colourings_are_proved() {
    for version in 19 22; do
        "clang-$version" -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O3 -S -emit-llvm \
            "$ROOT/tests/kernels/phases.cl" -o phases.ll
        dump "$version" gfx1030 phases.ll stack-coloring
        (($(grep -c ' type: default' after.mir) < $(grep -c ' type: default' before.mir))) || fail "llc merged nothing"
        expect 0 check before.mir after.mir
        expect 0 check before.mir - <after.mir
    done
}

# Adds 4 to the immediate of the last store through a base register.
misplace() {
    local line
    line=$(grep -nE '(OFFEN|SADDR) [^,]*, %[0-9]+, ' "$1" | tail -1 | cut -d: -f1)
    awk -F ', ' -v OFS=', ' -v line="$line" 'NR == line { $(/OFFEN/ ? 5 : 3) += 4 } 1' "$1"
}

test_llvms_local_blocks_and_base_registers_are_proved() {
    for version in 19 22; do
        for gpu in gfx803 gfx900 gfx1100; do
            dump "$version" "$gpu" "$ROOT/tests/cases/far-locals.ll" localstackalloc
            has after.mir 'local-offset: '
            expect 0 check before.mir after.mir --mcpu "$gpu"
            misplace after.mir >wrong.mir
            expect 1 check before.mir wrong.mir --mcpu "$gpu" --json
            records 'map(.verdict)' '["unsound"]'
        done
    done
}

test_our_offsets_and_base_registers_are_proved_between_files() {
    for gpu in gfx803 gfx900 gfx1100; do
        llc-22 -mcpu="$gpu" -stop-before=stack-coloring "$ROOT/tests/cases/far-locals.ll" -o before.mir
        expect 0 run before.mir --mcpu "$gpu" -o out
        has out/before.mir 'isAliased: true'
        expect 0 check before.mir out/before.mir --mcpu "$gpu"
        misplace out/before.mir >wrong.mir
        expect 1 check before.mir wrong.mir --mcpu "$gpu" --json
        records 'map(.verdict)' '["unsound"]'
    done
}

test_llvm_22_lets_a_whole_wave_spill_overwrite_waiting_lanes() {
    dump 22 gfx1100 "$ROOT/tests/cases/wwm-shares-lane-slot.ll" stack-slot-coloring,1
    expect 1 check before.mir after.mir --json
    records 'map(.verdict)' '["unsound"]'
    jq -r '.places[] | "\(.line) \(.file)"' stdout | while read -r line file; do
        sed -n "${line}p" "$file"
    done >places
    has places SI_SPILL_WWM_V32_
    has places SI_SPILL_V32_
    expect 0 run before.mir -o out
    expect 0 check before.mir out
}

test_a_conflict_names_both_places() {
    slots 0 1 >before.mir
    slots 0 0 >after.mir
    expect 1 check before.mir after.mir --mcpu gfx900
    has stderr '^after.mir:1[12]: unsound: .* \(in f\)$'
    has stderr '^after.mir:1[12]: note: '
    has stdout '0 functions sound, 1 unsound'
    slots 1 0 | sed 's/$/\r/' >after.mir
    expect 0 check before.mir after.mir --mcpu gfx900
}

test_details_that_passes_ignore_are_compared() {
    sed '0,/ nuw /s/ nuw / /' <(sed -n '/^\.\.\.$/,$p' "$PHASES") | cat <(sed '/^\.\.\.$/,$d' "$PHASES") - >flag.mir
    ! cmp -s "$PHASES" flag.mir || fail "the example has no nuw"
    expect 1 check "$PHASES" flag.mir
    sed 's/:: (load /:: (non-temporal load /' "$PHASES" >access.mir
    expect 1 check "$PHASES" access.mir --json
    records 'any(.verdict == "cannot-tell")' true
}

test_what_is_missing_or_unreadable_fails() {
    mkdir a b
    slots 0 1 | tee a/both.mir b/both.mir a/old.mir b/new.mir a/renamed.mir a/broken.mir >a/binary.mir
    sed 's/name: f/name: g/' a/both.mir >b/renamed.mir
    sed 's/%stack.1/%stack.9/' a/both.mir >b/broken.mir
    printf '\0' >b/binary.mir
    expect 1 check a b --mcpu gfx900 --json
    records 'map(select(.verdict == "sound") | .before)' '["a/both.mir"]'
    has stderr '^a/old.mir: AFTER has no such file$'
    has stderr '^b/new.mir: BEFORE has no such file$'
    has stderr '^a/renamed.mir:2: b/renamed.mir has no such function \(in f\)$'
    has stderr '^b/renamed.mir:2: a/renamed.mir has no such function \(in g\)$'
    has stderr '^b/broken.mir:11: %stack.9 is not listed'
    has stderr '^b/binary.mir:1: the file is binary'
    has stderr '1 function sound, 0 unsound, 0 cannot tell, 6 errors'
}

test_an_output_folder_may_lie_inside_the_input() {
    cp "$SPILLS" .
    expect 0 run . -o out
    expect 0 check . out
    has stdout '^1 file: '
}

test_wrong_usage() {
    expect 2 check "$PHASES"
    has stderr 'two paths'
    expect 2 check - -
    expect 2 check "$CAPTURED" "$PHASES"
    has stderr 'one is a folder'
    expect 2 check "$PHASES" absent.mir
    has stderr 'absent.mir: cannot read'
    expect 2 check "$PHASES" "$PHASES" --stage never
}

run_tests
