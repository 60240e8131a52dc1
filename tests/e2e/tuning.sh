#!/bin/bash
# Tuning: what wins, what may not, and that the choice is always the same.
# shellcheck source=launcher/harness.sh
source "$(dirname "$0")/launcher/harness.sh"
# shellcheck source=../../tools/soak/fleet.sh
source "$ROOT/tools/soak/fleet.sh"

export LLC=clang-22 FRAMEFOLD_TUNE=1 FRAMEFOLD_TUNE_EFFORT=5
unset FRAMEFOLD_TUNE_RULES FRAMEFOLD_TUNE_MORE_ACCESSES
OPTIONS=(-x hip -nogpuinc -nogpulib -O3 --offload-arch=gfx90a "${DEVICE[@]}" -c "$ROOT/tests/kernels/tuning.hip")
TOP_DOWN=-misched-prera-direction=topdown

tune() {
    launch "${CLANG:-clang++-22}" "${OPTIONS[@]}" "$@" -o k.o
}

# spiller FILTER JSON: jq makes that of the kernel that spills.
spiller() {
    "$FRAMEFOLD" scan --json k.o | jq -c 'select(.function | test("Li128E"))' >stdout
    records ".[0] | $1" "$2"
}

# wrap CASE... makes CLANG a compiler that writes down its jobs, and has these cases of `case "$*"` for them.
wrap() {
    local real=clang++-${VERSION:-22}
    export CLANG=$PWD/clang-wrapper FRAMEFOLD_STORE=$PWD/store$((++stores))
    cat >"$CLANG" <<END
#!/bin/bash
[[ \$1 != -cc1 ]] || echo "\$*" >>$PWD/jobs.log
case "\$*" in
*-\\#\\#\\#*) $real "\$@" 2>&1 | sed 's,^ "[^"]*/clang" "-cc1", "$CLANG" "-cc1",' >&2 ;;
$*
*) exec $real "\$@" ;;
esac
END
    chmod +x "$CLANG"
    : >jobs.log
}
stores=0

test_a_kernel_that_spills_gets_less_scratch() {
    clang++-22 "${OPTIONS[@]}" -o plain.o
    FRAMEFOLD_TUNE_EFFORT='' FRAMEFOLD_LABEL=tuned tune
    spiller '[.scratch < .scratch_plain / 3, (.tuning | length > 1)]' '[true,true]'
    diff <(figures plain.o .scratch) <(figures k.o .scratch_plain)
    for measure in scratch occupancy; do
        expect 0 diff plain.o k.o --measure "$measure" --fail-on-growth 0
    done
    expect 0 stats --label tuned
    has stdout "$TOP_DOWN"
    # The other kernels are as they were.
    diff <(figures plain.o '.code_bytes, []' | grep -v Li128E) <(figures k.o '.code_bytes, .tuning' | grep -v Li128E)
}

test_the_object_is_always_the_same() {
    tune
    mv k.o wanted.o
    FRAMEFOLD_VERIFY=1 tune
    misses_are
    lacks stderr warning
    cmp wanted.o k.o
    start_broker
    start_worker 0
    start_worker 1
    eventually holds '.workers == 2'
    FRAMEFOLD_BROKER=$endpoint tune
    lacks stderr 'working locally'
    cmp wanted.o k.o
    # Four kernels and the variables; for the one that spills, the optimiser, the plain assembly, three options
    # and the winner; for the histogram the first two. With the plugin, three trials more.
    holds ".computed == 13${PLUGIN:+ + 3}"
}

test_only_what_has_scratch_is_compiled_again() {
    FRAMEFOLD_TUNE=0 tune
    tune
    misses_are _Z10leaky_sumsILi128EEvPfPKfi histogram
    FRAMEFOLD_TUNE=0 tune -O0
    tune -O0
    misses_are
}

test_effort_is_a_count() {
    wrap
    FRAMEFOLD_TUNE_EFFORT=4 tune
    # The plain compile's assembly is no candidate, and all share one run of the optimiser.
    local trials
    trials=$(grep -c -- ' -S ' jobs.log)
    ((trials >= 3 && trials <= 5 && $(grep -c -- '-emit-llvm ' jobs.log) == 1))
    FRAMEFOLD_TUNE_EFFORT=0 tune
    spiller .tuning '[]'
    FRAMEFOLD_TUNE_EFFORT=much tune
    has stderr "warning: FRAMEFOLD_TUNE_EFFORT .*'much'; nothing is tuned"
}

