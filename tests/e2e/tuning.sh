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
    export CLANG=$PWD/clang-wrapper FRAMEFOLD_STORE=$PWD/store$((++stores))
    cat >"$CLANG" <<END
#!/bin/bash
[[ \$1 != -cc1 ]] || echo "\$*" >>$PWD/jobs.log
case "\$*" in
*-\\#\\#\\#*) clang++-22 "\$@" 2>&1 | sed 's,^ "[^"]*/clang" "-cc1", "$CLANG" "-cc1",' >&2 ;;
$*
*) exec clang++-22 "\$@" ;;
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
    holds ".computed == 13 + ${PLUGIN:+3} + 0"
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

test_a_killed_trial_is_no_loss() {
    wrap "*$TOP_DOWN*) [[ -e killed ]] && exec clang++-22 \"\$@\"; touch killed; kill -KILL \$\$ ;;"
    FRAMEFOLD_VERBOSE=1 "$LAUNCHER" "$CLANG" "${OPTIONS[@]}" -o k.o 2>stderr
    has stderr 'passed through'
    tune
    spiller .tuning[0] "\"$TOP_DOWN\""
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
        $'exclude\xc2\xa0k'; do
        printf '# first\n%s\n' "$line" >rules
        expect 2 compile "$ROOT/tests/mir/program.ll" -o out --tune
        has stderr 'rules:2: '
    done
    tune
    has stderr 'warning: rules:2: .*no-break space.*nothing is tuned'
    spiller .tuning '[]'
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
    FRAMEFOLD_TUNE=0 expect 0 compile in -o out --json
    records 'map(.tuning) | add' '[]'
    expect 0 compile in -o out --json --tune
    records 'map(select(.scratch < .scratch_plain) | [.cached, .tuning[0]])' "[[false,\"$TOP_DOWN\"]]"
    expect 0 compile in -o out --json --tune
    records 'map(.cached) | unique' '[true]'
}

run_tests
