#!/bin/bash
# The plugin where the linker generates the code, and its warning where it would be idle.
# shellcheck source=plugin/harness.sh
source "$(dirname "$0")/plugin/harness.sh"

FOR_LINKER=-mllvm=-load=$PLUGIN
OFFLOADED=(-Xoffload-linker "$FOR_LINKER")
TABLES=$OWN_CASES/tables.hip

# These leave their messages in the file stderr.
hip() {
    clang-22 -O3 --offload-arch=gfx900 -nogpuinc -nogpulib -no-hip-rt -fno-hip-new-launch-api -fPIC \
        -Qunused-arguments "$@" 2>stderr || fail "clang $* failed"
}

cl() {
    opencl -mcpu=gfx900 "$@" "$CASES/small-inside-large.cl" 2>stderr || fail "clang $* failed"
}

# folds_as MODULE FLAG...: with the flag for the linker, the kernel is folded and recorded as that module.
folds_as() {
    export FRAMEFOLD_LABEL=$*
    hip -fplugin="$PLUGIN" "${OFFLOADED[@]}" "${@:2}" "$TABLES"
    is_quiet
    rows locals module function frame_after scratch | grep ' tables ' >row
    is "$1 tables 4000 4016" cat row
}

test_a_linked_module_is_folded_and_named_after_its_output() {
    mkdir out
    folds_as out/libone -fgpu-rdc -shared -o out/libone.so
    folds_as out/libtwo -fgpu-rdc --offload-new-driver -shared -oout/libtwo.so
    folds_as a -fgpu-rdc -shared
    folds_as out/full -foffload-lto -c -o out/full.o
    folds_as out/thin -foffload-lto=thin -c --output=out/thin.o
    folds_as tables -foffload-lto -c
    folds_as tables --offload-new-driver -c
    echo '-o out/listed.o' >arguments
    folds_as out/listed --offload-new-driver -c @arguments
}

test_the_flag_on_a_separate_link_is_all_that_it_takes() {
    hip -fgpu-rdc -c "$TABLES"
    export FRAMEFOLD_LABEL=linked
    hip -fgpu-rdc --hip-link -shared "${OFFLOADED[@]}" tables.o -o libt.so
    is_quiet
    is 'libt tables 4016' rows locals module function scratch
}

test_opencl_with_lto() {
    export FRAMEFOLD_LABEL=lto
    cl -flto -fplugin="$PLUGIN" -Wl,"$FOR_LINKER" -o linked.hsaco
    is_quiet
    rows locals module function scratch >found
    has found '^linked k 8208$'
}

# Twelve kernels, which lld spreads over eight partitions.
link_many() {
    local number
    for number in {10..21}; do
        sed "/on_the_host/,\$d; s/tables/tables$number/; s/look_up/look_up$number/; s/1000/10$number/" "$TABLES"
    done >many.hip
    hip -fgpu-rdc -shared "${OFFLOADED[@]}" many.hip -o libmany.so
}

test_the_partitions_of_a_link_make_one_module() {
    export FRAMEFOLD_LABEL=many FRAMEFOLD_CAPTURE=captured
    link_many
    link_many # replaces the first
    is_quiet
    is "$(printf 'libmany tables%d\n' {10..21})" rows locals module function
    is captured/libmany.gfx900.ffpack find captured -type f
    FRAMEFOLD_LABEL='' expect 0 run captured --json
    records '[length, (map(.function) | unique | length)]' '[36,12]'
}

test_the_partitions_of_a_link_warn_once() {
    FRAMEFOLD_LABEL=lost FRAMEFOLD_BROKER=ipc://$PWD/nobody link_many
    warns_once 'libmany.so: the label .lost. is not written: '
    FRAMEFOLD_MODE=aply link_many
    warns_once 'FRAMEFOLD_MODE is .aply.'
}

# asks_for FLAGS: the one warning ends with them.
asks_for() {
    warns_once 'the linker generates this code'
    [[ $(<stderr) == *" $1-mllvm=-load=$(realpath "$PLUGIN")" ]] || fail "it does not ask for $1"
}

test_it_asks_for_the_flag_that_the_linker_needs() {
    local flags
    for flags in -fgpu-rdc -foffload-lto --offload-new-driver '-fgpu-rdc --offload-arch=gfx1100,gfx1030' \
        '-fgpu-rdc -save-temps' '-fgpu-rdc --cuda-device-only'; do
        # shellcheck disable=SC2086
        hip -Werror -fplugin="$PLUGIN" $flags -c "$TABLES"
        asks_for '-Xoffload-linker '
    done
    cl -fplugin="$PLUGIN" -flto -c
    asks_for -Wl,
    cl -fplugin="$PLUGIN" -flto=thin -o k.hsaco
    asks_for -Wl,
    echo -flto >arguments
    cl -fplugin="$PLUGIN" @arguments -c
    asks_for -Wl,
}

test_it_says_where_it_cannot_run() {
    echo 'define amdgpu_kernel void @k() { ret void }' >k.ll
    llc-22 -load "$PLUGIN" -mtriple=amdgcn-amd-amdhsa -enable-new-pm -stop-after=finalize-isel k.ll 2>stderr
    warns_once 'the plugin does nothing under -enable-new-pm'
    clang-22 -cc1 -triple spirv64-amd-amdhsa -O2 -emit-llvm-bc -load "$PLUGIN" -x c /dev/null -o k.bc 2>stderr
    warns_once 'code for amdgcnspirv is generated when the program runs'
}

test_it_is_silent_where_it_works_or_is_not_wanted() {
    local flags
    for flags in '' -save-temps -flto '-fgpu-rdc -O0' '-fgpu-rdc --cuda-host-only' '-fgpu-rdc -fno-gpu-rdc' \
        '-fgpu-rdc -emit-llvm' '-fgpu-rdc -E' '-fgpu-rdc --cuda-device-only -S -emit-llvm' \
        '--offload-new-driver --cuda-device-only'; do
        # shellcheck disable=SC2086
        hip -fplugin="$PLUGIN" $flags -c "$TABLES" >output
        is_quiet
    done
    for flags in '' '-flto -c -O0' '-flto -fno-lto -c' '-flto -c -emit-llvm' '-flto -fsyntax-only'; do
        # shellcheck disable=SC2086
        cl -fplugin="$PLUGIN" $flags
        is_quiet
    done
    clang-22 -O2 -flto -fplugin="$PLUGIN" -c -x c /dev/null -o host.o 2>stderr
    is_quiet
    fold -mcpu=gfx900 -enable-new-pm=0 "$CASES/far-locals.ll" -o k.s
    is_quiet
}

run_tests
