#!/bin/bash
# Whatever goes wrong around the plugin, the compiler gives a right object and one warning.
# shellcheck source=plugin/harness.sh
source "$(dirname "$0")/plugin/harness.sh"

# Leaves the object that the plugin should give as wanted.o, and a warm store.
prepare() {
    to_ir gfx900 "$CASES/small-inside-large.cl" -o k.ll
    fold -filetype=obj k.ll -o wanted.o
    is_quiet
}

gives_the_same_object() {
    fold -filetype=obj k.ll -o k.o
    cmp wanted.o k.o
}

test_a_warm_store_and_a_broker_give_the_same_object() {
    prepare
    export FRAMEFOLD_VERBOSE=1
    gives_the_same_object
    has stderr 'k: locals: .* hit$'

    export FRAMEFOLD_BROKER=ipc://$PWD/socket
    "$FRAMEFOLD" broker --listen "$FRAMEFOLD_BROKER" --store fleet 2>broker.log &
    "$FRAMEFOLD" worker -j 1 2>worker.log &
    await worker.log joined
    FRAMEFOLD_LABEL=remote gives_the_same_object
    has stderr 'k: locals: .* miss$'
    lacks stderr warning
    expect 0 label list --json
    records 'map([.label, .entries])' '[["remote",6]]'
    jobs -p | xargs kill
    wait
}

test_a_dead_broker_gives_the_same_object_and_one_warning() {
    prepare
    FRAMEFOLD_BROKER=ipc://$PWD/nobody FRAMEFOLD_LABEL=lost gives_the_same_object
    warns_once 'k.ll: .*nobody.*working locally; the label .lost. is not written$'
}

test_unusable_settings_give_the_same_object_and_one_warning() {
    prepare
    touch file
    FRAMEFOLD_STORE=file/store gives_the_same_object
    warns_once 'k.ll: .*file/store.*keeping nothing$'
    FRAMEFOLD_STORE=file/store FRAMEFOLD_LABEL=lost gives_the_same_object
    warns_once 'k.ll: .*keeping nothing; the label .lost. is not written$'
    FRAMEFOLD_BROKER=nonsense gives_the_same_object
    warns_once 'k.ll: .*nonsense.*working locally$'
    FRAMEFOLD_CAPTURE=file/captured gives_the_same_object
    warns_once 'k.ll: nothing is captured: file/captured/k.gfx900.ffpack: '
    FRAMEFOLD_LABEL=$(printf '%0300d' 0) gives_the_same_object
    warns_once 'k.ll: the label .0*. is not written: .*255'

    truncate -s 5000 cache/framefold/data.mdb
    gives_the_same_object
    warns_once 'k.ll: .*keeping nothing$'
}

test_a_label_does_not_fall_back_from_a_bad_endpoint() {
    prepare
    FRAMEFOLD_BROKER=nonsense FRAMEFOLD_LABEL=lost gives_the_same_object
    warns_once 'k.ll: .*the label .lost. is not written$'
    expect 0 label list --json
    records length 0
}

test_a_warning_does_not_fail_a_build_with_werror() {
    FRAMEFOLD_STORE=/dev/null/store opencl -Werror -mcpu=gfx900 -fplugin="$PLUGIN" -S \
        "$CASES/small-inside-large.cl" -o k.s 2>stderr
    warns_once ''
    is 8208 figure ScratchSize k k.s
}

test_an_unknown_mode_or_another_llvm_leaves_the_compiler_alone() {
    local case=(-mcpu=gfx900 "$CASES/far-locals.ll")
    FRAMEFOLD_MODE=aply fold "${case[@]}" -o folded.s
    warns_once 'FRAMEFOLD_MODE is .aply.'
    llc-22 "${case[@]}" -o - | cmp - folded.s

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

# with_forged KIND MODULE compiles the module to folded.s, with a store of forged results.
with_forged() {
    [[ -d captured ]] || FRAMEFOLD_CAPTURE=captured fold "$2" -o /dev/null
    "$FORGE_RESULTS" "$1" captured/*.ffpack "$1"
    FRAMEFOLD_STORE=$1 fold "$2" -o folded.s
}

test_locals_with_a_bad_result_are_left_to_llvm() {
    to_ir gfx900 "$CASES/small-inside-large.cl" -o k.ll
    llc-22 k.ll -o plain.s
    local kind reason
    for kind in 'overlapping:its result is not proved' 'fixed:.*a change that the plugin cannot make' \
        'garbled:.*edits' 'failed:the worker gave up'; do
        IFS=: read -r kind reason <<<"$kind"
        with_forged "$kind" k.ll
        warns_once "k.ll: k is compiled without framefold's layout: $reason"
        cmp plain.s folded.s
    done
}

test_spill_slots_with_a_bad_result_share_nothing() {
    to_ir gfx900 "$ROOT/tests/kernels/spills.cl"
    llvm-extract-22 --func=filter_rounds spills.ll -o k.bc
    with_forged overlapping k.bc
    warns_once 'k.bc: filter_rounds is compiled without .*not proved'
    llc-22 -disable-ssc k.bc -o - | cmp - folded.s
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
    lacks stderr 'dangling|zmq'
    ((plain != 0 && folded == plain))
}

# The signals that a process catches, without those that glibc keeps for its threads.
caught_signals() {
    echo $((16#$(sed -n 's/^SigCgt:\s*//p' "/proc/$1/status") & 0x7fffffff))
}

test_the_compiler_keeps_its_signals() {
    mkfifo input
    llc-22 input -o k.s &
    local plain=$!
    exec 3>input
    local wanted
    wanted=$(caught_signals $plain)
    exec 3>&-

    # It waits for the broker, with its threads running.
    FRAMEFOLD_BROKER=ipc://$PWD/nobody llc-22 -load "$PLUGIN" -mcpu=gfx900 "$CASES/far-locals.ll" -o k.s &
    local folded=$! status=0 task
    await "/proc/$folded/status" '^Threads:\s*[3-9]'
    kill -STOP $folded
    is "$wanted" caught_signals $folded
    for task in "/proc/$folded/task/"*; do
        [[ $task == */$folded ]] || ((16#$(sed -n 's/^SigBlk:\s*//p' "$task/status") >> ($(kill -l TERM) - 1) & 1))
    done
    kill -TERM $folded
    kill -CONT $folded
    wait $folded || status=$?
    ((status == 143))
}

run_tests
