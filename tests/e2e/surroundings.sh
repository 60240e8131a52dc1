#!/bin/bash
# The program under limits and odd parents, and the library inside a host. LIBRARY_HOST is library/host.c.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

: "${LIBRARY_HOST:?}"
export FRAMEFOLD_STORE=store

host() {
    "$LIBRARY_HOST" "$1" "$PHASES" >stdout 2>stderr || fail "the host ended with $? in $1"
    lacks stderr .
}

test_a_host_may_exit_with_a_client_open() {
    host never-stop
    rm -r store
    host stop-during-exit
    expect 0 lookup "$PHASES"
}

test_a_host_keeps_its_signals_and_its_seed() {
    host sigwait
    host fork
    host seed
}

test_too_few_descriptors_are_an_error() {
    local limit status statuses=
    for limit in {8..30}; do
        status=0
        prlimit --nofile="$limit" "$FRAMEFOLD" run "$PHASES" >stdout 2>stderr || status=$?
        ((status == 0)) || has stderr 'Too many open files$'
        ((status <= 2)) || fail "$limit descriptors gave status $status"
        statuses+=$status
    done
    [[ $statuses == 2*0 ]]
    ulimit -n 50
    host too-many
    has stdout 'Too many open files$'
}

test_a_store_works_in_a_small_address_space() {
    # ASan itself needs terabytes.
    [[ $(ldd "$FRAMEFOLD") != *libasan* ]] || return 0
    ulimit -v $((2 << 20))
    expect 0 run "$PHASES" -j 1
    expect 0 lookup "$PHASES" -j 1
}

run_tests
