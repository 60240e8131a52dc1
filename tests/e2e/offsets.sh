#!/bin/bash
# llc, resumed from our layout, reaches the bytes that we meant, and puts nothing of its own on them.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=stores.sh
source "$(dirname "$0")/stores.sh"

# through_us VERSION GPU FEATURES takes in.ll through our passes, to out/in.mir and out.s.
through_us() {
    llc=("llc-$1" -O3 -mtriple=amdgcn-amd-amdpal -mcpu="$2" -mattr="+wavefrontsize64,$3")
    sed -i "s/FEATURES/\"target-cpu\"=\"$2\" \"target-features\"=\"+wavefrontsize64,$3\"/" in.ll
    "${llc[@]}" -stop-before=stack-coloring in.ll -o in.mir
    expect 0 run in.mir -o out
    "${llc[@]}" -verify-machineinstrs -start-after=stack-coloring out/in.mir -o out.s
    target="LLVM $1, $2, $3"
}

# stored FUNCTION FIELDS REGEX: those fields of its stores (1 address, 2 immediate, 3 value), joined by commas.
stored() {
    local found
    found=$(stores out.s "$1" | cut -d ' ' -f "$2" | paste -sd ,)
    [[ $found =~ ^$3$ ]] || fail "$target: $1 has $found, not $3: $(sed -n "/^$1:/,/^.Lfunc_end/p" out.s)"
}

# store_byte OBJECT OFFSET
store_byte() {
    echo "  %$1.$2 = getelementptr inbounds i8, ptr addrspace(5) %$1, i32 $2"
    echo "  store volatile i8 1, ptr addrspace(5) %$1.$2"
}

# edge SIGNATURE START LARGEST: `low` comes to lie at START, and `far` 64 bytes above it. The accesses to
# `far` are at the largest immediate and beyond, and the last stores its address into it.
edge() {
    local inside=$(($3 - $2 - 64))
    echo "define $1 FEATURES {"
    echo "  %far = alloca [$(($3 + 1)) x i8], align 4, addrspace(5)"
    echo "  %low = alloca [64 x i8], align 4, addrspace(5)"
    store_byte low 5
    store_byte far "$inside"
    store_byte far $((inside + 1))
    store_byte far "$3"
    echo "  %self = getelementptr inbounds i8, ptr addrspace(5) %far, i32 $((inside + 9))"
    echo "  store volatile ptr addrspace(5) %far, ptr addrspace(5) %self"
    [[ $1 == *%argument* ]] && store_byte argument 3
    echo "  ret void"
    echo "}"
}

# has_edge FUNCTION START LARGEST REST: the access inside needs no base, and those outside share one.
has_edge() {
    stored "$1" 1-3 "$(($2 + 5)) [^,]*,$3 $3 [^,]*,$(($3 + 1)) 0 [^,]*,$(($3 + $2 + 64)) $(($2 + 63)) [^,]*,$(($3 + 9)) 8 $(($2 + 64))$4"
}

# row GPU INSTRUCTIONS LARGEST. From gfx11 on, llc uses MUBUF only if flat scratch is not architected.
# llc 19 cannot read back its own MUBUF accesses to gfx12's stack, so offsets_test.c has that edge.
row() {
    local version features=+enable-flat-scratch
    [[ $2 == buffer ]] && features=-enable-flat-scratch,-architected-flat-scratch
    for version in 19 22; do
        {
            edge 'void @function()' 0 "$3"
            edge 'void @with_argument(ptr addrspace(5) byval([32 x i8]) align 4 %argument)' 32 "$3"
            # llc refuses a kernel whose frame is as large as gfx12's immediate.
            [[ $1 == gfx12* ]] || edge 'amdgpu_kernel void @kernel()' 0 "$3"
        } >in.ll
        through_us "$version" "$1" "$features"
        has out.s "$2_store_b"
        has_edge function 0 "$3" ''
        has_edge with_argument 32 "$3" ',3 3 [^,]*'
        [[ $1 == gfx12* ]] || has_edge kernel 0 "$3" ''
    done
}

test_the_edge_of_a_mubuf_immediate() {
    for gpu in gfx600 gfx700 gfx803 gfx900 gfx90a gfx1010 gfx1100; do
        row "$gpu" buffer 4095
    done
}

