#!/bin/bash
# Whatever goes wrong around the plugin, the compiler gives a right object and one warning.
# shellcheck source=plugin/harness.sh
source "$(dirname "$0")/plugin/harness.sh"

# Leaves the object that the plugin should give as wanted.o.
prepare() {
    to_ir gfx900 "$CASES/small-inside-large.cl" -o k.ll
    fold -filetype=obj k.ll -o wanted.o
    is_quiet
}

gives_the_same_object() {
    fold -filetype=obj k.ll -o k.o
    cmp wanted.o k.o
}

test_a_label_does_not_fall_back_from_a_bad_endpoint() {
    prepare
    FRAMEFOLD_BROKER=nonsense FRAMEFOLD_LABEL=lost gives_the_same_object
    warns_once 'k.ll: .*the label .lost. is not written: .*nonsense'
    expect 0 label list --json
    records length 0
}

test_a_warning_does_not_fail_a_build_with_werror() {
    touch file
    FRAMEFOLD_LABEL=lost FRAMEFOLD_STORE=file/store opencl -Werror -mcpu=gfx900 -fplugin="$PLUGIN" -S \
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
