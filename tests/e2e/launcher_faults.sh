#!/bin/bash
# framefold-cc in builds, on a fleet and under faults: the object is always the same.
# shellcheck source=launcher/harness.sh
source "$(dirname "$0")/launcher/harness.sh"
# shellcheck source=../../tools/soak/fleet.sh
source "$ROOT/tools/soak/fleet.sh"

: "${LYING_WORKER:?}"
export LLC=clang-22

prepare() {
    copy_source
    FRAMEFOLD_STORE=first build "$@"
    mv k.o wanted.o
}

gives_the_same_object() {
    build "$@"
    cmp wanted.o k.o
}

test_on_a_fleet_with_faults() {
    local plugin=(${PLUGIN:+-fplugin="$PLUGIN"})
    prepare "${plugin[@]}"
    start_broker
    start_worker 0
    start_worker 1
    eventually holds '.workers == 2'
    export FRAMEFOLD_BROKER=$endpoint
    kill -STOP "${workers[@]}"
    gives_the_same_object "${plugin[@]}" &
    local client=$!
    eventually holds '.running > 0'
    slay KILL "${workers[0]}"
    restart_broker KILL
    kill -CONT "${workers[1]}"
    wait "$client"
    lacks stderr 'working locally'
    holds '.computed == 5'
    gives_the_same_object "${plugin[@]}"
    lacks stderr ': miss: '
    slay TERM "$broker"
    gives_the_same_object "${plugin[@]}"
    has stderr 'cannot be reached; working locally'
}

test_with_a_bad_store() {
    prepare
    touch file
    FRAMEFOLD_STORE=file/store gives_the_same_object
    has stderr 'keeping nothing'
    LC_ALL=C sed -i 's/\x28\xb5\x2f\xfd/XXXX/g' first/data.mdb
    FRAMEFOLD_STORE=first gives_the_same_object
    truncate -s 9000 first/data.mdb
    FRAMEFOLD_STORE=first gives_the_same_object
}

test_verifying_names_the_worker() {
    prepare
    FRAMEFOLD_STORE=first FRAMEFOLD_VERIFY=1 gives_the_same_object
    lacks stderr warning
    start_broker
    "$LYING_WORKER" "$endpoint" clang-22 &
    local liar=$!
    eventually holds '.workers == 1'
    export FRAMEFOLD_BROKER=$endpoint
    build
    FRAMEFOLD_VERIFY=1 gives_the_same_object
    has stderr "warning: the cached object of stages, from the worker on .*, process $liar, differs"
}

test_an_idle_worker_stops() {
    start_broker
    expect 0 worker --broker "$endpoint" --exit-when-idle 1
    has stderr 'stopping after 1 s without a job'
    holds '.workers == 0 and .workers_lost == 0'
}

# Each unit takes the compiler a while.
write_slow_source() {
    echo '#include "launcher.inc"
        template <int N> __global__ void slow(float *p) {
            _Pragma("unroll") for (int i = 0; i < '"$1"'; i++) p[i * N] += p[i + 1] / p[i + N];
        }
        template __global__ void slow<2>(float *); template __global__ void slow<3>(float *);
        template __global__ void slow<4>(float *); template __global__ void slow<5>(float *);' >slow.hip
    copy_source
}

# Those that compile a unit for this test.
compilers() {
    local pid
    for pid in $(pgrep -f -- '-cc1 .* -x ir'); do
        [[ $(readlink "/proc/$pid/cwd") != "$PWD" ]] || echo "$pid"
    done
}

is_compiling() {
    [[ $(compilers) ]]
}

test_an_interrupt_leaves_nothing() {
    write_slow_source 3000
    mkdir tmp out
    TMPDIR=$PWD/tmp env --default-signal=INT "$LAUNCHER" clang++-22 "${HIP[@]}" -c slow.hip -o out/k.o &
    local launcher=$! status=0
    eventually is_compiling
    kill -INT "$launcher"
    wait "$launcher" || status=$?
    [[ $status == 130 && -z $(compilers) && -z $(find tmp out -mindepth 1) ]]
}

# The jobserver has no token to give, and then one.
test_the_jobserver_bounds_the_compilers() {
    write_slow_source 60
    mkfifo tokens
    exec {held}<>tokens
    local tokens most launcher count left
    for tokens in '' +; do
        printf %s "$tokens" >&"$held"
        FRAMEFOLD_STORE=store$tokens MAKEFLAGS="-j2 --jobserver-auth=$held,$held" build_slowly &
        launcher=$! most=0
        while kill -0 "$launcher" 2>/dev/null; do
            count=$(compilers | wc -l)
            most=$((count > most ? count : most))
        done
        wait "$launcher"
        ((most >= 1 && most <= 1 + ${#tokens})) || fail "$most compilers ran with the tokens '$tokens'"
    done
    read -r -t 5 -n 1 -u "$held" left
    [[ $left == + ]]
}

build_slowly() {
    launch clang++-22 "${HIP[@]}" "${DEVICE[@]}" -c slow.hip -o k.o
}

# rebuilds_one_unit COMMAND... builds, edits a kernel, and builds again.
rebuilds_one_unit() {
    rm -rf "$XDG_CACHE_HOME"
    copy_source
    "$@" >stdout 2>stderr || fail "the build failed"
    sed -i s/1000/2000/ launcher.hip
    "$@" >stdout 2>stderr || fail "the second build failed"
    expect 0 cache info --json
    records '.[0].launcher | [.served, .hits, .misses]' '[2,4,6]'
}

test_make_with_and_without_ccache() {
    # shellcheck disable=SC2016
    printf 'k.o: launcher.hip\n\t+$(LAUNCHER) clang++-22 %s -MD -c $< -o $@\n-include k.d\n' "${HIP[*]}" >Makefile
    rebuilds_one_unit make -j2 LAUNCHER="$LAUNCHER"
    CCACHE_PREFIX=$LAUNCHER CCACHE_DIR=$PWD/ccache rebuilds_one_unit make -j2 LAUNCHER=ccache
    has k.d launcher.inc
    [[ $(figures k.o .scratch | wc -l) == 8 ]]
}

# CMake's HIP language wants a ROCm installation, so this project compiles HIP as C++.
test_cmake_with_and_without_ccache() {
    copy_source
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CXX_COMPILER_WORKS ON)
set(CMAKE_CXX_ABI_COMPILED ON)
project(kernels CXX)
add_library(kernels STATIC launcher.hip)
set_source_files_properties(launcher.hip PROPERTIES LANGUAGE CXX)
target_compile_options(kernels PRIVATE ${HIP[*]})
END
    local configure=(cmake -S . -G Ninja -DCMAKE_CXX_COMPILER=clang++-22)
    "${configure[@]}" -B direct -DCMAKE_CXX_COMPILER_LAUNCHER="$LAUNCHER" >stdout
    rebuilds_one_unit cmake --build direct
    "${configure[@]}" -B cached -DCMAKE_CXX_COMPILER_LAUNCHER=ccache >stdout
    CCACHE_PREFIX=$LAUNCHER CCACHE_DIR=$PWD/ccache rebuilds_one_unit cmake --build cached
    diff <(figures direct/libkernels.a .code_bytes) <(figures cached/libkernels.a .code_bytes)
}

run_tests
