#!/bin/bash
# `scan`, on what clang, llc and lld build.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

CASES=$ROOT/tests/e2e/scan

# hip WORDS OUTPUT FLAG...: the kernel takes 4 * WORDS + 16 bytes of scratch.
hip() {
    clang-22 -O2 -fPIC -nogpuinc -nogpulib -no-hip-rt -Qunused-arguments --offload-arch=gfx90a:xnack+,gfx90a:xnack- \
        -DWORDS="$1" -DUSER="user$1" "$CASES/pick.hip" -o "$2" "${@:3}"
}

# has_picks SCRATCH...: the records are those kernels, each for both target IDs.
has_picks() {
    local sizes
    sizes=$(IFS=, && echo "[$*]")
    records 'group_by(.gpu) | map([.[0].gpu, map(.scratch)])' "[[\"gfx90a:xnack+\",$sizes],[\"gfx90a:xnack-\",$sizes]]"
}

# compile LLVM VERSION OUTPUT FLAG...: figures.ll as a code object of that version.
compile() {
    { cat "$CASES/figures.ll" && echo "!llvm.module.flags = !{!0}
        !0 = !{i32 1, !\"amdhsa_code_object_version\", i32 ${2}00}"; } |
        "llc-$1" -mtriple=amdgcn-amd-amdhsa -filetype=obj -o "$3" "${@:4}"
}

# put FILE OFFSET BYTES overwrites some.
put() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# offset_of TEXT FILE prints that of each occurrence.
offset_of() {
    grep -abo -- "$1" "$2" | cut -d : -f 1
}

agrees_with_readelf() {
    local pair
    expect 0 scan "$1" --json
    llvm-readelf-22 --notes --symbols "$1" >shown
    for pair in scratch:private_segment_fixed_size lds:group_segment_fixed_size vgprs:vgpr_count sgprs:sgpr_count \
        vgpr_spills:vgpr_spill_count sgpr_spills:sgpr_spill_count wave_size:wavefront_size \
        launch_bound:max_flat_workgroup_size; do
        records "map(.${pair%:*})" "$(sed -n "s/^  [ -] \.${pair#*:}: *//p" shown | jq -sc .)"
        records "any(.${pair%:*} > 0)" true
    done
    diff <(jq -r '"\(.code_bytes) \(.function)"' stdout | sort) <(awk '$4 == "FUNC" { print $3, $8 }' shown | sort -u)
}

test_each_version_of_a_code_object_has_the_figures_that_readelf_shows() {
    local version
    for version in 4 5 6; do
        compile 22 $version k.o -mcpu=gfx906 -mattr=-xnack,+sramecc
        ld.lld-22 -shared k.o -o k.hsaco
        agrees_with_readelf k.o
        agrees_with_readelf k.hsaco
        records 'map(.gpu) | unique' '["gfx906:sramecc+:xnack-"]'
        records 'map(select(.dynamic_stack).function)' "$( ((version > 4)) && echo '["grows"]' || echo '[]')"
        mv stdout whole
        llvm-strip-22 k.hsaco
        expect 0 scan k.hsaco --json
        cmp stdout whole
    done
    compile 19 5 old.o -mcpu=gfx1100
    agrees_with_readelf old.o
    compile 22 6 generic.o -mcpu=gfx10-3-generic
    agrees_with_readelf generic.o
    records 'map(.gpu) | unique' '["gfx10-3-generic"]'
}

test_version_3_names_its_gpu_only_in_the_header() {
    clang-14 -cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib -mcode-object-version=3 -mcpu=gfx906:xnack+:sramecc- -O2 \
        -x cl - -o k.hsaco -c <<<'kernel void k(global int *p) { volatile int t[100]; t[p[0]] = 1; }'
    expect 0 scan k.hsaco --json
    records 'map([.function, .gpu, .scratch, .dynamic_stack, .occupancy])' '[["k","gfx906:xnack+",404,false,10]]'
}

test_agprs_are_counted() {
    llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj -o k.o \
        <<<'define amdgpu_kernel void @k() { call void asm sideeffect "", "~{v39},~{a19}"() ret void }'
    expect 0 scan k.o --json
    records 'map([.vgprs, .agprs])' '[[60,20]]'
}

test_a_code_object_may_have_many_notes_with_kernels_of_one_name() {
    local nops
    for nops in 1 12; do
        llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj -o $nops.o <<END
@llvm.used = appending global [1 x ptr] [ptr @k], section "llvm.metadata"
define internal amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,64" {
    call void asm sideeffect ".rept $nops\0As_nop 0\0A.endr", "~{v${nops}0}"() ret void }
END
    done
    ld.lld-22 -shared 1.o 12.o -o both.hsaco
    expect 0 scan both.hsaco --json
    records 'map([.module, .function, .vgprs, .code_bytes, .occupancy])' \
        '[["both.hsaco","k",11,8,10],["both.hsaco#2","k",121,52,2]]'
}

test_pal_metadata_gives_each_hardware_stage() {
    local llvm size
    for llvm in 19 22; do
        for size in 32 64; do
            "llc-$llvm" -mcpu=gfx1030 -mattr=+wavefrontsize$size -filetype=obj "$CASES/shaders.ll" -o pal.o
            expect 0 scan pal.o --json
            records 'map([.function, .gpu, .vgprs, .lds, .wave_size, .vgpr_spills, .code_bytes > 0])' \
                "[[\"pixel\",\"gfx1030\",150,null,$size,null,true],[\"compute\",\"gfx1030\",100,4096,$size,null,true]]"
            records 'map(.scratch)' "$(llvm-readelf-22 --notes pal.o | sed -n 's/.*scratch_memory_size://p' | jq -sc sort)"
            records 'map(.occupancy)' "$( ((size == 32)) && echo '[6,9]' || echo '[3,4]')"
        done
    done
}

test_pal_metadata_of_version_3_states_what_the_registers_did() {
    llvm-mc-22 -triple=amdgcn-amd-amdpal -mcpu=gfx1100 -filetype=obj -o pal.o <<'END'
.amdgpu_pal_metadata
amdpal.version: [3, 6]
amdpal.pipelines:
  - .hardware_stages:
      .cs: {.scratch_memory_size: 48, .vgpr_count: 8, .sgpr_count: 8, .lds_size: 32768, .wavefront_size: 32,
            .wgp_mode: false, .threadgroup_dimensions: [8, 8, 1]}
      .ps: {.entry_point_symbol: pixel, .vgpr_count: 8, .sgpr_count: 8}
.end_amdgpu_pal_metadata
END
    expect 0 scan pal.o --json
    records 'map([.function, .scratch, .lds, .launch_bound, .occupancy])' \
        '[["pixel",0,null,null,null],["_amdgpu_cs_main",48,32768,64,2]]'
}

test_static_kernels_of_two_files_stay_apart_in_a_library_and_an_archive() {
    hip 16 a.o -c
    hip 100 a-long-name-for-an-archive.o -c --offload-compress
    hip 200 c.o -c --offload-new-driver
    gcc -c -x c - -o host.o <<<'int main(void) {}'
    ld.lld-22 -shared a.o a-long*.o c.o -o libk.so
    ld.lld-22 --unresolved-symbols=ignore-all -e main host.o a.o a-long*.o c.o -o program
    ar rcs libk.a host.o a.o a-long*.o c.o
    local file
    for file in program libk.so libk.a; do
        expect 0 scan $file --json --label $file
        has_picks 80 416 816
        jq -r .module stdout | uniq | xargs >$file.modules
        expect 0 stats --label $file --json
        records 'map([.functions, .scratch])' '[[6,2624]]'
    done
    has libk.so.modules '^libk.so libk.so#2 libk.so#3$'
    has libk.a.modules '^libk.a\(a.o\) libk.a\(a-long-name-for-an-archive.o\) libk.a\(c.o\)$'
}

test_relocatable_device_code_has_figures_once_it_is_linked() {
    local driver
    for driver in --{no-,}offload-new-driver; do
        hip 16 k.o -c -fgpu-rdc "$driver"
        expect 2 scan k.o
        has stderr '^k.o: no GPU code .*bitcode.*scan what the linker makes'
        hip 16 libk.so -shared -fgpu-rdc "$driver"
        expect 0 scan libk.so --json
        has_picks 80
        records 'all(.function | startswith("_ZL4pickPi."))' true
    done
}

test_offload_binaries_are_read_alone_and_in_an_object() {
    compile 22 6 a.o -mcpu=gfx900
    compile 22 6 b.o -mcpu=gfx1201
    clang-offload-packager-22 -o both.bin --image=file={a.o,b.o},triple=amdgcn-amd-amdhsa,kind=openmp
    clang-22 -c -x c - -Xclang -fembed-offload-object=both.bin -o host.o <<<'int x;'
    local file
    for file in both.bin host.o; do
        expect 0 scan $file --json
        records 'group_by(.gpu) | map([.[0].gpu, length])' '[["gfx1201",3],["gfx900",3]]'
    done
    head -c -100 both.bin >cut.bin
    expect 1 scan cut.bin --json
    has stderr '^cut.bin: an offload binary is truncated'
    records length 3
}

test_bundles_are_read_in_every_version_and_method() {
    local version method
    hip 16 plain --cuda-device-only -c
    for version in 2 3; do
        COMPRESSED_BUNDLE_FORMAT_VERSION=$version hip 16 clang$version --cuda-device-only -c --offload-compress
    done
    for version in 1 2 3; do
        for method in zlib zstd; do
            python3 "$CASES/compress.py" $version $method <plain >$method$version
            clang-offload-bundler-22 --type=o --list --input=$method$version >listed
            has listed gfx90a:xnack-
        done
    done
    cat zlib? plain zstd? clang? >all
    expect 0 scan all --json
    has_picks 80 80 80 80 80 80 80 80 80
}

test_a_compressed_bundle_must_state_its_size_truly_and_within_the_limit() {
    hip 16 plain --cuda-device-only -c
    local size method
    size=$(stat -c %s plain)
    for method in zlib zstd; do
        python3 "$CASES/compress.py" 3 $method $((1 << 50)) <plain >huge
        python3 "$CASES/compress.py" 3 $method $((size + 1)) <plain >short
        { cat plain && echo; } | python3 "$CASES/compress.py" 3 $method "$size" >long
        python3 "$CASES/compress.py" 3 $method <plain >whole
        head -c 300 whole >part
        cp whole future && put future 4 '\x09'
        cp plain large && put large $(($(offset_of hip.*gfx90a plain | head -n 1) - 16 + 4)) '\x01'
        python3 "$CASES/compress.py" 3 $method $((1 << 33)) <large >image
        expect 1 scan huge short long part future image
        has stderr '^huge: .*states a size of 1125899906842624 bytes; the limit is 16 GiB'
        has stderr '^short: .*holds less than it states'
        has stderr '^long: .*holds more than it states'
        has stderr '^part: .*truncated'
        has stderr '^future: .*unknown version 9'
        has stderr '^image: .*states a code object of .* the limit is 1 GiB'
    done
}

test_damage_is_named_and_the_rest_goes_on() {
    hip 16 a.o -c
    hip 100 b.o -c
    mkdir build
    ld.lld-22 -shared a.o b.o -o build/table.so
    cp build/{table,note}.so
    head -c 9000 build/table.so >build/cut.so
    put build/table.so $(($(offset_of __CLANG_OFFLOAD_BUNDLE__ build/table.so | head -n 1) + 30)) '\xff'
    put build/note.so $(($(offset_of amdhsa.kernels build/note.so | head -n 1) - 2)) '\xc1'
    ar rc whole.a a.o b.o
    head -c -500 whole.a >build/cut.a
    expect 1 scan build missing --json
    has stderr '^build/cut.a: the archive is truncated in b.o'
    has stderr '^build/cut.so: it is truncated'
    has stderr '^build/note.so: hipv4-amdgcn-amd-amdhsa--gfx90a:xnack.: its metadata is not valid MessagePack'
    has stderr '^build/table.so: an offload bundle states [0-9]+ targets'
    has stderr '^missing: No such file'
    records 'group_by(.file) | map(map(.scratch))' '[[80,80],[80,416,416],[416,416]]'

    compile 22 6 k.o -mcpu=gfx900
    llvm-objcopy-22 --remove-section=.note k.o bare.o
    put k.o "$(offset_of private_segment_fixed_size k.o | head -n 1)" q
    expect 1 scan bare.o k.o
    has stderr '^bare.o: it has kernels, but no metadata note'
    has stderr '^k.o: the metadata of spills has no valid .private_segment_fixed_size'
}

test_a_folder_skips_other_files_and_reads_each_file_once() {
    mkdir -p build/lib nothing
    hip 16 build/lib/libk.so.1 -shared
    ln -s libk.so.1 build/lib/libk.so
    ln -s .. build/lib/up
    ln -s gone build/dangling
    mkfifo build/pipe
    touch build/empty
    echo 'CCOB is a magic number' >build/notes.txt
    gcc -c -x c - -o build/host.o <<<'int x;'
    objcopy --only-keep-debug build/lib/libk.so.1 build/libk.debug
    expect 0 scan build --json
    has_picks 80
    records 'map([.file, .module]) | unique' '[["build/lib/libk.so","lib/libk.so"]]'
    lacks stderr .
    [[ ! -e cache ]]

    expect 0 scan build/{host.o,notes.txt,lib/libk.so}
    has stderr '^build/host.o: no GPU code'
    has stderr '^build/notes.txt: no GPU code.*not an ELF file'
    expect 2 scan nothing build/empty
    has stderr '^nothing: no GPU code'
    expect 1 scan build/pipe
    has stderr 'neither a regular file nor a folder'
}

test_the_table_has_the_worst_kernels_and_totals_by_gpu() {
    hip 16 small.o -c
    hip 1000 large.o -c
    compile 22 6 k.o -mcpu=gfx1030
    expect 0 scan . --top 2
    has stdout '^7 kernels for 3 GPUs, 6 with scratch$'
    has stdout '^ +4016 .* gfx90a:xnack- +large.o +pick\(int\*\)$'
    lacks stdout small.o
    has stdout '^  and 5 more$'
    has stdout '^  gfx90a:xnack\+ +2 +2 +0 +0 +4016 +4096$'
    has stdout '^  gfx1030 +3 +2 +1 +1 '
    expect 0 scan k.o
    has stdout '[0-9]\+dynamic .* grows$'
    expect 2 scan k.o --top many
}

test_labels_of_two_builds_can_be_compared() {
    mkdir old new
    hip 16 old/k.o -c
    hip 100 new/k.o -c
    expect 0 scan old --label before
    expect 0 scan new --label after
    expect 0 diff after before --fail-on-growth 0
    expect 1 diff before after --fail-on-growth 0
    has stdout 'pick.*80 -> 416'
}

test_a_symbol_that_doubles_with_each_reference_stays_mangled() {
    {
        echo 'template <class, class> struct A {}; typedef int T0;'
        for depth in {1..30}; do
            echo "typedef A<T$((depth - 1)), T$((depth - 1))> T$depth;"
        done
        echo '__attribute__((global)) void deep(T30 *) {} __attribute__((global)) void flat(T1 *) {}'
    } >names.hip
    clang-22 -nogpuinc -nogpulib --offload-arch=gfx90a --offload-device-only -c names.hip
    expect 0 scan . --json
    records 'map(.demangled[:20]) | sort' '["_Z4deepP1AIS_IS_IS_I","flat(A<int, int>*)"]'
}

test_run_points_to_scan() {
    mkdir build
    hip 16 build/k.o -c
    expect 1 run build/k.o
    has stderr "^build/k.o: .*built file.*'framefold scan'"
    expect 1 run - <build/k.o
    has stderr "'framefold scan'"
    expect 2 run build
    has stderr "'framefold scan'"
}

run_tests
