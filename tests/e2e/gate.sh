#!/bin/bash
# diff's gate on built files and exports; export and import.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=reports/programs.sh
source "$ROOT/tests/e2e/reports/programs.sh"

# build OBJECT FLAG... compiles the case whose flags change its scratch.
build() {
    mkdir -p "$(dirname "$1")"
    clang++-22 -O3 -nogpuinc -nogpulib --offload-device-only --offload-arch=gfx90a -c "$ROOT/tests/cases/reduce.hip" -o "$@"
}

# kernels FILE LINE... writes an export. Each line is "SYMBOL GPU FILE FIGURE...".
kernels() {
    echo 'framefold-export 1' >"$1"
    printf '%s wave_size=64\n' "${@:2}" >>"$1"
}

gate() {
    expect "$1" diff "${2:-old}" "${3:-new}" --fail-on-growth 0 "${@:4}"
}

# recipe N runs the Nth block of commands in the manual.
recipe() {
    awk -v wanted="$1" '/^```/ { inside = $0 == "```sh" && ++count == wanted; next } inside' "$ROOT/docs/gate.md" >step
    has step framefold
    PATH=$(dirname "$FRAMEFOLD"):$PATH bash -e step 2>stderr
}

test_the_manual_s_recipe() {
    build build/reduce.o
    recipe 1
    recipe 2
    has summary.md '^### framefold: Passed'
    build build/reduce.o -DN=400
    local status=0
    recipe 2 || status=$?
    ((status == 1))
    has stderr '\+1200 +416 +1616 +final scratch .* reduce<float>'
    has summary.md 'reduce<float>.* \| 416 \| 1616 \| \+1200 \|'
    mv stderr log
    recipe 3
    grep -qxF "  $(cat step)" log
    recipe 2
    test ! -e cache
}

test_growth_is_seen_through_a_new_file_name_and_symbol_but_inlining_is_none() {
    build old/reduce.o
    build new/src/renamed.o -DN=400 -DARG=,int
    gate 1 old new --json
    records '.[0] | [.went.count, .came.count, (.gate.functions[] | .a, .b)]' '[0,0,416,1616]'
    build inlined.o -DINL=always_inline
    gate 0 old inlined.o --fail-on-missing
}

test_a_linked_copy_counts_once_and_a_damaged_file_stops_the_gate() {
    build build/reduce.o
    expect 0 export build -o old
    cp build/reduce.o build/libreduce.so
    expect 0 export build
    cmp stdout old
    expect 0 scan build --label scanned
    expect 0 export scanned
    cmp stdout old
    gate 0 old build/libreduce.so --fail-on-missing
    head -c 5000 build/reduce.o >build/cut.o
    gate 2 old build
    has stderr 'cut\.o'
    expect 2 export build -o other
    test ! -e other
    expect 2 export old -o build/reduce.o
}

test_static_kernels_of_one_name_stay_apart() {
    kernels old 'k gfx90a a.o scratch=100' 'k gfx90a b.o scratch=400'
    kernels new 'k gfx90a moved/a.o scratch=400' 'k gfx90a moved/b.o scratch=100'
    gate 1
    has stdout '100 +400 .* moved/a.o'
    kernels new 'k gfx90a lib.so scratch=400' 'k gfx90a lib.so scratch=100'
    gate 0 old new --fail-on-missing
    expect 0 import new --label both
    expect 0 export both
    [[ $(grep -c '^k ' stdout) == 2 ]]
}

test_overloads_instances_and_features_stay_apart() {
    kernels old '_Z1fPf gfx90a a.o scratch=100' '_Z1fPd gfx90a a.o scratch=400'
    kernels new '_Z1fPfi gfx90a a.o scratch=400' '_Z1fPdi gfx90a a.o scratch=100'
    gate 1
    has stdout '100 +400 .* f\(float\*, int\)'
    kernels old 'j gfx90a a.o scratch=0' '_Z1fIfEvv gfx90a a.o scratch=64' 'k gfx90a:xnack- a.o scratch=64'
    kernels new 'j gfx90a:xnack+ a.o scratch=0' '_Z1fIdEvv gfx90a a.o scratch=8' 'k gfx90a:xnack+ a.o scratch=8'
    gate 1 old new --json
    records '.[0] | [.functions, (.gate.functions[] | .new)]' '[1,true,true]'
}

