#!/bin/bash
# Whatever goes wrong around the plugin, the compiler gives the usual object and at most one warning.
# shellcheck source=plugin/harness.sh
source "$(dirname "$0")/plugin/harness.sh"

: "${DYING_WORKER:?}" "${STOPPED_WRITER:?}"
LOST='k.ll: the label .lost. is not written: '

# compile [WRAPPER...] is clang with the plugin. The object goes through a pipe, which no size limit touches.
compile() {
    "$@" clang-22 -O2 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -fno-crash-diagnostics -c k.ll -o - \
        ${PLUGIN:+-fplugin="$PLUGIN"} 2>stderr | cat
}

# Leaves the object that the plugin should give as wanted.o.
prepare() {
    to_ir gfx900 "${1:-$CASES/small-inside-large.cl}" -o k.ll
    compile >wanted.o
    is_quiet
    PLUGIN='' compile >plain.o
    ! cmp -s plain.o wanted.o || fail 'the plugin changes nothing here'
}

prepare_with_spills() {
    cat "$ROOT/tests/kernels/spills.cl" "$CASES/small-inside-large.cl" >both.cl
    prepare both.cl
}

# gives_the_same_object [WRAPPER...]
gives_the_same_object() {
    compile "$@" >k.o || fail "the compiler failed under: $*"
    cmp wanted.o k.o
}

# is_unaffected [WRAPPER...]
is_unaffected() {
    gives_the_same_object "$@"
    is_quiet
}

# loses_its_label CAUSE [WRAPPER...]: and without a label, nothing is amiss.
loses_its_label() {
    is_unaffected "${@:2}"
    FRAMEFOLD_LABEL=lost gives_the_same_object "${@:2}"
    warns_once "$LOST$1"
}

# keeps_its_label [WRAPPER...]
keeps_its_label() {
    is_unaffected "$@"
    FRAMEFOLD_LABEL=kept is_unaffected "$@"
    expect 0 label remove kept
}

# For a fault that the child may or may not survive.
keeps_its_label_or_warns() {
    is_unaffected "$@"
    FRAMEFOLD_LABEL=lost gives_the_same_object "$@"
    if [[ -s stderr ]]; then warns_once "$LOST"; else expect 0 label remove lost; fi
}

# Sets `broker`.
start_broker() {
    export FRAMEFOLD_BROKER=ipc://$PWD/socket
    "$FRAMEFOLD" broker --listen "$FRAMEFOLD_BROKER" --store fleet 2>broker.log &
    broker=$!
    await broker.log 'listening on'
}

