#!/bin/bash
# `why`, on HIP kernels that go through clang and llc.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

FRAMES=$ROOT/tests/e2e/why/frames.hip LIMITS=$ROOT/tests/e2e/why/limits.hip

# hip GPU ARGUMENT... compiles device code, with CLANG if that is set.
hip() {
    "${CLANG:-clang-22}" -x hip -O2 -w --offload-arch="$1" --cuda-device-only --no-gpu-bundle-output \
        -nogpuinc -nogpulib "${@:2}"
}

to_ir() {
    hip "$@" -S -emit-llvm -o kernels.ll
}

# of NAME FILTER JSON: jq makes that of the record of one kernel.
of() {
    records ".[] | select(.demangled | test(\"(^| )$1[(<]\")) | $2" "$3"
}

# says TEXT: the screens have that, wherever their lines are broken.
says() {
    [[ $(tr -s ' \n' ' ' <stdout) == *"$1"* ]] || fail "stdout lacks: $1"
}

# adds_up GPU FLAG...: the parts add up to clang's own remark, for every kernel of frames.hip.
adds_up() {
    to_ir "$@" "$FRAMES"
    hip "$@" "$FRAMES" -S -o kernels.s -Rpass-analysis=kernel-resource-usage 2>remarks
    expect 0 why kernels.ll --json --llc "${LLC:-llc-22}" --llc-flag=-O2
    awk '/Function Name:/ { name = $(NF - 1) } /ScratchSize/ { print name, $(NF - 1) }' remarks | sort >wanted
    jq -r '"\(.function) \(.parts | add)"' stdout | sort >found
    [[ $(wc -l <found) -ge 11 && -z $(comm -23 found wanted) ]] || fail "$*: $(diff found wanted)"
    records 'map(.chain[].unused) | add' 0
}

test_the_parts_add_up_to_clangs_figure() {
    adds_up gfx900
    adds_up gfx942 -g
    adds_up gfx1100
    CLANG=clang-19 LLC=llc-19 adds_up gfx1030
}

test_old_code_objects_hold_llvms_guesses() {
    adds_up gfx90a -mcode-object-version=4
    of indirect '[.assumed_for_calls, .parts.callees]' '[16384,16384]'
    of sized_late '.chain[0].assumed' 4096
    expect 0 why kernels.ll indirect
    says "16384 bytes are LLVM's guess for calls"
}

test_variables_have_names_lines_and_reasons() {
    to_ir gfx90a -g "$FRAMES"
    expect 0 why kernels.ll --json
    local reasons='map([.name, .size, .shared, (.reasons | map(.reason))])'
    of in_callee '[.gpu, .parts.locals, (.chain | map(.demangled))]' \
        '["gfx90a",0,["in_callee(int*)","fill(int*)","look_up(int const*, int)"]]'
    of in_callee ".chain[2].variables | $reasons" '[["table",800,false,["run-time index","size"]]]'
    of in_callee '.chain[1] | [.spills, .saved_registers]' '[0,12]'
    of in_turns ".chain[0].variables | $reasons" \
        '[["large",32,false,["address passed"]],["small",16,true,["address passed"]]]'
    of in_turns '.chain[0] | [.locals, .reserved, .alignment]' '[32,4,28]'
    of published ".chain[0].variables | $reasons" '[["cell",8,false,["address stored"]]]'
    of by_value '.chain[0].variables[0] | [.size, .reasons[0].reason]' '[160,"passed in memory"]'
    of by_value '.chain[1] | [.variables[1].reasons[0].reason, .alignment > 128]' '["volatile",true]'
    of in_arguments '.chain[1].arguments' 20
    of external '.chain[0].variables[0].name' '"result"'

    expect 0 why kernels.ll in_callee
    says 'The deepest chain is fill -> look_up'
    says "\`table\` (frames.hip:$(line_of 'int table' "$FRAMES")), 800 bytes: it is indexed at run time"
    says "Index \`table\` only by constants"
    lacks stdout '%stack|in_turns|Compile with -g|.{101}'
}

test_each_cause_of_a_dynamic_stack_is_named() {
    to_ir gfx1100 "$FRAMES"
    expect 0 why kernels.ll --json
    local causes='[.dynamic_stack, (.dynamic_causes | map(.cause))]'
    of recursive "$causes" '[true,["recursion"]]'
    of indirect "$causes" '[true,["indirect call"]]'
    of external "$causes" '[true,["external call"]]'
    of sized_late "$causes" '[true,["alloca"]]'
    of in_callee "$causes" '[false,[]]'
    expect 0 why kernels.ll
    says 'indirect calls through a pointer'
    says 'elsewhere is defined elsewhere'
    says 'an unnamed int[200], 800 bytes'
    says 'Compile with -g'
    lacks stdout 'Make elsewhere __forceinline__|plain\('
    [[ $(head -n 1 stdout) == in_turns* && $(tail -n 1 stdout) == '2 kernels have no scratch.' ]] ||
        fail 'the worst is not first, or the others are not last'
}

