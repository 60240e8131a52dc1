#!/bin/bash
# A store that is locked, damaged, removed, or on a network file system.
# FIRST_FLIP and FLIPS choose the seeds of the damage.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

: "${STOPPED_WRITER:?}" "${NETWORK_DISK:?}"
export FRAMEFOLD_STORE=store

stop_a_writer() {
    "$STOPPED_WRITER" store &
    writer=$!
    await "/proc/$writer/status" '^State:\s+T'
}

start_broker() {
    "$FRAMEFOLD" broker --listen ipc://socket 2>broker.log &
    await broker.log 'listening on'
    "$FRAMEFOLD" worker --broker ipc://socket 2>worker.log &
    await worker.log joined
}

goes_on_uncached() {
    expect 0 run "$SPILLS" -o reference --no-cache
    expect 0 run "$SPILLS" -o out
    diff -r reference out
    has stderr 'warning: .*keeps it locked'
    test "$(grep -c warning stderr)" = 1
}

test_a_stopped_writer_costs_one_warning() {
    expect 0 run "$PHASES" --label old
    stop_a_writer
    expect 0 lookup "$PHASES"
    expect 0 stats --label old
    expect 0 cache verify
    goes_on_uncached
    expect 1 run "$PHASES" --label new
    has stderr 'label is incomplete: .*keeps it locked'
    expect 2 cache clear
    has stderr 'keeps it locked'
}

test_a_store_that_cannot_get_its_tables_is_done_without() {
    mkdir store
    stop_a_writer
    goes_on_uncached
}

test_a_process_that_is_stopped_while_it_opens_is_not_waited_for() {
    expect 0 run "$PHASES"
    exec 9<store/data.mdb
    flock 9
    goes_on_uncached
}

test_a_broker_answers_beside_a_stopped_writer_and_recovers() {
    expect 0 run "$PHASES"
    start_broker
    stop_a_writer
    expect 1 run "$SPILLS" --broker ipc://socket --no-fallback --label new
    has stderr 'label is incomplete: .*keeps it locked'
    await broker.log 'keeps it locked'
    expect 0 lookup "$PHASES" --broker ipc://socket --no-fallback
    kill -CONT "$writer"
    wait "$writer"
    expect 0 run "$SPILLS" --broker ipc://socket --no-fallback --label new
    expect 0 stats --label new
}

# refuses_labels_after COMMAND...
refuses_labels_after() {
    start_broker
    expect 0 run "$PHASES" --broker ipc://socket --label old
    "$@"
    await broker.log 'data.mdb was removed or replaced'
    expect 1 run "$SPILLS" --broker ipc://socket --no-fallback --label new
    has stderr 'label is incomplete: .*data.mdb was removed or replaced'
}

test_a_broker_tells_that_its_file_was_removed() {
    refuses_labels_after rm store/data.mdb
}

test_a_broker_tells_that_its_folder_was_removed() {
    refuses_labels_after rm -r store
}

test_a_broker_tells_that_its_file_was_replaced() {
    expect 0 run "$PHASES" --store other
    refuses_labels_after mv other/data.mdb store
}

test_a_store_on_a_network_file_system_must_be_named() {
    unset FRAMEFOLD_STORE
    local -x LD_PRELOAD=$NETWORK_DISK ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0
    expect 2 run "$PHASES"
    has stderr 'network file system.*set FRAMEFOLD_STORE'
    expect 2 cache info
    expect 2 broker --listen ipc://socket
    test ! -e cache/framefold/data.mdb
    expect 0 run "$PHASES" --no-cache
    expect 0 run "$PHASES" --store named
    FRAMEFOLD_STORE=$PWD/cache/framefold expect 0 run "$PHASES"
}

# attempt ARGUMENT... sets `status`, which is 2 only with a message about the store.
attempt() {
    status=0
    timeout -s KILL 60 "$FRAMEFOLD" "$@" >stdout 2>stderr || status=$?
    ((status <= 2)) || fail "$flip: $1 ended with $status"
    ((status < 2)) || grep -Eq 'store|damaged' stderr || fail "$flip: $1 did not say why it failed"
}

test_a_flipped_bit_gives_no_signal_no_hang_and_no_wrong_result() {
    local inputs=("$CAPTURED/llvm22") seed flip status verdict troubles=0
    # LMDB may copy past a damaged page. ASan would end the program there, before our own handler can.
    local -x ASAN_OPTIONS=${ASAN_OPTIONS-}:replace_intrin=0
    expect 0 run "${inputs[@]}" -o reference --no-cache
    expect 0 run "$PHASES" "$CAPTURED/llvm22/copies" "$CAPTURED/llvm22/sgpr-spills"
    expect 0 run "$PHASES" --label old
    # So the run has hits, writes, and evicts.
    expect 0 cache info --json
    expect 0 cache trim --max-size "$(jq .size stdout)"
    expect 0 run "$SPILLS" --label old
    expect 0 stats --label old --json
    mv stdout stats.json
    mv store whole
    for ((seed = ${FIRST_FLIP:-0}; seed < ${FIRST_FLIP:-0} + ${FLIPS:-60}; seed++)); do
        rm -rf store out
        cp -r whole store
        flip="seed $seed, $(python3 "$ROOT/tests/store/flip_bit.py" store/data.mdb "$seed")"
        attempt cache verify
        verdict=$status
        attempt stats --label old --json
        ((verdict != 0)) || cmp -s stdout stats.json || fail "$flip: verify passed, but stats differs"
        attempt run "${inputs[@]}" -o out
        ((status == 2)) || diff -r reference out || fail "$flip: the output is wrong"
        if ((status != 0)) || grep -q 'the store' stderr; then
            ((verdict != 0 && ++troubles)) || fail "$flip: verify passed, but run did not"
        fi
    done
    echo "$troubles flips troubled a run"
    ((troubles > 0))
}

run_tests
