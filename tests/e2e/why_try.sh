#!/bin/bash
# `why --try`. Each row must be what clang gives when the row's attribute is in the source.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

hip() {
    "clang-${LLVM:-22}" -x hip -O3 -w --offload-arch="$1" --cuda-device-only --no-gpu-bundle-output \
        -nogpuinc -nogpulib "$ROOT/tests/e2e/why/tried.hip" "${@:2}"
}

opencl() {
    clang-22 -O3 -target amdgcn-amd-amdhsa -mcpu="$1" -nogpulib "$ROOT/tests/e2e/why/tried.cl" "${@:2}"
}

says() {
    [[ $(tr -s ' \n' ' ' <stdout) == *"$1"* ]] || fail "stdout lacks: $1"
}

try() {
    expect 0 why "${IR:-kernel.ll}" tried --try --llc "llc-${LLVM:-22}" "$@"
}

# agrees LIMITS COMMAND...: tries the kernel that has those limits, and then builds each row from its source.
agrees() {
    local limits=$1 attribute wanted found rows=0
    shift
    "$@" "-DLIMITS=$limits" "${FORM:--S}" -emit-llvm -o "${IR:-kernel.ll}"
    try --json
    while IFS='|' read -r attribute found; do
        "$@" "-DLIMITS=$attribute" -c -o row.o
        wanted=$("$FRAMEFOLD" scan row.o --json | jq -c 'select(.function == "tried") | [.scratch, .occupancy, .vgprs]')
        [[ $found == "$wanted" ]] || fail "with '$attribute', clang gives $wanted and not $found"
        ((++rows))
    done < <(jq -r --arg now "$limits" '.tried[] | "\(.attribute // $now)|\([.scratch, .occupancy, .vgprs])"' stdout)
    ((rows > 1)) || fail 'nothing was tried'
}

test_it_finds_the_launch_bound_with_no_scratch() {
    agrees '' hip gfx90a -DCOUNT=170 -DBODY=hold
    records '.[0].tried | map([.launch_bound, .scratch > 0])' \
        '[[1024,true],[768,true],[512,false],[256,false],[128,false],[64,false]]'
    try
    has stdout '^  \* +0 +2 +[0-9]+  __launch_bounds__\(512\)$'
    says 'The row marked * is the first with no scratch'
    says 'right only if no launch has more threads'
    says 'Less scratch is not always faster'
    says 'Only llc ran again'
    lacks stdout 'Add --try'
    expect 0 why kernel.ll
    says 'Add --try'
    lacks stdout 'other limits'
}

test_a_request_for_waves_is_lowered_step_by_step() {
    FORM=-c IR=kernel.bc agrees '__launch_bounds__(64) __attribute__((amdgpu_waves_per_eu(6)))' \
        hip gfx1030 -DCOUNT=170 -DBODY=hold -g
    records '.[0].tried | map(.waves_per_eu)' '[6,5,null,null]'
    records '.[0].tried[-1].attribute' '"__launch_bounds__(32)"'
    agrees '__launch_bounds__(128) __attribute__((amdgpu_num_vgpr(100)))' \
        hip gfx1030 -DCOUNT=110 -DBODY=hold -mwavefrontsize64
    records '.[0].tried | map([.launch_bound, .waves_per_eu])' '[[128,null],[128,4],[128,3],[128,null],[64,null]]'
}

test_a_callee_inherits_from_all_of_its_kernels() {
    local llvm limits='__attribute__((amdgpu_flat_work_group_size(512, 1024)))'
    for llvm in 19 22; do
        LLVM=$llvm agrees "$limits" hip gfx906 -DCOUNT=90 -DBODY=callee -DOTHER=hold
        records '.[0].tried | map(.vgprs) | max > 90' true
        LLVM=$llvm agrees "$limits" hip gfx906 -DCOUNT=90 -DBODY=callee -DOTHER=callee
        records '.[0].tried | map(.vgprs) | max' 84
    done
}

test_the_rows_stay_cached_when_another_kernel_changes() {
    local other records=()
    for other in hold '(void)'; do
        hip gfx906 -DCOUNT=130 -DBODY=hold "-DOTHER=$other" '-DLIMITS=__launch_bounds__(512)' -S -emit-llvm -o kernel.ll
        expect 0 why kernel.ll tried
        records+=("$("$FRAMEFOLD" cache info --json | jq .records)")
        try
        records+=("$("$FRAMEFOLD" cache info --json | jq .records)")
    done
    ((records[1] - records[0] == 4 && records[3] == records[2])) || fail "the store had ${records[*]} records"
}

test_a_call_through_a_pointer_counts_the_whole_module() {
    agrees '__launch_bounds__(128)' hip gfx906 -DCOUNT=90 -DOTHER=callee \
        '-DBODY(data)=void (*volatile pointer)() = (void (*)())(long)*data; pointer()'
    records '.[0].vgprs > 80' true
    try
    says 'No row has less scratch'
}

test_opencl_gets_its_own_attributes_and_keeps_a_required_size() {
    agrees '__attribute__((amdgpu_flat_work_group_size(128, 512)))' opencl gfx900 -DCOUNT=130 -DSIZE=
    records '.[0].tried[1:] | map(.attribute | ltrimstr("__attribute__((amdgpu_flat_work_group_size"))' \
        '["(128, 256)))","(128, 128)))"]'
    agrees '__attribute__((amdgpu_waves_per_eu(2)))' opencl gfx900 -DCOUNT=130 -DSIZE=
    records '.[0].tried[1] | [.attribute, .launch_bound, .scratch]' '["",256,0]'
    agrees '__attribute__((amdgpu_waves_per_eu(4)))' opencl gfx900 -DCOUNT=90 \
        '-DSIZE=__attribute__((reqd_work_group_size(64, 8, 1)))'
    records '.[0].tried | map(.attribute)' '[null,"__attribute__((amdgpu_waves_per_eu(3)))",""]'
    try
    says 'requires its block size'
}

test_a_shader_gets_attributes_of_ir() {
    {
        printf '\xef\xbb\xbf'
        echo 'define amdgpu_cs void @tried(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="1,1024" {'
        printf '  %%v%s = load volatile i32, ptr addrspace(1) %%data\n' {1..90}
        printf '  store volatile i32 %%v%s, ptr addrspace(1) %%data\n' {1..90}
        echo 'ret void }'
    } | sed 's/$/\r/' >kernel.ll
    local system
    for system in mesa3d amdpal; do
        try --json --mcpu gfx900 --llc-flag=-mtriple=amdgcn-amd-$system
        records '.[0].tried | map(select(.scratch == 0))[0].attribute | gsub("\""; "")' \
            '"amdgpu-flat-work-group-size=1,512"'
    done
}

test_it_says_what_it_needs() {
    hip gfx90a -DCOUNT=130 -DBODY=hold -DLIMITS= -c -o kernel.o
    expect 1 why kernel.o --try
    has stderr '^kernel.o: --try needs LLVM IR, and this is a built file.*-emit-llvm'
    says 'bytes of scratch per lane'
    expect 1 why "$SPILLS" --try
    has stderr 'needs LLVM IR, and this is a capture'

    hip gfx90a -DCOUNT=130 -DBODY=hold -DLIMITS= -S -emit-llvm -o kernel.ll
    printf '#!/bin/sh\nexec llc-22 "$@"\n' >script
    chmod +x script
    expect 1 why kernel.ll --try --llc ./script
    has stderr 'no shared LLVM library'
}

run_tests