# A kernel that spills has used all that it may, so the limit must be what the object states.
test_the_limit_is_what_llvm_used_and_its_cause_is_named() {
    to_ir gfx90a -DALL -DBOUND= "$LIMITS"
    expect 0 why kernels.ll --json
    local limit='[.limit.set_by, .limit.registers, .vgprs, .parts.spills > 0]'
    of by_default "$limit" '["launch bound",128,128,true]'
    of by_waves "$limit" '["waves per EU",64,64,true]'
    of by_number "$limit" '["num VGPR",80,80,true]'
    of by_gpu "$limit" '["GPU",512,512,true]'
    of by_lds "$limit" '["LDS",169,169,true]'
    expect 0 why kernels.ll by_lds
    says 'Its request for 8 waves is ignored'
    to_ir gfx1100 -DALL -DBOUND= "$LIMITS"
    expect 0 why kernels.ll --json
    of by_number "$limit" '["num VGPR",40,40,true]'
    of by_gpu "$limit" '["GPU",256,256,true]'
    expect 0 why kernels.ll by_call
    says 'the calling convention lets a callee overwrite'
}

test_the_advised_launch_bound_does_what_is_said() {
    to_ir gfx90a -DBOUND= "$LIMITS"
    expect 0 why kernels.ll by_default
    says "set by the launch bound of 1024 threads, HIP's default"
    says '__launch_bounds__(512) or less. That allows 256 registers. Occupancy may fall from 4 to 3'
    to_ir gfx90a '-DBOUND=__attribute__((amdgpu_flat_work_group_size(1, 512)))' "$LIMITS"
    expect 0 why kernels.ll 'by_default<150>' --json
    records 'map([.scratch, .vgprs > 128, .occupancy])' '[[0,true,3]]'
}

test_advice_is_in_the_kernels_language() {
    {
        echo '__attribute__((amdgpu_flat_work_group_size(1, 1024))) kernel void k(global volatile int *p) {'
        printf 'int v%d = *p;\n' {1..150}
        printf '*p = v%d;\n' {1..150}
        echo '}'
    } >spills.cl
    clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -S -emit-llvm spills.cl
    expect 0 why spills.ll
    says 'amdgpu_flat_work_group_size(1, 512) or less'
    lacks stdout 'HIP|__launch_bounds__'
    expect 0 why spills.ll --json
    records 'map([.scratch == .scratch_plain, .tuning, .wave_size, has("tried")])' '[[true,[],64,true]]'
}

test_shaders_add_up_with_pals_metadata_or_none() {
    cat >shader.ll <<'END'
define amdgpu_ps float @main(i32 %i) {
  %row = alloca [52 x float], addrspace(5)
  %cell = getelementptr float, ptr addrspace(5) %row, i32 %i
  %value = load volatile float, ptr addrspace(5) %cell
  ret float %value
}
END
    expect 0 why shader.ll --mcpu gfx1030 --llc-flag=-mtriple=amdgcn-amd-amdpal --json
    records 'map([.scratch, .parts.locals, .chain[0].variables[0].name])' '[[224,208,"row"]]'
    expect 0 why shader.ll --mcpu gfx1030 --llc-flag=-mtriple=amdgcn-mesa-mesa3d --json
    records 'map([.scratch, .parts.locals, .parts.padding])' '[[212,208,4]]'
}

test_a_built_file_gives_its_metadata_and_the_way_on() {
    mkdir built
    hip gfx90a -DBOUND= -c "$LIMITS" -o built/limits.o
    hip gfx90a -c "$FRAMES" -fgpu-rdc -emit-llvm -o frames.bc
    expect 0 why built/limits.o
    says 'The limit is 128, set by the launch bound'
    says '-S -emit-llvm'
    expect 0 why built --json
    records 'map([.basis, .parts, .scratch > 0])' '[["built file",null,true]]'
    expect 0 why - --json <built/limits.o
    records length 1
    expect 0 why frames.bc published --json
    records 'map([.basis, .gpu, .parts.locals])' '[["IR","gfx90a",8]]'
}

test_a_capture_says_what_it_cannot_tell() {
    to_ir gfx90a -g "$FRAMES"
    llc-22 -stop-before=stack-coloring kernels.ll -o early.mir
    expect 0 why early.mir in_callee
    says "\`table\` (frames.hip:$(line_of 'int table' "$FRAMES")), 800 bytes: it is indexed"
    says 'spills are not known'
    expect 0 why early.mir in_callee --json
    records 'map([.basis, .scratch, .parts])' '[["capture",null,null]]'

    expect 0 pack kernels.ll -o all.ffpack
    expect 0 why all.ffpack
    says 'the capture does not say to what'
    says 'a callable function'
    says "\`table\` (frames.hip:"
    [[ $(grep -c '^look_up' stdout) == 1 ]] || fail 'the stages are not one screen'
}

test_a_sum_that_differs_from_the_object_is_an_error() {
    to_ir gfx90a "$FRAMES"
    cat >other-llc <<'END'
#!/bin/sh
exec llc-22 -amdgpu-assume-external-call-stack-size=48 "$@"
END
    chmod +x other-llc
    expect 1 why kernels.ll indirect --llc ./other-llc
    has stderr 'the parts add up to 0 bytes, but the object has 48'
}

test_bad_input_is_named() {
    to_ir gfx90a -DBOUND= "$LIMITS"
    expect 2 why kernels.ll absent
    has stderr 'has no kernel named absent'
    expect 2 why absent.ll
    expect 2 why kernels.ll one two
    printf 'target triple = "amdgcn-amd-amdhsa"\nnonsense\n' >broken.ll
    expect 1 why broken.ll
    has stderr '^broken.ll:2:'
    : >empty.ll
    expect 1 why empty.ll
    expect 1 why /bin/true
}

run_tests