# From now on the plugin is a copy in this folder, with no program beside it.
copy_plugin() {
    mkdir -p own/lib
    cp "$PLUGIN" "${PLUGIN%.so}-core.so" own/lib
    PLUGIN=$PWD/own/lib/${PLUGIN##*/}
}

# child_is SCRIPT puts a shell script in the place of `framefold`. It leaves its process id in child.pid.
child_is() {
    printf '#!/bin/sh\necho $$ >child.pid\n%s\n' "$1" >own/lib/framefold
    chmod +x own/lib/framefold
}

test_the_compiler_gets_no_thread_socket_store_or_signal_handler() {
    prepare
    local trace=(strace -qq -e 'trace=clone,clone3,fork,vfork,socket,socketpair,rt_sigaction,openat,wait4' -o)
    PLUGIN='' compile "${trace[@]}" plain.log >plain.o
    export FRAMEFOLD_BROKER=ipc://$PWD/nobody
    is_unaffected "${trace[@]}" folded.log
    lacks folded.log '^(clone|v?fork|socket)|[.]mdb'

    FRAMEFOLD_BROKER='' FRAMEFOLD_LABEL=kept FRAMEFOLD_CAPTURE=captured is_unaffected "${trace[@]}" labelled.log
    is 1 grep -Ec '^(clone|v?fork)' labelled.log
    is 1 grep -c '^wait4.*WIFEXITED' labelled.log
    lacks labelled.log 'CLONE_THREAD|^socket|[.]mdb|ffpack'
    is "$(grep -c ^rt_sigaction plain.log)" grep -c ^rt_sigaction labelled.log
}

test_a_limit_on_memory() {
    prepare
    local too_few=64 enough=1024 mebibytes
    while ((enough - too_few > 1)); do
        mebibytes=$(((too_few + enough) / 2))
        if PLUGIN='' compile prlimit --core=0 --as=$((mebibytes << 20)) >plain.o; then
            enough=$mebibytes
        else
            too_few=$mebibytes
        fi
    done
    # The plugin's own code and data must fit as well.
    for mebibytes in $((enough + 2)) $((enough + 16)) $((enough + 100)) 700 4096; do
        keeps_its_label_or_warns prlimit --core=0 --as=$((mebibytes << 20))
    done
}

test_a_limit_on_memory_that_the_store_exceeds() {
    prepare
    keeps_its_label
    truncate -s 5G cache/framefold/data.mdb
    keeps_its_label_or_warns prlimit --core=0 --as=$((4096 << 20))
}

test_a_limit_on_processes() {
    prepare
    copy_plugin
    cp "$FRAMEFOLD" own/lib
    # The limit does not bind root.
    local user=() count
    ((EUID != 0)) || user=(setpriv --reuid=$((100000 + $$)) --regid=65534 --clear-groups)
    chmod -R a+rwX .
    loses_its_label 'cannot start .*framefold: Resource temporarily' "${user[@]}" prlimit --nproc=1
    for count in 2 4 8; do
        keeps_its_label_or_warns "${user[@]}" prlimit --core=0 --nproc=$count
    done
}

test_a_limit_on_the_size_of_files() {
    prepare_with_spills
    loses_its_label '.*File too large' prlimit --fsize=1024
    FRAMEFOLD_CAPTURE=captured gives_the_same_object prlimit --fsize=1024
    warns_once 'k.ll: nothing is captured: .*File too large'
    is '' find captured -type f
    # Now not even the warning can be written.
    FRAMEFOLD_LABEL=lost is_unaffected prlimit --fsize=0
}

test_a_warning_that_nobody_reads_raises_no_signal() {
    prepare
    FRAMEFOLD_LABEL=lost FRAMEFOLD_BROKER=nonsense gives_the_same_object python3 -c '
import os, signal, sys
reading, writing = os.pipe()
os.dup2(writing, 2)
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
os.execvp(sys.argv[1], sys.argv[1:])'
}

test_a_flipped_bit_in_a_page_header() {
    prepare
    FRAMEFOLD_LABEL=lost is_unaffected
    mv cache/framefold whole
    local page_bytes page at byte warnings=0
    page_bytes=$(getconf PAGESIZE)
    # The bit that tells a leaf, in each page but the two that lead to the others.
    for ((page = 2; page * page_bytes < $(stat -c %s whole/data.mdb) && page < 24; page++)); do
        rm -rf store && cp -r whole store
        at=$((page * page_bytes + 10))
        byte=$(od -An -tu1 -j $at -N 1 store/data.mdb)
        printf '%b' "\\x$(printf %x $((byte ^ 2)))" | dd of=store/data.mdb bs=1 seek=$at conv=notrunc status=none
        FRAMEFOLD_STORE=store FRAMEFOLD_LABEL=lost gives_the_same_object
        [[ -s stderr ]] || continue
        warns_once "$LOST"
        FRAMEFOLD_STORE=store is_unaffected
        ((++warnings))
    done
    ((warnings > 0))
}

test_a_process_that_is_stopped_with_the_write_lock() {
    prepare
    keeps_its_label
    "$STOPPED_WRITER" cache/framefold &
    local writer=$!
    await "/proc/$writer/status" '^State:\s*[Tt]'
    FRAMEFOLD_CAPTURE=captured loses_its_label '.*framefold did not finish in time$'
    kill -CONT $writer
    wait $writer
    keeps_its_label
}

test_a_frozen_and_a_dead_broker() {
    prepare
    start_broker
    keeps_its_label
    kill -STOP "$broker"
    loses_its_label '.*framefold did not finish in time$'
    kill -KILL "$broker"
    wait "$broker" 2>/dev/null || true
    loses_its_label ''
    # The capture does not depend on the label.
    FRAMEFOLD_LABEL=lost FRAMEFOLD_CAPTURE=captured gives_the_same_object
    warns_once "${LOST}[^;]*\$"
    FRAMEFOLD_BROKER='' expect 0 run captured
}

test_a_slow_link() {
    local number
    for number in {100..160}; do
        echo "kernel void k$number(global int *keys) {
            { volatile int table[$number * 2]; table[keys[0]] = keys[1]; }
            volatile int low[$number], high[$number];
            low[keys[4]] = high[keys[5]];
        }"
    done >many.cl
    prepare many.cl
    start_broker
    python3 "$OWN_CASES/slow_link.py" slow socket 50 >slow.log &
    python3 "$OWN_CASES/slow_link.py" slower socket 2000 >slower.log &
    await slow.log listening
    await slower.log listening
    keeps_its_label env FRAMEFOLD_BROKER="ipc://$PWD/slow"
    loses_its_label '' env FRAMEFOLD_BROKER="ipc://$PWD/slower"
}