test_kernels_that_came_went_or_became_dynamic() {
    kernels old 'k gfx90a a.o scratch=16 dynamic_stack=0' 'gone gfx90a a.o scratch=0'
    kernels new 'k gfx90a a.o scratch=16 dynamic_stack=0' 'k gfx90a copy.so scratch=16 dynamic_stack=0' 'n gfx90a a.o scratch=0'
    gate 0
    expect 1 diff old new --fail-on-missing
    has stdout '^FAILED: 1 function went$'
    kernels new 'k gfx90a a.o scratch=16' 'n gfx90a a.o scratch=8'
    gate 1
    has stdout '\+8 +0 +8 .*new kernel'
    kernels new 'k gfx90a a.o scratch=16 dynamic_stack=1'
    expect 1 diff old new --fail-on-growth 100000
    has stdout 'became dynamic'
    expect 0 import new --label dynamic
    expect 1 stats --label dynamic --budget 100000
    has stdout '16 +dynamic stack'
}

test_measures_and_a_gate_that_judged_nothing() {
    kernels old 'k gfx90a a.o scratch=436 vgprs=128 vgpr_spills=9 occupancy=4'
    kernels new 'k gfx90a a.o scratch=0 vgprs=256 vgpr_spills=0 occupancy=2'
    gate 0 old new --measure scratch,spills
    gate 1 old new --measure registers --measure scratch
    gate 1 old new --measure occupancy
    gate 1 new old --measure spills
    gate 0 new old --measure occupancy,registers
    gate 2 old new --measure lds
    gate 2 old new --measure speed
    expect 2 diff old new --measure spills
    kernels new 'k gfx1100 a.o scratch=0'
    gate 2
    mkdir empty
    gate 2 old empty
    gate 2 old absent.txt
    has stderr 'no such file'
}

test_a_label_and_a_path_of_one_name() {
    kernels old 'k gfx90a a.o scratch=0'
    kernels new 'k gfx90a a.o scratch=8'
    expect 0 import old --label new
    gate 2
    has stderr 'both a label and a path'
    gate 1 old ./new
    gate 0 old label:new
    gate 1 label:new ./new
    PATH=$(dirname "$FRAMEFOLD"):$PATH bash -c "$(grep '^  framefold import' stdout)"
    gate 0 label:new ./new
    mv new moved
    gate 0 label:new ./moved
    expect 0 import old --label label:new
    gate 1 label:new ./moved
}

test_an_export_is_read_as_editors_save_it_and_faults_name_their_line() {
    kernels typed 'k gfx90a my%20file.o scratch=8'
    expect 0 export typed -o old
    local filter
    for filter in 'sed s/$/\r/' 'sed 1s/^/\xef\xbb\xbf/' 'iconv -t UTF-16' 'tr \040 \t' 'head -c -1'; do
        $filter <old | expect 0 import - --label saved --replace
        expect 0 export saved
        cmp stdout old
    done
    local fault
    for fault in 's/export 1/export 3/;:1: .*upgrade' '3i<<<<<<< HEAD;:3: a merge' 's/=8/=1,024/;:3: scratch takes' \
        's/ wave.*//;:3: .*cut short' 's/=8/=8 vgrps=1/;vgrps' '3d;no kernel'; do
        sed "${fault%;*}" old >new
        gate 2
        has stderr "${fault#*;}"
    done
}

test_frames_and_any_names_survive_an_export() {
    record_hostile before 64
    record_hostile after 128
    expect 0 export before -o old
    gate 0 old before --fail-on-missing
    gate 1 old after
}

test_names_stay_text_in_markdown() {
    kernels old 'k gfx90a a.o scratch=0'
    kernels new 'k gfx90a a.o scratch=0' '%60%7C%3Cb%3E%0A@all gfx90a a.o scratch=8'
    gate 1 old new --markdown
    # shellcheck disable=SC2016
    grep -qF '| `\x60\x7c<b>\x0a@all` |' stdout
}

run_tests