# Clang 22 has the body twice, so it has an order of uses for the assembly.
test_inline_assembly_and_spills_in_a_clause_are_tuned() {
    cat >k.cl <<END
__attribute__((amdgpu_num_vgpr(24))) kernel void k(void) {
    float16 a, b;
    __asm volatile("" : "=v"(a));
    __asm volatile("" : "=v"(b));
    __asm volatile("" : : "v"(b));
    __asm volatile("" : : "v"(a));
}
END
    local target
    for target in 19:amdhsa 22:amdpal; do
        VERSION=${target%:*} wrap
        FRAMEFOLD_TUNE_EFFORT=3 launch "$CLANG" -target "amdgcn-amd-${target#*:}" -mcpu=gfx1100 -nogpulib -c k.cl -o k.o
        has jobs.log sink-insts
    done
}

test_a_candidate_that_is_worse_loses() {
    local edit
    for edit in 's/^; Occupancy: .*/; Occupancy: 3/' 's/^; LDSByteSize: /&9/' 's/^; codeLenInByte = /&1/' \
        's/Depth=1/Depth=2/'; do
        wrap "*' -S '*$TOP_DOWN*) clang++-22 \"\$@\" | sed '$edit' ;;"
        tune
        has jobs.log "$TOP_DOWN"
        spiller ".tuning | index(\"$TOP_DOWN\")" null
    done
    FRAMEFOLD_TUNE_MORE_ACCESSES=1 tune
    spiller ".tuning | index(\"$TOP_DOWN\")" 0
}

# The kernel's own scratch says nothing of how deep the recursion goes.
test_no_frame_of_a_dynamic_stack_grows() {
    wrap "*' -S '*$TOP_DOWN*) clang++-22 \"\$@\" | sed '/^; Function info/,/^; ScratchSize/s/Size: /&1/' ;;"
    tune -DRECURSIVE
    has jobs.log "$TOP_DOWN"
    spiller ".tuning | index(\"$TOP_DOWN\")" null
    CLANG='' tune -DRECURSIVE
    spiller '[.dynamic_stack, .tuning[0]]' "[true,\"$TOP_DOWN\"]"
}

test_the_finished_object_has_the_last_word() {
    wrap "*-verify-machineinstrs*$TOP_DOWN*) echo 'error: Found 1 machine code errors.' >&2; exit 70 ;;"
    tune
    has stderr "the object with $TOP_DOWN.* is refused"
    spiller ".tuning | index(\"$TOP_DOWN\")" null
    wrap "*-verify-machineinstrs*) exec clang++-22 \"\$@\" -O0 ;;"
    tune
    has stderr 'is refused'
    spiller .tuning '[]'
}

# Its limit is lowered to a second here.
test_a_crash_or_a_long_run_loses_every_time() {
    wrap "*$TOP_DOWN*) kill -SEGV \$\$ ;;" \
        "*-sink-insts*) [[ \$(ulimit -t) != unlimited ]] && ulimit -S -t 1 && while :; do :; done ;;"
    tune
    spiller "any(.tuning[]; test(\"topdown|sink\"))" false
    mv k.o wanted.o
    : >jobs.log
    tune
    lacks jobs.log ' -x ir'
    cmp wanted.o k.o
}

test_a_unit_that_cannot_be_measured_says_so() {
    wrap "*' -S '*) exit 1 ;;"
    tune
    has stderr 'warning: .*is not tuned'
    spiller .tuning '[]'
}

test_a_killed_trial_is_no_loss() {
    wrap "*$TOP_DOWN*) [[ -e killed ]] && exec clang++-22 \"\$@\"; touch killed; kill -KILL \$\$ ;;"
    FRAMEFOLD_VERBOSE=1 "$LAUNCHER" "$CLANG" "${OPTIONS[@]}" -o k.o 2>stderr
    has stderr 'passed through'
    tune
    spiller .tuning[0] "\"$TOP_DOWN\""
}

test_a_command_that_is_passed_through_says_so() {
    echo 'kernel void k(global int *out) { *out = VALUE; }' >k.cl
    local command=("$LAUNCHER" clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -Rpass=none k.cl -o k.o)
    "${command[@]}" -c -DVALUE=1 2>stderr
    has stderr 'warning: nothing is tuned: .*option'
    {
        FRAMEFOLD_TUNE=0 "${command[@]}" -c -DVALUE=1
        "${command[@]}" -E
        "${command[@]}" -c || echo failed >&2
    } 2>stderr
    has stderr '^failed'
    lacks stderr tuned
}