test_the_edge_of_a_flat_scratch_immediate() {
    row gfx900 scratch 4095
    row gfx90a scratch 4095
    row gfx942 scratch 4095
    row gfx1010 scratch 2047
    row gfx1030 scratch 2047
    row gfx1100 scratch 4095
    row gfx1200 scratch 8388607
}

# aligned SIGNATURE ALIGNMENT: either order of the two needs as much padding, so the smaller comes first.
aligned() {
    echo "define $1 FEATURES {"
    echo "  %low = alloca [4 x i8], align $2, addrspace(5)"
    echo "  %high = alloca [772 x i8], align $2, addrspace(5)"
    store_byte low 0
    store_byte high 0
    echo "  ret void"
    echo "}"
}

test_a_realigned_frame() {
    local low high
    for version in 19 22; do
        for features in -enable-flat-scratch +enable-flat-scratch; do
            {
                aligned 'amdgpu_kernel void @kernel()' 256
                aligned 'void @realigned()' 256
                aligned 'void @forced() "stackrealign"' 16
            } >in.ll
            through_us "$version" gfx900 "$features"
            stored kernel 1 0,256
            stored forced 1 0,16
            read -r low high < <(stores out.s realigned | cut -d ' ' -f 1 | paste -s)
            (((STACK_POINTER + high) % 256 == 0 && low >= 0 && high >= 0 && (low + 4 <= high || high + 772 <= low))) ||
                fail "$target: the realigned objects are at $low and $high"
        done
    done
}

test_small_arrays_fit_inside_a_large_dead_one() {
    local bytes
    for version in 19 22; do
        "$ROOT/tools/capture" --llvm "$version" --mcpu gfx900 -o in "$ROOT/tests/cases/small-inside-large.cl"
        expect 0 run in/locals -o out
        "llc-$version" -O3 -mcpu=gfx900 -verify-machineinstrs -start-after=stack-coloring \
            out/small-inside-large.mir -o out.s
        bytes=$(sed -n 's/^ *\.private_segment_fixed_size: *//p' out.s)
        ((bytes >= 8192 && bytes <= 8208)) || fail "LLVM $version needs $bytes bytes"
    done
}

# pressed SIGNATURE: more values live across a call than there are registers, beside a local of 6000 bytes.
pressed() {
    local i
    echo "define $1 FEATURES \"amdgpu-waves-per-eu\"=\"4,4\" \"amdgpu-flat-work-group-size\"=\"1,64\" {"
    echo "  %local = alloca [6000 x i8], align 4, addrspace(5)"
    for i in 1 2 3; do echo "  %v$i = load volatile <16 x i32>, ptr addrspace(1) null"; done
    echo "  call void @callee(ptr addrspace(5) %local)"
    for i in 1 2 3; do echo "  store volatile <16 x i32> %v$i, ptr addrspace(1) null"; done
    echo "  ret void"
    echo "}"
}

# offsets_in LIST prints the offsets of the objects in memory under that key of frame.mir.
offsets_in() {
    sed -n "/^$1:/,/^[a-z]/p" frame.mir | tr -d '\n' | tr '}' '\n' | grep 'stack-id: default' |
        sed -E 's/.* offset: (-?[0-9]+).*/\1/' | sort -n
}

test_llc_keeps_its_own_slots_and_its_callees_clear_of_ours() {
    for version in 19 22; do
        for signature in 'amdgpu_kernel void @kernel()' 'void @function()'; do
            for features in -enable-flat-scratch +enable-flat-scratch; do
                { pressed "$signature" && echo 'declare hidden void @callee(ptr addrspace(5))'; } >in.ll
                through_us "$version" gfx900 "$features"
                "${llc[@]}" -start-after=stack-coloring -stop-after=prologepilog out/in.mir -o frame.mir
                has frame.mir 'type: spill-slot'
                has frame.mir "scavengeFI: +'%stack"
                [[ $(offsets_in fixedStack) == 0 ]] || fail "$target: the local is not fixed at 0"
                (($(offsets_in stack | sed -n 1p) >= 6000)) || fail "$target: a slot lies in the local"
                (($(sed -n 's/^ *stackSize: *//p' frame.mir) > 6000)) || fail "$target: the frame is too short"
            done
        done
    done
}

run_tests
