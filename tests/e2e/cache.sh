#!/bin/bash
# What hits, what misses, and that neither changes a byte.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

test_a_second_run_and_a_copy_are_all_hits() {
    expect 0 run "$CAPTURED" -o cold --json
    records 'map(.cached) | [length, any]' '[40,false]'
    jq -c 'del(.cached, .miss, .file)' stdout >cold.json

    expect 0 run "$CAPTURED" -o warm --json
    records 'map(.cached) | unique' '[true]'
    jq -c 'del(.cached, .miss, .file)' stdout | cmp - cold.json
    diff -r cold warm

    cp -r "$CAPTURED" elsewhere
    expect 0 run elsewhere -o copy --json
    records 'map(.cached) | unique' '[true]'
    diff -r cold copy
}

test_output_depends_on_neither_cache_nor_threads() {
    expect 0 run "$CAPTURED" -o cached --json
    jq -c '.miss = null' stdout >cached.json
    for threads in 1 2 16; do
        expect 0 run "$CAPTURED" -o "j$threads" --no-cache "-j$threads" --json
        cmp stdout cached.json
        diff -r cached "j$threads"
    done
}

# Each run meets the memos that the runs before it left of the same texts.
test_a_memo_holds_only_for_its_options() {
    sed 's/ "target-cpu"="gfx1030"//' "$PHASES" >k.mir
    local options round words
    expect 0 run k.mir
    for round in first second; do
        for words in '' --no-sharing '--mcpu gfx900' '--mcpu gfx1100' '--stage vgpr-spills'; do
            read -ra options <<<"$words"
            expect 0 run k.mir "${options[@]}" -o fresh --json -v --no-cache
            jq -c 'del(.cached, .miss)' stdout >fresh.json
            expect 0 run k.mir "${options[@]}" -o "$round" --json -v
            jq -c 'del(.cached, .miss)' stdout | cmp - fresh.json
            diff -r fresh "$round"
        done
    done
}

# The client's thread and the broker's each read their first number at the same moment.
test_threads_that_start_together_never_fail() {
    expect 0 run "$SPILLS"
    for _ in {1..200}; do
        "$FRAMEFOLD" lookup "$SPILLS" >stdout
    done
}

test_only_an_edited_kernel_is_recomputed() {
    cp "$ROOT/tests/kernels/phases.cl" .
    "$ROOT/tools/capture" -g -o before phases.cl
    expect 0 run before -o out

    sed -i 's/^    modes\[2 \* row\] = best;/    uint scaled = best * width;\n\n    modes[2 * row] = scaled + 1;/' phases.cl
    "$ROOT/tools/capture" -g -o after phases.cl
    # The last kernel's text must differ too, or this would show nothing.
    for when in before after; do
        sed -n '/^name: *compose_permutations/,$p' "$when/locals/phases.mir" | cksum
    done | uniq -u | grep -q .

    expect 0 run after -o incremental --json
    records 'map(select(.cached | not).function) | [length, unique]' '[4,["two_histograms"]]'
    records 'map(select(.cached)) | length' 8
    expect 0 run after -o fresh --no-cache
    diff -r incremental fresh
}

test_lookup_computes_nothing() {
    expect 1 lookup "$PHASES" --json
    expect 1 lookup "$PHASES" --json
    records 'map([.status, .cached, .frame_after]) | unique' '[["miss",false,null]]'
    expect 0 run "$PHASES" --json
    jq -c '.cached = true | .miss = null' stdout >run.json
    expect 0 lookup "$PHASES" --json
    cmp stdout run.json

    expect 1 lookup "$PHASES" "$SPILLS"
    has stdout '^hit +locals +find_leaf '
    has stdout '^miss +vgpr-spills +filter_rounds '
    has stdout '^2 files, 0 errors, 2 not cached$'
}

test_options_miss_only_where_they_matter() {
    expect 0 run "$PHASES" "$SPILLS"
    for option in --no-sharing --lives-from-markers --protect-strays --passes=slot-coloring --stage=copies; do
        expect 1 lookup "$PHASES" "$option"
    done
    expect 0 lookup "$SPILLS" --lives-from-markers --protect-strays --passes 'slot-coloring'
    expect 0 lookup "$PHASES" --passes 'local-stack-allocation, slot-coloring, stack-coloring' --mcpu gfx900
}

test_no_cache_stores_nothing() {
    expect 0 run "$PHASES" --no-cache
    test ! -e cache
}

test_a_flag_wins_over_the_environment() {
    FRAMEFOLD_STORE=variable expect 0 run "$PHASES"
    expect 0 lookup "$PHASES" --store variable
    FRAMEFOLD_STORE=variable expect 1 lookup "$PHASES" --store flag
    FRAMEFOLD_BROKER=ipc://absent expect 0 lookup "$PHASES" --store variable
    test ! -e cache
    FRAMEFOLD_STORE='' FRAMEFOLD_BROKER='' expect 0 run "$PHASES"
    expect 0 lookup "$PHASES" --store cache/framefold
}

test_misses_are_explained() {
    cp "$PHASES" a.mir
    expect 0 run a.mir --json
    records 'map(.miss) | unique' '["new-function"]'
    expect 0 run a.mir --json
    records 'map(.miss) | unique' '[null]'
    expect 1 lookup a.mir --no-sharing --json
    records 'map(.miss) | unique' '["other-options"]'

    sed -i '0,/size: 1024,/s//size: 1028,/' a.mir
    expect 1 lookup a.mir
    has stdout '^miss .*: changed-body$'
    has stdout '^Misses: 1 changed-body$'
}

run_tests
