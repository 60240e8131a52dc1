#!/bin/bash
# What the released commit wrote can be read: its store, its labels and its packs. survey.sh uses its keys.
# shellcheck source=survey.sh
source "$(dirname "$0")/survey.sh"

test_its_store_opens_whole() {
    tar -xf "$FIXTURES/store.tar.zst"
    expect 0 cache verify --store store --json
    records '.[0] | {records, facts, labels, label_entries, max_size, damaged}' "$(cat "$FIXTURES/store.json")"
    expect 1 lookup "$FIXTURES/kernels.ffpack" --store store --json
    records 'map(.miss) | unique' '["other-version"]'
}

test_its_labels_give_the_same_figures() {
    tar -xf "$FIXTURES/store.tar.zst"
    zstd -dq "$FIXTURES/labels.txt.zst" -o released
    has released '^stats --label applied: scratch [1-9]'
    read_labels >today
    keeps_all released today
}

test_its_plugin_s_labels_have_the_stage_final() {
    tar -xf "$FIXTURES/store.tar.zst"
    expect 0 stats --store store --label applied --json
    local kernels
    kernels=$(jq -c '[.with_scratch, .scratch, .wave_scratch, 0]' stdout)
    expect 0 stats --store store --label applied --stage final --json
    records '.[0] | [.functions, .scratch, .wave_scratch, .with_frame]' "$kernels"
    expect 1 stats --store store --label applied --stage final --budget 0
    expect 0 diff observed applied --store store --stage final --fail-on-growth 0 --json
    records '.[0] | [.functions, .scratch.b]' "$(jq -c '.[:2]' <<<"$kernels")"
    expect 2 run "$PHASES" --stage final
}

test_its_labels_are_compared_with_new_ones_and_rewritten() {
    tar -xf "$FIXTURES/store.tar.zst"
    export FRAMEFOLD_STORE=store
    expect 0 run "$CAPTURED/llvm22" --label today
    expect 0 diff folded today --json
    records 'map([.functions > 0, .went.count, .came.count, .unmatched])' '[[true,0,0,0]]'
    expect 0 run "$CAPTURED/llvm22" --label folded
    expect 0 label list --json
    records 'INDEX(.label) | .folded.entries == .today.entries' true
    expect 0 label remove plain observed
    expect 0 cache verify
}

test_its_packs_open() {
    expect 0 run "$FIXTURES/kernels.ffpack" --json
    jq -c '[.function, .stage, .frame_before, .lanes_before, .copies_before]' stdout | diff "$FIXTURES/kernels.txt" -
    expect 0 run "$FIXTURES"/phases*.ffpack --json
    records 'map(.stage) | unique' '["locals","sgpr-spills","vgpr-spills"]'
    expect 0 explain "$FIXTURES"/phases*.ffpack two_histograms --json
    records 'map(select(.stage == "locals") | .frame_after)' '[1024]'
}

run_tests