test_jobs_that_the_broker_has_abandoned() {
    prepare_with_spills
    FRAMEFOLD_CAPTURE=captured is_unaffected
    start_broker
    "$FRAMEFOLD" run captured --passes slot-coloring --no-fallback &>run.log &
    local client=$!
    while [[ -e /proc/$client ]]; do
        "$DYING_WORKER" "$FRAMEFOLD_BROKER" &
        wait -n $client $! || true
    done
    expect 0 status --json
    records 'map(.abandoned > 0)' '[true]'
    keeps_its_label
}

test_unusable_settings() {
    prepare
    touch file
    FRAMEFOLD_STORE=file/store loses_its_label '.*file/store'
    FRAMEFOLD_BROKER=ipc://$PWD/nobody FRAMEFOLD_KEY=absent FRAMEFOLD_BROKER_KEY=absent loses_its_label '.*absent'
    FRAMEFOLD_LABEL=$(printf '%0300d' 0) gives_the_same_object
    warns_once 'k.ll: the label .0*. is not written: .*255'
    FRAMEFOLD_CAPTURE=file/captured FRAMEFOLD_LABEL=kept gives_the_same_object
    warns_once 'k.ll: nothing is captured: file/captured/k.gfx900.ffpack: '
    FRAMEFOLD_CAPTURE=file/captured FRAMEFOLD_STORE=file/store FRAMEFOLD_LABEL=lost gives_the_same_object
    warns_once "$LOST.*; nothing is captured: "

    # A label does not fall back to the local store.
    FRAMEFOLD_BROKER=nonsense loses_its_label '.*nonsense'
    expect 0 label list --json
    records 'map(.label)' '["kept"]'
    truncate -s 5000 cache/framefold/data.mdb
    loses_its_label '.*data.mdb'
}

test_a_child_that_is_missing_frozen_or_killed() {
    prepare
    copy_plugin
    loses_its_label 'cannot start .*/bin/framefold: No such file'
    local fault
    # shellcheck disable=SC2016
    for fault in 'kill -STOP $$:did not finish in time' 'kill -KILL $$:was ended by signal 9' \
        'exit 0:ended without an answer' 'exec >&- 2>&-; kill -STOP $$:was ended by signal 9' 'exec yes no:no'; do
        child_is "${fault%:*}"
        loses_its_label ".*${fault#*:}\$"
        [[ ! -e /proc/$(<child.pid) ]] || fail "the child outlived: $fault"
    done
}

