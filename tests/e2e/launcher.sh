#!/bin/bash
# framefold-cc: what it builds, what hits, and what it leaves to the compiler.
# shellcheck source=launcher/harness.sh
source "$(dirname "$0")/launcher/harness.sh"

ALL=(_Z4binsILi100EEvPii chooses counts stages weighs)

exports() {
    llvm-nm-22 --dynamic "$1" | cut -c 18- | sed 's/cuid_[0-9a-f]*$/cuid/'
}

arguments() {
    llvm-readelf-22 --notes "$1" | grep -E '^ +(- )?\.(offset|size|value_kind|kernarg_segment_size):' | tr -d ' -' | sort
}

test_the_program_is_the_plain_one() {
    copy_source
    local options
    for options in '19 -O2' '22 -O2' '22 -O0 -g'; do
        read -ra options <<<"$options"
        CLANG=clang++-${options[0]} build "${options[@]:1}"
        misses_are "${ALL[@]}"
        "clang++-${options[0]}" "${HIP[@]}" "${DEVICE[@]}" "${options[@]:1}" -c launcher.hip -o plain.o
        diff <(exports plain.o) <(exports k.o)
        diff <(arguments plain.o) <(arguments k.o)
        diff <(figures plain.o '.scratch, .lds, .dynamic_stack') <(figures k.o '.scratch, .lds, .dynamic_stack')
        # A static variable, and a function whose address is taken, exist once.
        [[ $(llvm-nm-22 k.o | grep -cE ' (_ZL13private_state|_ZL5twicei)$') == 2 ]]
    done
    llvm-dwarfdump-22 --verify k.o >stdout
    llvm-dwarfdump-22 --name table k.o | grep -c DW_AT_decl_line >stdout
}

test_an_edit_misses_one_unit_and_another_checkout_none() {
    copy_source
    build
    mv k.o cold.o
    build
    misses_are
    cmp cold.o k.o
    # A string, a type, a loop and lines come before all the others', and so shift their numbers.
    sed -i 's/out\[0\] = mix(i) + /struct Square { int a[2]; } s{};\n while (out[1]--) s.a[i] += "new"[i];\n &s.a[0] + /' launcher.hip
    build
    misses_are counts
    mkdir elsewhere
    (cd elsewhere && copy_source)
    launch clang++-22 "${HIP[@]}" "${DEVICE[@]}" -Wall -c "$PWD/elsewhere/launcher.hip" -o elsewhere/k.o
    misses_are
    [[ $(llvm-nm-22 -j k.o elsewhere/k.o | grep -E '^__hip_cuid_[0-9a-f]+$' | sort -u | wc -l) == 2 ]]
}

# gives_a_fresh_result OPTION... compares a build on the warm store with one on an empty store.
gives_a_fresh_result() {
    FRAMEFOLD_STORE=$(mktemp -d -p .) build "$@"
    mv k.o fresh.o
    build "$@"
    cmp fresh.o k.o
    has stderr ': miss: '
}

test_all_that_can_change_a_unit_is_in_its_key() {
    copy_source
    echo 'extern "C" __device__ int linked(); extern "C" __global__ void links(int *out) { *out = linked(); }' >>launcher.hip
    local library=(-Xclang -mlink-builtin-bitcode -Xclang library.bc)
    make_library() {
        clang-22 -target amdgcn-amd-amdhsa -nogpulib -O2 -emit-llvm -c -x c - -o library.bc <<<"int linked(void) { return $1; }"
    }
    make_library 1
    build "${library[@]}"
    make_library 2
    gives_a_fresh_result "${library[@]}"
    misses_are links
    sed -i 's/FACTOR 3/FACTOR 5/' launcher.inc
    gives_a_fresh_result "${library[@]}"
    misses_are chooses counts weighs
    gives_a_fresh_result "${library[@]}" -DFACTOR=7
    gives_a_fresh_result "${library[@]}" -mllvm -amdgpu-sdwa-peephole=0

    mkdir bin
    cp "$(realpath "$(command -v clang-22)")" bin/clang
    ln -s /usr/lib/llvm-22/bin/{lld,ld.lld} bin
    CLANG=bin/clang build "${library[@]}"
    misses_are
    echo rebuilt >>bin/clang
    CLANG=bin/clang build "${library[@]}"
    lacks stderr ': hit: '
}

