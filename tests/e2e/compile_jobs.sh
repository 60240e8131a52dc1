#!/bin/bash
# IR on a fleet: the workers run llc, within their operator's limits, and the client does what they do not.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=../../tools/soak/fleet.sh
source "$ROOT/tools/soak/fleet.sh"

# Two machines with the same llc. It logs who ran it and where, and hangs on a module that asks for that.
prepare() {
    mkdir ir ours theirs tmp
    clang-22 -O2 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -S -emit-llvm "$ROOT/tests/kernels/phases.cl" -o ir/k.ll
    cat >ours/llc <<'END'
#!/bin/bash
[[ $1 == --version ]] && exec llc-22 --version
echo "$PWD $$" >>"${0%/*}/calls"
module=$(cat)
[[ $module == *"; hang in ${0%/*}"* ]] && exec sleep 600
exec llc-22 "$@" <<<"$module"
END
    chmod +x ours/llc
    cp ours/llc theirs
    touch {ours,theirs}/calls
    start_broker
}

hire() {
    TMPDIR=$PWD/tmp "$FRAMEFOLD" worker --broker "$endpoint" -j 1 "$@" 2>>workers.log &
    workers+=($!)
    eventually holds ".workers == ${#workers[@]}"
}

on_fleet() {
    expect 0 run ir --llc ours/llc --broker "$endpoint" --json "$@"
}

# calls_are OURS THEIRS
calls_are() {
    local found
    found="$(wc -l <ours/calls) $(wc -l <theirs/calls)"
    [[ $found == "$*" ]] || fail "the client and the workers ran llc $found times, not $*"
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [RS]* ]]
}

test_workers_capture_and_a_second_client_gets_only_hits() {
    prepare
    hire --compiler theirs/llc
    hire --compiler llc-19 --compiler theirs/llc
    expect 0 run ir -o local --json
    mv stdout local.json
    on_fleet -o remote --no-fallback
    cmp stdout local.json
    diff -r local remote
    lacks stderr 'working locally'
    calls_are 0 4
    [[ $(cut -d ' ' -f 1 theirs/calls | grep "^$PWD/tmp/." | sort -u | wc -l) == 4 && -z $(ls tmp) ]]

    XDG_CACHE_HOME=$PWD/second on_fleet -o again
    records 'map(.cached) | unique' '[true]'
    diff -r local again
    calls_are 0 4
    [[ ! -e second/framefold ]]
}

test_without_that_llc_on_a_worker_the_client_captures() {
    prepare
    echo '# another build' >>theirs/llc
    hire --compiler theirs/llc
    on_fleet --no-fallback
    has stderr 'has no worker with this compiler; working locally$'
    calls_are 4 0
    holds '.computed > 0'
    expect 0 lookup ir --llc ours/llc --broker "$endpoint" --no-fallback
    calls_are 4 0
}

test_a_job_can_name_no_path_or_plugin() {
    prepare
    hire --compiler theirs/llc
    local flag
    echo -O2 >options
    for flag in "@$PWD/options" "-info-output-file=$PWD/report" "-load=$PWD/absent.so" \
        -amdgpu-module-splitting-print-module-dotcfg=graph $'-O2\n'; do
        "$FRAMEFOLD" run ir --llc ours/llc --broker "$endpoint" --stage locals --llc-flag "$flag" &>stderr || true
        has stderr 'workers do not take the option'
    done
    calls_are 5 0
    on_fleet --stage locals --llc-flag=-O2 --llc-flag=-amdgpu-sdwa-peephole=0 --mcpu gfx900
    calls_are 5 1
}

test_a_bad_module_has_the_message_of_a_local_run() {
    prepare
    hire --compiler theirs/llc
    sed -i '0,/ ret /s// rte /' ir/k.ll
    expect 1 run ir --json
    mv stdout local.json
    expect 1 run ir --llc ours/llc --broker "$endpoint" --json
    cmp stdout local.json
    calls_are 0 4
}

test_a_wrappers_background_process_is_not_waited_for() {
    prepare
    mkfifo gate
    exec 3<>gate
    cat >wrapper <<END
#!/bin/bash
read -r <$PWD/gate &
exec llc-22 "\$@"
END
    chmod +x wrapper
    expect 0 run ir --llc ./wrapper --llc-timeout 20 --stage locals
}

test_past_a_workers_limits_the_client_does_the_job() {
    prepare
    hire --compiler theirs/llc --time-limit 1
    echo "; hang in $PWD/theirs" >>ir/k.ll
    on_fleet --stage locals
    has stderr 'gave a job back: llc timed out after 1 s; working locally'
    calls_are 1 1
    slay TERM "${workers[0]}"
    workers=()
    hire --compiler llc-22 --memory-limit 1
    expect 0 run ir --broker "$endpoint" --stage copies
    has stderr 'gave a job back: '
}

test_an_upgraded_compiler_stores_nothing_as_the_old_one() {
    prepare
    hire --compiler theirs/llc
    echo '# upgraded' >>theirs/llc
    on_fleet --stage locals
    has stderr 'the compiler has changed since the worker started'
    calls_are 1 1
}

test_llc_ends_when_its_last_client_or_its_worker_does() {
    prepare
    hire --compiler theirs/llc
    echo "; hang in $PWD/theirs" >>ir/k.ll
    local client victim
    for victim in client worker; do
        : >theirs/calls
        "$FRAMEFOLD" run ir --llc ours/llc --broker "$endpoint" --stage locals &>client.log &
        client=$!
        await theirs/calls .
        if [[ $victim == client ]]; then slay KILL "$client"; else slay TERM "${workers[0]}"; fi
        eventually is_gone "$(cut -d ' ' -f 2 theirs/calls)"
    done
    wait "$client"
    calls_are 1 1
}

test_a_silent_broker_is_waited_for_once() {
    start_broker
    start_worker 0
    eventually holds '.workers == 1'
    kill -STOP "$broker"
    expect 0 run "$PHASES" --broker "$endpoint"
    has stderr 'does not answer; working locally'
    expect 0 run "$PHASES" --broker "$endpoint"
    has stderr 'was silent less than a minute ago; working locally'
    touch -d '-61 seconds' framefold-silent-*
    kill -CONT "$broker"
    expect 0 run "$PHASES" --broker "$endpoint"
    lacks stderr 'was silent'
}

test_a_worker_needs_the_compilers_that_it_is_given() {
    expect 2 worker --broker ipc://none --compiler ./absent
    has stderr './absent is no program'
}

run_tests