test_a_child_that_reads_none_of_a_large_module() {
    prepare
    # With this name, the records are more than a pipe holds.
    printf 'define void @%s() { ret void }\n' "$(head -c 600000 /dev/zero | tr '\0' f)" >>k.ll
    compile >wanted.o
    FRAMEFOLD_CAPTURE=captured is_unaffected
    copy_plugin
    child_is 'exit 0'
    loses_its_label '.*ended without an answer$'
    # shellcheck disable=SC2016
    child_is 'exec <&-; kill -STOP $$'
    loses_its_label '.*did not finish in time$'
}

test_the_child_ends_by_itself_when_its_compiler_is_gone() {
    mkfifo input
    exec 3<>input
    local status=0
    "$FRAMEFOLD" record <input || status=$?
    ((status == 128 + $(kill -l ALRM)))
}

test_a_compiler_that_ignores_sigchld_or_has_no_input() {
    prepare
    keeps_its_label env --ignore-signal=CHLD
    keeps_its_label <&-
}

test_the_child_refuses_other_input() {
    expect 2 record <<<'text'
    has stderr 'standard input is not what the compiler plugin writes'
    printf '\x08\x02' >input
    expect 2 record <input
    has stderr 'the plugin writes format 2, and this program reads 1'
}

test_a_warning_does_not_fail_a_build_with_werror() {
    touch file
    FRAMEFOLD_LABEL=lost FRAMEFOLD_STORE=file/store opencl -Werror -mcpu=gfx900 -fplugin="$PLUGIN" -S \
        "$CASES/small-inside-large.cl" -o k.s 2>stderr
    warns_once ''
    is 8208 figure ScratchSize k k.s
}

test_a_bad_setting_or_another_llvm_leaves_the_compiler_alone() {
    local case=(-mcpu=gfx900 "$CASES/far-locals.ll")
    FRAMEFOLD_MODE=aply fold "${case[@]}" -o folded.s
    warns_once 'FRAMEFOLD_MODE is .aply.'
    llc-22 "${case[@]}" -o - | cmp - folded.s
    for effort in much -1 10001 4294967297; do
        FRAMEFOLD_EFFORT=$effort fold "${case[@]}" -o unfolded.s
        warns_once "FRAMEFOLD_EFFORT is .$effort."
        cmp folded.s unfolded.s
    done

    llc-19 -load "$PLUGIN" "${case[@]}" -o folded.s 2>stderr
    warns_once 'the plugin was built for LLVM 22.1, and does nothing in LLVM 19.1'
    llc-19 "${case[@]}" -o - | cmp - folded.s
}

test_the_plugin_needs_its_core_beside_it() {
    local case=(-mcpu=gfx900 "$CASES/far-locals.ll")
    ln -s "$PLUGIN" link.so
    PLUGIN=./link.so fold "${case[@]}" -o folded.s
    is_quiet

    cp "$PLUGIN" copy.so
    PLUGIN=./copy.so fold "${case[@]}" -o folded.s
    warns_once '.*/libframefold-llvm-core.so is missing; the plugin does nothing'
    llc-22 "${case[@]}" -o - | cmp - folded.s

    touch libframefold-llvm-core.so
    PLUGIN=./copy.so fold "${case[@]}" -o folded.s
    warns_once '.*/libframefold-llvm-core.so: '
    llc-22 "${case[@]}" -o - | cmp - folded.s
}

test_a_fatal_error_of_the_compiler_ends_it_as_without_the_plugin() {
    cat "$CASES/far-locals.ll" - >k.ll <<'END'
define i32 @unselectable(i32 %x) {
  call void @far(i32 0)
  %dot = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %x, i32 %x, i1 false)
  ret i32 %dot
}
END
    local compile=(timeout 120 clang-22 -O2 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -w -S
        -fno-crash-diagnostics -Xclang -disable-llvm-passes k.ll) plain=0 folded=0
    "${compile[@]}" 2>stderr || plain=$?
    FRAMEFOLD_VERBOSE=1 "${compile[@]}" -fplugin="$PLUGIN" 2>stderr || folded=$?
    has stderr 'far: locals'
    has stderr 'error in backend'
    ((plain != 0 && folded == plain))
}

run_tests