# acts_as_the_compiler ARGUMENT... compares status, messages and dependencies, cold and warm.
acts_as_the_compiler() {
    local wanted=0 status
    rm -f k.d
    clang++-22 "${HIP[@]}" -MD -MF k.d "$@" -o k.o >plain.out 2>plain.err || wanted=$?
    touch k.d
    mv k.d plain.d
    for _ in cold warm; do
        rm -f k.o
        status=0
        "$LAUNCHER" clang++-22 "${HIP[@]}" -MD -MF k.d "$@" -o k.o >stdout 2>stderr || status=$?
        touch k.d
        ((status == wanted)) || fail "it ended with $status, not $wanted"
        diff plain.err stderr
        diff plain.out stdout
        diff plain.d k.d
        [[ -e k.o ]] || ((wanted != 0))
    done
}

test_messages_and_dependencies_are_the_compilers() {
    echo '#include "launcher.inc"' | tee warns.hip wrong.hip late.hip >assembly.hip
    copy_source
    echo '__global__ void k(int *out) { int unused; *out = 1; }' >>warns.hip
    acts_as_the_compiler -Wall -c warns.hip --offload-arch=gfx1100 -rdynamic
    has stderr 'unused variable'
    has stderr 'argument unused'
    expect 0 cache info --json
    records '.[0].launcher | [.served, .hits, .misses]' '[2,4,4]'
    acts_as_the_compiler -c warns.hip -Rpass-analysis=kernel-resource-usage
    has stderr 'warns.hip:2:1: remark: .*ScratchSize'
    echo '__global__ void k() { absent(); }' >>wrong.hip
    acts_as_the_compiler -c wrong.hip
    echo '__device__ __attribute__((warning("slow"), noinline)) void f(int *p) { *p = 1; } __global__ void k(int *p) { f(p); }' >>late.hip
    acts_as_the_compiler -c late.hip
    has stderr 'late.hip:2:.* warning: call to .*slow'
    echo '__global__ void k() { asm("nonsense"); }' >>assembly.hip
    acts_as_the_compiler -c assembly.hip
    has stderr 'assembly.hip:2:.* error: invalid instruction'
}

# passes REASON ARGUMENT...
passes() {
    FRAMEFOLD_VERBOSE=1 "$LAUNCHER" "${@:2}" >stdout 2>stderr || fail "it ended with $?"
    has stderr "^framefold-cc: passed through: .*$1"
}

test_what_is_not_understood_runs_unchanged() {
    copy_source
    echo 'int main(void) { return 0; }' >host.c
    printf '#!/bin/sh\necho "$@" >called\n' >wrapper
    chmod +x wrapper
    passes 'no AMDGPU code' gcc host.c -o host
    ./host
    passes 'no AMDGPU code' clang++-22 "${HIP[@]}" --cuda-host-only -c launcher.hip
    passes 'no object' clang++-22 "${HIP[@]}" -E launcher.hip
    has stdout 'void weighs'
    passes 'no object' clang++-22 "${HIP[@]}" "${DEVICE[@]}" -save-temps -c launcher.hip
    passes 'linked as IR' clang++-22 "${HIP[@]}" -fgpu-rdc -c launcher.hip
    passes 'is unknown' ./wrapper -x hip 'a b'
    has called '^-x hip a b$'
    passes 'option that a unit cannot take' clang++-22 "${HIP[@]}" -mllvm -info-output-file=report -c launcher.hip
    has stderr 'info-output-file=report'
    expect 0 cache info
    has stdout '^launcher 2 passed through: it compiles no AMDGPU code$'
    "$LAUNCHER" ./absent 2>stderr || (($? == 127))
    has stderr 'cannot run ./absent'
    FRAMEFOLD_TUNE=1 "$LAUNCHER" ./absent-clang -c launcher.hip 2>stderr || (($? == 127))
    has stderr 'cannot run ./absent-clang'
}

