#!/bin/bash
# The released commit's client and worker, which build.sh made as RELEASED, work through today's broker.
# shellcheck source=survey.sh
source "$(dirname "$0")/survey.sh"

[[ -x ${RELEASED:?} ]] || exit 77

released() {
    FRAMEFOLD=$RELEASED "$@"
}

# The variables say where the broker is, and which keys the client has.
use_the_fleet() {
    local inputs=$CAPTURED/llvm22
    released expect 0 run "$inputs" -o local --json --store local-store --label nightly
    mv stdout local.json
    released expect 0 stats --label nightly --json --store local-store
    mv stdout local-stats.json

    released expect 1 lookup "$inputs" --json --no-fallback
    records 'map(.status) | unique' '["miss"]'
    released expect 0 run "$inputs" -o remote --json --no-fallback --label nightly
    diff -r local remote
    records 'map(del(.miss))' "$(jq -sc 'map(del(.miss))' local.json)"
    released expect 0 run "$inputs" -o again --json --no-fallback --label again
    records 'map(.cached) | unique' '[true]'
    diff -r local again
    released expect 0 lookup "$inputs" --no-fallback

    released expect 0 status --json
    records 'map([.workers, .queued, .running, .failed, .peers_refused])' '[[1,0,0,0,0]]'
    records 'map([.computed, .hits > 0])' "$(jq -sc '[[(map(.hash) | unique | length), true]]' local.json)"

    released expect 0 stats --label nightly --json
    cmp stdout local-stats.json
    released expect 0 stats --label nightly --html -
    has stdout '<svg'
    released expect 0 diff nightly again --fail-on-growth 0
    released expect 0 label remove again
    released expect 0 label list --json
    records 'map(.label)' '["nightly"]'
    expect 0 stats --label nightly --json
    records 'map(.frame_after)' "$(jq -c '[.frame_after]' local-stats.json)"
}

test_plain_tcp() {
    start_broker --store fleet
    export FRAMEFOLD_BROKER=$endpoint
    released start_worker -j 1
    use_the_fleet
    stop "$worker"
    stop "$broker"
}

test_with_keys() {
    copy_keys
    start_broker --store fleet --key broker.key --clients alice.pub --workers node.pub
    export FRAMEFOLD_BROKER=$endpoint FRAMEFOLD_KEY=alice.key FRAMEFOLD_BROKER_KEY=broker.pub
    released start_worker -j 1 --key node.key
    use_the_fleet
    stop "$worker"
    stop "$broker"
}

run_tests
