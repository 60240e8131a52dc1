#!/bin/bash
# A broker and workers as processes of their own.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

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

test_without_an_answer_nothing_is_written() {
    expect 2 run "$CAPTURED" -o out --json --broker ipc://absent
    has stderr 'ipc://absent'
    test "$(wc -l <stderr)" = 1
    test ! -s stdout
    test -z "$(ls -A out)"
}

test_a_port_in_use_is_named() {
    start_broker 'tcp://127.0.0.1:*'
    expect 2 broker --listen "$endpoint"
    has stderr "$endpoint"
    stop "$broker"
}

run_tests
