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

test_a_broker_takes_all_the_descriptors_that_it_may() {
    prlimit --nofile=8: "$FRAMEFOLD" broker --listen ipc://socket 2>broker.log &
    await broker.log 'listening on'
    expect 0 status --broker ipc://socket
}

test_no_file_takes_the_place_of_a_closed_stream() {
    "$FRAMEFOLD" broker --listen ipc://socket <&- >&- 2>&- &
    await /proc/$!/maps data.mdb
    [[ $(readlink /proc/$!/fd/{0,1,2} | uniq) == /dev/null ]]
}

test_llc_fails_though_its_parent_ignores_children() {
    cat >llc <<'END'
#!/bin/bash
[[ $1 == --version ]] && exec llc-22 --version
cat "$PHASES"
exit 3
END
    chmod +x llc
    echo 'target triple = "amdgcn-amd-amdhsa"' >k.ll
    trap '' CHLD
    expect 1 run k.ll --llc ./llc --mcpu gfx900 --stage locals
    has stderr 'ended with status 3'
}

test_a_store_works_in_a_small_address_space() {
    # ASan itself needs terabytes.
    [[ $(ldd "$FRAMEFOLD") != *libasan* ]] || return 0
    ulimit -v $((2 << 20))
    expect 0 run "$PHASES" -j 1
    expect 0 lookup "$PHASES" -j 1
}

# within MIB ARGUMENT... does its work, or says that it cannot. It adds its status to `statuses`.
within() {
    local status=0
    timeout 60 prlimit --as=$(($1 << 20)) "$FRAMEFOLD" "${@:2}" >stdout 2>stderr || status=$?
    ((status == 0)) || has stderr '^framefold: .*(ulimit -v|Cannot allocate memory)'
    statuses+=$status
}

test_threads_fit_the_address_space_or_the_command_says_so() {
    [[ $(ldd "$FRAMEFOLD") != *libasan* ]] || return 0
    local corpus=$CAPTURED/llvm22 command limit statuses
    expect 0 run "$corpus" -o wanted --no-cache
    for command in "run $corpus -o out --label a" "check $corpus wanted" "pack $corpus -o pack"; do
        statuses=
        for limit in 24 40 70 100 400 1000; do
            rm -rf store
            # shellcheck disable=SC2086
            within "$limit" $command -j16
        done
        [[ $statuses =~ ^[02]{4}00$ ]] || fail "$command gave $statuses"
    done
    diff -r wanted out
    truncate -s 1G huge.mir
    statuses=
    within 400 pack huge.mir -o unfinished/pack
    [[ $statuses == 2 && -z $(ls -A unfinished) ]]
}

run_tests
