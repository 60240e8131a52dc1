#!/bin/bash
# A fleet under faults and under load. tools/soak has the long versions. Frozen workers stand in for slow jobs.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=../../tools/soak/fleet.sh
source "$ROOT/tools/soak/fleet.sh"

# start_run OUTPUT [ARGUMENT...] sets `client`.
start_run() {
    "$FRAMEFOLD" run "${@:2}" "$CAPTURED" -o "$1" -j 1 --broker "$endpoint" >"$1.log" 2>&1 &
    client=$!
}

# start_stalled_run [OPTION...] returns when each worker is frozen with two jobs of the run `out`. A frozen
# worker soon gets no more jobs, so the run waits at a pipe until the very moment.
start_stalled_run() {
    mkfifo gate.mir
    start_run out gate.mir "$@"
    eventually holds ".workers == ${#workers[@]}"
    { kill -STOP "${workers[@]}" && cat "$PHASES"; } >gate.mir
    eventually holds '.running == 2 * .workers and .running > 0'
}

# finish_run OUTPUT
finish_run() {
    wait "$client" || fail "the run ended with $?: $(cat "$1.log")"
    [[ -d right ]] || expect 0 run "$CAPTURED" -o right --no-cache
    diff -r -x gate.mir right "$1"
}

finish_fleet() {
    slay TERM "$broker"
    verify_store
    stop_fleet
}

test_jobs_of_a_killed_a_frozen_and_a_cut_off_worker_are_done_by_others() {
    start_broker
    start_relay
    start_worker 0
    start_worker 1
    start_worker 2 "$relayed"
    start_stalled_run --no-fallback
    slay KILL "${workers[0]}"
    close_link
    kill -CONT "${workers[2]}"
    eventually holds '.workers_lost >= 2'
    start_relay
    finish_run out
    holds '.workers_lost == 3 and .requeued >= 6 and .abandoned == 0'

    kill -CONT "${workers[1]}"
    eventually holds '.workers == 2'
    finish_fleet
}

test_a_run_outlives_a_killed_broker_and_a_stopped_one() {
    start_broker
    start_worker 0
    start_stalled_run --no-fallback
    restart_broker KILL
    eventually holds '.queued > 0'
    restart_broker TERM
    kill -CONT "${workers[0]}"
    finish_run out
    finish_fleet
}

test_a_run_that_loses_its_broker_for_good_ends_locally() {
    start_broker
    start_worker 0
    start_stalled_run
    slay TERM "$broker"
    finish_run out
    has out.log 'cannot be reached; working locally'
    stop_fleet
}

test_64_workers_compute_each_key_once_for_16_clients() {
    local i clients=() keys megabytes
    start_broker
    for i in {0..63}; do
        start_worker "$i"
    done
    eventually holds '.workers == 64'
    for i in {0..15}; do
        start_run "out$i" --no-fallback
        clients+=("$client")
    done
    for i in {0..15}; do
        client=${clients[i]} finish_run "out$i"
    done
    expect 0 lookup "$CAPTURED" --broker "$endpoint" --json
    keys=$(jq -s 'map(.hash) | unique | length' stdout)
    holds ".computed == $keys and .requeued == 0"
    read -r _ megabytes < <(load_figures "$broker")
    ((megabytes < 256))
    finish_fleet
}

test_a_small_run_does_not_wait_for_a_backlog() {
    start_broker
    start_worker 0
    start_stalled_run --no-fallback
    eventually holds '.queued > 30'
    # The bulk run cannot end now, and supplies no more functions.
    kill -STOP "$client"
    kill -CONT "${workers[0]}"
    expect 0 run "$SPILLS" --no-sharing --broker "$endpoint" --no-fallback
    holds '.clients >= 2' || fail 'the small run waited for the bulk run to be dropped'
    kill -CONT "$client"
    finish_run out
    finish_fleet
}

run_tests