test_opencl_objects_still_link_with_each_other() {
    local name
    for name in a b; do
        echo "static global int calls; int scale_$name(int x) { return x * ++calls; }
            kernel void $name(global int *out) { *out = scale_$name(*out); }
            kernel void print_$name(int x) { printf(\"%d\", x + calls); }
            kernel void print_more_$name(int x) { printf(\"more %d\", x); }" >$name.cl
        launch clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -cl-std=CL2.0 -O2 -c $name.cl
        misses_are $name print_$name scale_$name
        [[ $(llvm-readelf-22 --notes $name.o | grep -c amdhsa.printf) == 1 ]]
    done
    ld.lld-22 -shared a.o b.o -o both.so
    [[ $(figures both.so .scratch | wc -l) == 6 && $(llvm-nm-22 both.so | grep -c ' calls') == 2 ]]
}

OPENCL=(-target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -cl-std=CL2.0)

test_opencl_is_optimised_by_default() {
    echo 'kernel void k(global int *out) { int x = out[1]; *out = 2 * x; }' >k.cl
    launch clang-19 "${OPENCL[@]}" -fno-discard-value-names -c k.cl
    [[ $(figures k.o .scratch) == '["gfx1030","k",0]' ]]
    llvm-readelf-22 --notes k.o >stdout
    has stdout '\.name: +out$'
    launch clang-19 "${OPENCL[@]}" -cl-opt-disable -c k.cl
    [[ $(figures k.o '.scratch > 0') == '["gfx1030","k",true]' ]]
}

test_another_object_can_replace_a_weak_function() {
    local name
    for name in a b; do
        echo "static global int state; __attribute__((weak)) int hook(int x) { return x; }
            kernel void $name(global int *out) { *out = hook(state++); }" >$name.cl
        launch clang-22 "${OPENCL[@]}" -O2 -c $name.cl
    done
    llvm-objdump-22 -r a.o >stdout
    has stdout 'R_AMDGPU.* hook'
    ld.lld-22 -shared a.o b.o -o both.so
}

test_aliases_constructors_and_kept_functions_are_exported() {
    copy_source
    cat >launcher.hip <<'END'
#include "launcher.inc"
extern "C" {
__device__ int total;
extern __device__ int other_name __attribute__((alias("total")));
__device__ __attribute__((used, retain, visibility("default"))) int kept(int x) { return x; }
__global__ void adds(int *out) { other_name += *out; }
__global__ void reads(int *out) { *out = kept(total); }
}
__device__ struct Start { __device__ Start() { total = *(volatile int *)8; } } start;
END
    build -fgpu-allow-device-init
    clang++-22 "${HIP[@]}" "${DEVICE[@]}" -fgpu-allow-device-init -c launcher.hip -o plain.o
    diff <(exports plain.o) <(exports k.o)
}

test_a_variable_without_a_name_keeps_its_module_whole() {
    echo 'target triple = "amdgcn-amd-amdhsa"
        @0 = internal addrspace(1) global i32 0
        define amdgpu_kernel void @k() { store volatile i32 1, ptr addrspace(1) @0
            ret void }' >k.ll
    expect 0 compile k.ll -o out --mcpu gfx900 --json
    records 'map(.function)' '["k"]'
}

test_a_symbol_may_end_as_the_files_id_does() {
    echo '__attribute__((device)) int x, xx, a; __attribute__((global)) void k() { xx = a; }' >launcher.hip
    build
    clang++-22 "${HIP[@]}" "${DEVICE[@]}" -c launcher.hip -o plain.o
    diff <(exports plain.o) <(exports k.o)
}

test_what_only_the_driver_reads_or_writes_is_kept() {
    copy_source
    local command=(clang++-22 "${HIP[@]}" "${DEVICE[@]}" -I. -c)
    build
    figures k.o .lds >wanted
    passes option "${command[@]}" /dev/stdin -o redirected.o <launcher.hip
    diff wanted <(figures redirected.o .lds)
    passes option "${command[@]}" launcher.hip -MJ entry.json
    has entry.json '"file": "launcher.hip"'
    launch clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -g -grecord-command-line -frecord-command-line \
        -c "$ROOT/tests/kernels/phases.cl" -o k.o
    has k.o ' -mcpu=gfx900 '
    lacks k.o '-###'
}

test_assembly_that_reads_a_file_is_not_cached() {
    local command=(clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -c) count source
    echo "kernel void k() { __asm__ volatile(\".include \\\"$PWD/body.s\\\"\"); }" >inside.cl
    echo "__asm__(\".INCBIN \\\"$PWD/body.s\\\"\"); kernel void k() {}" >outside.cl
    for count in 1 2; do
        echo "s_nop $count" >body.s
        for source in inside.cl outside.cl; do
            passes '' "${command[@]}" $source -o k.o
            has stderr 'assembly reads a file'
            "${command[@]}" $source -o plain.o
            cmp plain.o k.o
        done
    done
}

test_a_distributions_flags_are_served() {
    copy_source
    SOURCE_DATE_EPOCH=1 build -g -gz -ffile-prefix-map="$PWD"=. -fstack-protector-strong -Wdate-time \
        -Werror=format-security -fasynchronous-unwind-tables -falign-functions=32 -march=native -ffast-math -fPIC
}

test_a_label_gets_hits_and_what_was_passed_through() {
    copy_source
    build
    FRAMEFOLD_LABEL=warm build
    misses_are
    FRAMEFOLD_LABEL=whole passes 'option' clang++-22 "${HIP[@]}" -mllvm -info-output-file=report -c launcher.hip
    FRAMEFOLD_LABEL=joined launch clang++-22 "${HIP[@]}" "${DEVICE[@]}" -c launcher.hip -ojoined.o
    FRAMEFOLD_LABEL=long launch clang++-22 "${HIP[@]}" "${DEVICE[@]}" -c launcher.hip --output=long.o
    expect 0 export joined
    has stdout ' joined.o '
    expect 0 export long
    has stdout ' long.o '
    expect 0 label list --json
    records 'map(.entries)' '[8,8,8,8]'
}

test_our_plugin_is_honoured() {
    [[ ${PLUGIN-} ]] || return 0
    local command=(clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -c "$ROOT/tests/cases/small-inside-large.cl")
    launch "${command[@]}" -o without.o
    launch "${command[@]}" -fplugin="$PLUGIN" -o with.o
    lacks stderr warning
    "${command[@]}" -fplugin="$PLUGIN" -o plain.o
    diff <(figures plain.o .scratch) <(figures with.o .scratch)
    [[ $(figures without.o .scratch) != "$(figures with.o .scratch)" ]]
    FRAMEFOLD_EFFORT=100 passes 'a unit cannot take' "${command[@]}" -fplugin="$PLUGIN" -o searched.o
    has stderr FRAMEFOLD_EFFORT
}

# HIP 5's threadIdx is like `gone`: its address is used only until inlining.
test_a_constant_of_a_header_is_exported_only_if_it_is_needed() {
    copy_source
    echo '#include "launcher.inc"
        struct Index { int i; __device__ operator int() const { return 7; } };
        template <int N> struct Of { __device__ static constexpr Index gone{}, kept{N}; };
        extern "C" __global__ void a(const Index **p, int *i) { *p = &Of<1>::kept; *i = Of<1>::gone; }
        extern "C" __global__ void b(const Index **p, int *i) { p[1] = &Of<1>::kept; *i = Of<1>::gone; }' >launcher.hip
    local CLANG object
    for CLANG in clang++-{19,22}; do
        build -std=c++17
        misses_are a b variables
        "$CLANG" "${HIP[@]}" "${DEVICE[@]}" -std=c++17 -c launcher.hip -o plain.o
        for object in plain k; do
            llvm-nm-22 --format=posix "$object.o" | grep 2Of | cut -d ' ' -f 1,2 >"$object.symbols"
        done
        has k.symbols kept
        diff {plain,k}.symbols
    done
}

test_compile_takes_a_corpus_to_code_objects() {
    copy_source
    mkdir -p in/deep
    clang++-19 "${HIP[@]}" "${DEVICE[@]}" -emit-llvm -Xclang -disable-llvm-passes -c launcher.hip -o in/deep/k.bc
    clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O2 -S -emit-llvm "$ROOT/tests/kernels/phases.cl" -o phases.ll
    (printf '\xef\xbb\xbf' && sed 's/$/\r/' phases.ll) | gzip >in/phases.ll.gz
    sed '0,/ ret /s// rte /' phases.ll >in/broken.ll
    expect 1 compile in -o old --compiler clang-19 --label old --json
    has stderr "^in/broken.ll:$(line_of ' rte ' in/broken.ll):.*expected instruction"
    records '[length, (map(.cached) | unique), (map(.output) | unique)]' '[11,[false],["old/deep/k.hsaco","old/phases.hsaco"]]'
    rm in/broken.ll
    sed -i 's/1000/2000/' launcher.hip
    clang++-19 "${HIP[@]}" "${DEVICE[@]}" -emit-llvm -Xclang -disable-llvm-passes -c launcher.hip -o in/deep/k.bc
    expect 0 compile in -o again --compiler clang-19 --json
    records 'map(select(.cached | not) | .function)' '["stages"]'
    cmp {old,again}/phases.hsaco
    expect 0 compile in -o new --label new
    mv old old-objects
    mv new new-objects
    expect 0 diff old new
    has stdout '11 '
}

test_compile_shows_the_compilers_warnings() {
    cat >large.ll <<'END'
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() "warn-stack-size"="1" {
  %a = alloca [8 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %a
  ret void
}
END
    expect 0 compile large.ll -o out --mcpu gfx900
    has stderr 'large.ll: .*stack frame size'
}

run_tests
