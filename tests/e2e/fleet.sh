#!/bin/bash
# A broker and workers as processes of their own.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

LOWERED=$CAPTURED/llvm22/sgpr-spills/spills.mir

# Sets `broker` and `endpoint`.
start_broker() {
    "$FRAMEFOLD" broker --listen "$1" --store fleet 2>broker.log &
    broker=$!
    await broker.log 'listening on'
    endpoint=$(sed -n 's/.*listening on //p' broker.log)
}

stop() {
    kill -TERM "$1"
    wait "$1"
}

test_two_workers_on_tcp_give_the_bytes_of_a_local_run() {
    expect 0 run "$CAPTURED" -o local --json
    mv stdout local.json

    start_broker 'tcp://127.0.0.1:*'
    "$FRAMEFOLD" worker --broker "$endpoint" -j 1 2>first.log &
    local first=$!
    FRAMEFOLD_BROKER=$endpoint "$FRAMEFOLD" worker -j 1 2>second.log &
    local second=$!
    await first.log joined
    await second.log joined
    expect 0 run "$CAPTURED" -o remote --json --broker "$endpoint"
    cmp stdout local.json
    diff -r local remote
    stop "$first"
    stop "$second"

    # Hits need no worker.
    FRAMEFOLD_BROKER=$endpoint FRAMEFOLD_STORE=unused expect 0 run "$CAPTURED" -o again --json
    records 'map(.cached) | unique' '[true]'
    diff -r local again
    stop "$broker"
    expect 0 lookup "$CAPTURED" --store fleet
}

test_ipc() {
    start_broker ipc://socket
    "$FRAMEFOLD" worker --broker "$endpoint" &
    local worker=$!
    expect 1 lookup "$PHASES" --broker "$endpoint"
    expect 0 run "$PHASES" --broker "$endpoint"
    expect 0 lookup "$PHASES" --broker "$endpoint"
    stop "$worker"
    stop "$broker"
}

test_without_a_broker_the_work_is_done_locally() {
    expect 0 run "$CAPTURED" -o local --json --no-cache
    expect 0 run "$CAPTURED" -o out --json --broker ipc://absent
    has stderr '^framefold: warning: .*ipc://absent.*; working locally$'
    test "$(grep -c 'working locally' stderr)" = 1
    diff -r local out
    expect 0 lookup "$CAPTURED" --broker ipc://absent

    touch file
    FRAMEFOLD_STORE=./file expect 0 run "$CAPTURED" -o unstored --broker ipc://absent
    has stderr 'working locally and keeping nothing'
    diff -r local unstored
}

test_without_a_worker_the_misses_are_done_locally() {
    expect 0 run "$PHASES" --store fleet
    start_broker ipc://socket
    expect 0 run "$PHASES" "$SPILLS" --json --broker "$endpoint"
    has stderr 'has no worker; working locally'
    records 'map([.stage, .status, .cached]) | unique' '[["locals","ok",true],["vgpr-spills","ok",false]]'
    expect 2 run "$SPILLS" --broker "$endpoint" --no-fallback
    has stderr 'has no worker$'
    stop "$broker"
}

test_without_fallback_nothing_is_written() {
    expect 2 run "$CAPTURED" -o out --json --broker ipc://absent --no-fallback
    has stderr 'ipc://absent'
    test "$(wc -l <stderr)" = 1
    test ! -s stdout
    test -z "$(ls -A out)"
}

test_status_counts_what_happened() {
    start_broker ipc://socket
    "$FRAMEFOLD" worker --broker "$endpoint" -j 2 2>worker.log &
    local worker=$! count
    await worker.log joined
    expect 0 run "$PHASES" --broker "$endpoint" --json
    count=$(wc -l <stdout)
    expect 0 run "$PHASES" --broker "$endpoint"
    expect 0 status --broker "$endpoint" --json
    records '.[0] | [.workers, .queued, .running, .failed, .hit_rate, .jobs_per_second > 0]' '[1,0,0,0,0.5,true]'
    records '.[0] | [.computed, .hits, .misses["new-function"]] | unique' "[$count]"

    kill -KILL "$worker"
    await broker.log 'worker .* is gone'
    FRAMEFOLD_BROKER=$endpoint expect 0 status
    has stdout '^Workers: 0$'
    has stdout "^Hits: $count of $((2 * count)) \(50.0%\)$"
    has stdout '1 workers lost'
    stop "$broker"
    expect 2 status --broker "$endpoint"
    expect 2 status
    has stderr 'needs --broker'
}

# miss_through_the_broker CAUSE: a run on the store `fleet` has that one kind of miss, and repairs it.
miss_through_the_broker() {
    start_broker ipc://socket
    "$FRAMEFOLD" worker --broker "$endpoint" 2>worker.log &
    local worker=$! count
    expect 0 run "$LOWERED" -o again --broker "$endpoint" --no-fallback --json
    records 'map(.miss // empty) | unique' "[\"$1\"]"
    count=$(jq -s 'map(.miss // empty) | length' stdout)
    diff -r first again
    expect 0 status --broker "$endpoint"
    has stdout "^Misses: $count $1$"
    stop "$worker"
    stop "$broker"
}

test_an_evicted_result_is_explained() {
    expect 0 run "$LOWERED" -o first --store fleet
    expect 0 cache trim --max-size 1 --store fleet
    expect 0 cache trim --max-size 1G --store fleet
    miss_through_the_broker evicted
    expect 0 lookup "$LOWERED" --store fleet
}

test_a_damaged_result_is_explained_and_replaced() {
    expect 0 run "$LOWERED" -o first --store fleet --label first
    # An outcome begins with Zstandard's magic number. So would a memo, but a run with a label keeps none.
    LC_ALL=C sed -i 's/\x28\xb5\x2f\xfd/XXXX/g' fleet/data.mdb
    expect 1 cache verify --store fleet
    miss_through_the_broker damaged
    expect 0 cache verify --store fleet
}

test_a_port_in_use_is_named() {
    start_broker 'tcp://127.0.0.1:*'
    expect 2 broker --listen "$endpoint"
    has stderr "$endpoint"
    stop "$broker"
}

run_tests
