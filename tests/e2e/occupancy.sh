#!/bin/bash
# The occupancy that `scan` gives is that of llc's remarks, on every GPU from gfx8 on and in every mode.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# kernel NAME ATTRIBUTES INSTRUCTION
kernel() {
    echo "define amdgpu_kernel void @$1() $2 { $3 ret void }"
}

kernels() {
    local count size
    for count in 24 25 33 41 49 65 73 85 97 121 129 169 193 256; do
        kernel vgprs$count '"amdgpu-flat-work-group-size"="1,64"' "call void asm sideeffect \"\", \"~{v$((count - 1))}\"()"
    done
    for count in 70 77 85 97; do
        kernel sgprs$count '"amdgpu-flat-work-group-size"="1,64"' "call void asm sideeffect \"\", \"~{s$count}\"()"
    done
    for count in 1 2 3 5 7 9 11; do
        kernel waves$count "\"amdgpu-flat-work-group-size\"=\"1,64\" \"amdgpu-waves-per-eu\"=\"1,$count\"" ''
    done
    for count in 4 1700 5000 22000 65536; do
        echo "@lds$count = addrspace(3) global [$count x i8] poison"
        for size in 64 96 192 448 1024; do
            local store="store volatile i8 0, ptr addrspace(3) @lds$count"
            kernel "at_most${size}_$count" "\"amdgpu-flat-work-group-size\"=\"1,$size\"" "$store"
            kernel "exactly${size}_$count" \
                "\"amdgpu-flat-work-group-size\"=\"$size,$size\" !reqd_work_group_size !{i32 $size, i32 1, i32 1}" "$store"
        done
    done
}

test_every_gpu_and_mode() {
    kernels >all.ll
    local gpu features modes
    llc-22 -mtriple=amdgcn -mcpu=help </dev/null 2>&1 | sed -En 's/^ +(gfx[891][^ ]*) +- Select.*/\1/p' | sort -u >gpus
    has gpus gfx12-generic
    while read -r gpu; do
        modes=('')
        [[ $gpu != gfx1* || $gpu == gfx125? ]] || modes+=('+wavefrontsize64' '+cumode')
        # A fault of the hardware leaves these two with fewer SGPRs.
        if [[ $gpu == gfx80[25] ]]; then grep -v @sgprs97 all.ll; else cat all.ll; fi >k.ll
        for features in "${modes[@]}"; do
            llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu="$gpu" -mattr="$features" -pass-remarks-analysis=kernel-resource-usage \
                -filetype=obj k.ll -o "$gpu$features.o" 2>"$gpu$features.remarks" ||
                fail "$(grep error "$gpu$features.remarks")"
        done
    done <gpus
    "$ROOT/tools/bench/occupancy" ./*.o >stdout || fail "some differ"
    sed -n 's/: [0-9]* kernels, 0 differ$//p' stdout | sort | diff - gpus
}

run_tests
