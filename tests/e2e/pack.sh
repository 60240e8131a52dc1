#!/bin/bash
# Packed corpora.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

test_a_pack_gives_the_records_of_its_files() {
    cp -r "$CAPTURED/llvm22" in
    echo 'no MIR' >in/junk.mir
    sed '0,/^    successors: .*/s//    successors: %bb.999/' "$PHASES" >in/one-bad.mir
    expect 1 run in --json --verbose --protect-strays --store first
    cat stdout stderr >wanted
    expect 1 pack in -o corpus
    has stdout ', 2 errors$'
    has stderr '^in/junk.mir:1: '
    (($(stat -c %s corpus) * 10 <= $(cat in/*/*.mir | wc -c)))
    rm -r in
    expect 1 run corpus --json --verbose --protect-strays --store second
    cat stdout stderr | cmp - wanted
    expect 1 lookup corpus --json --protect-strays --store first
    records 'map(.status) | unique' '["error","ok"]'
}

test_packs_are_found_merged_and_the_same_at_any_thread_count() {
    mkdir in
    cp "$PHASES" in
    expect 0 pack "$SPILLS" -o in/spills.ffpack
    expect 0 pack in -j 1 -o in/all.ffpack
    mv in/all.ffpack first
    cp first in/all.ffpack
    expect 0 pack in -j 4 -o in/all.ffpack
    cmp first in/all.ffpack
    expect 0 run first --json
    records 'map(.file | split("/")[-1]) | unique' '["phases.mir","spills.mir"]'
    expect 0 explain first two_histograms --json
    records 'map(.frame_after)' '[1024]'
}

test_damage_costs_only_the_members_that_it_touches() {
    expect 0 pack "$PHASES" "$SPILLS" -o whole
    local by_file='map([(.file | split("/")[-1]), .status]) | unique'
    head -c -30 whole >short
    expect 1 run short --json
    records "$by_file" '[["phases.mir","ok"],["short","error"]]'
    has stderr '^short: cannot read: the pack is truncated after 1 of its members$'
    cp whole flipped
    printf XXXX | dd of=flipped bs=1 seek=500 conv=notrunc status=none
    expect 1 run flipped --json
    records "$by_file" '[["flipped","error"],["spills.mir","ok"]]'
    has stderr 'the member at byte 24 is damaged'
    cat whole whole >twice
    expect 1 run twice
    has stderr 'bytes follow the end of the pack'
    printf '\x09' | dd of=whole bs=1 seek=16 conv=notrunc status=none
    expect 2 run whole
    has stderr 'format 9, and this framefold reads format 1'
}

# small-inside-large.cl as a pack of format 1, which every release must read.
test_format_1_is_read() {
    base64 -d "$ROOT/tests/cases/format-1.ffpack.base64" >old
    expect 0 run old --json
    records 'map([.function, .stage, .frame_before, .frame_after])' '[["sink","locals",0,0],["k","locals",15404,8192]]'
}

test_what_a_pack_cannot_do() {
    expect 0 pack "$PHASES" -o corpus
    expect 2 run corpus -o out
    has stderr 'holds no text'
    expect 2 run corpus --stage copies
    expect 2 pack "$PHASES"
    expect 2 pack "$PHASES" -o other.mir
    expect 2 pack corpus -o corpus
    expect 2 pack "$PHASES" -o corpus/under-a-file
    has stderr 'cannot write'
}

run_tests