test_an_option_that_is_given_or_unknown_is_left_out() {
    tune -mllvm -misched-prera-direction=bidirectional
    spiller ".tuning | index(\"$TOP_DOWN\")" null
    CLANG=clang++-19 FRAMEFOLD_TUNE_EFFORT=8 tune
    spiller "[.scratch < .scratch_plain, any(.tuning[]; test(\"topdown|plugin\"))]" '[true,false]'
}

test_rules_exclude_and_pin() {
    export FRAMEFOLD_TUNE_RULES=rules
    printf '\xef\xbb\xbf# ours\r\n\r\n  pin  leaky_sums<16>\t-disable-lsr   --misched-cluster=0 # timed\r\nexclude leaky_sums\r\n' >rules
    tune
    [[ $(figures k.o .tuning | grep -vF '[]') == *'Li16E'*'["-disable-lsr","--misched-cluster=0"]]' ]]
    spiller .tuning '[]'
    echo 'pin *ILi128E* -disable-what-llvm-lacks' >rules
    tune
    has stderr 'warning: .*the pinned options -disable-what-llvm-lacks are not used'
    local line
    for line in 'exclud k' 'exclude' 'exclude k -disable-lsr' 'pin k' 'pin -disable-lsr' 'pin k -load=x.so' \
        'exclude k l' 'exclude k*,l*'         $'exclude\xc2\xa0k'; do
        printf '# first\n%s\n' "$line" >rules
        expect 2 compile "$ROOT/tests/mir/program.ll" -o out --tune
        has stderr 'rules:2: '
    done
    tune
    has stderr 'warning: rules:2: .*no-break space.*nothing is tuned'
    spiller .tuning '[]'
}

test_rules_take_names_as_people_write_them() {
    cat >k.hip <<END
#define K __attribute__((global)) void
namespace ns { template <int N, class T> K pair(T *) {} template K pair<1>(int *); template K pair<2>(int *); }
namespace { K hidden(int *) {} }
template <class F> K apply(F) {}
inline auto make() { return [] {}; }
template K apply(decltype(make()));
K quoted(int *) {}
END
    printf '%s\r' '# ours' 'pin pair<1,int> -disable-lsr' 'pin hidden -disable-lsr#1 is best' '' \
        'pin apply<*{lambda()#1}> -disable-lsr' 'pin "quoted(int *)" -disable-lsr' >rules
    FRAMEFOLD_TUNE_RULES=rules launch clang++-22 "${HIP[@]}" "${DEVICE[@]}" -include "$ROOT/tests/kernels/launcher.inc" \
        -c k.hip -o k.o
    "$FRAMEFOLD" scan --json k.o >stdout
    records '[length, (.[] | select(.tuning == []).demangled)]' '[5,"void ns::pair<2, int>(int*)"]'
}

test_workers_take_every_option_of_the_portfolio() {
    echo "pin none $(grep -Eo '\{"-[^"]*' "$ROOT/compiler/tuning/portfolio.c" | cut -c 3- | xargs)" >rules
    has rules "$TOP_DOWN"
    FRAMEFOLD_TUNE_RULES=rules FRAMEFOLD_TUNE_EFFORT=0 tune
    lacks stderr warning
}

test_compile_tunes_a_corpus() {
    mkdir in
    clang++-22 "${OPTIONS[@]}" -emit-llvm -S -o in/k.ll
    expect 0 compile in -o out --json
    records 'map(.tuning) | add' '[]'
    expect 0 compile in -o out --json --tune
    records 'map(select(.scratch < .scratch_plain) | [.cached, .tuning[0]])' "[[false,\"$TOP_DOWN\"]]"
    expect 0 compile in -o out --json --tune
    records 'map(.cached) | unique' '[true]'
}

test_compile_keeps_the_target_id() {
    mkdir in
    local options=("${OPTIONS[@]/%gfx90a/gfx90a:sramecc-:xnack+}" -emit-llvm)
    clang++-22 "${options[@]}" -S -o in/text.ll
    clang++-22 "${options[@]}" -o in/bitcode.bc
    echo 'pin histogram -disable-lsr' >rules
    FRAMEFOLD_TUNE_RULES=rules FRAMEFOLD_TUNE_EFFORT=0 expect 0 compile in -o out --json --tune
    records 'map(select(.tuning != []).gpu)' '["gfx90a:sramecc-:xnack+","gfx90a:sramecc-:xnack+"]'
    # The unit of the variables has no function to tell it.
    [[ $(grep -aoh 'amdhsa--gfx90a[a-z:+-]*' out/* | sort -u) == amdhsa--gfx90a:sramecc-:xnack+ ]]
}

run_tests
