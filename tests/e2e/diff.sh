#!/bin/bash
# The diff command.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=reports/programs.sh
source "$ROOT/tests/e2e/reports/programs.sh"

# The corpus lies elsewhere on the second day.
record_two_days() {
    program monday/shaders/a.mir same:100 _Z5growsv:200 shrinks:400 gone:12 starts:0
    program tuesday/elsewhere/a.mir same:100 _Z5growsv:264 shrinks:100 new:4000 starts:16
    record old monday/shaders
    record new tuesday/elsewhere
}

test_the_report_reads_like_shader_db() {
    record_two_days
    expect 0 diff old new
    has stdout '^frame bytes helped: a: shrinks \[gfx1100, locals\]: 400 -> 100 \(-75\.00%\)$'
    has stdout '^frame bytes HURT: a: grows\(\) \[gfx1100, locals\]: 200 -> 264 \(\+32\.00%\)$'
    has stdout '^frame bytes HURT: a: starts .*: 0 -> 16 \(was 0\)$'
    has stdout '^ +12 .* gone$'
    has stdout '^ +4000 .* new$'
    lacks stdout ' same'
    diff <(tail -n 7 stdout) - <<'END'
total frame bytes in shared functions: 700 -> 480 (-31.43%)
frame bytes in affected functions: 600 -> 380 (-36.67%)
helped: 1
HURT: 2

went: 1
came: 1
END
}

test_json_and_csv() {
    record_two_days
    expect 0 diff old new --json
    records 'map([.functions, .affected, .helped, .hurt, .frame_after.a, .frame_after.b])' '[[4,3,1,2,700,480]]'
    records '.[0].most_hurt.frame_after | map([.function, .a, .b])' '[["_Z5growsv",200,264],["starts",0,16]]'
    records '.[0] | [.went, .came] | map(.functions[].function)' '["gone","new"]'
    expect 0 diff old new --csv
    parse_csv
    records 'map(select(.frame_after_a != .frame_after_b) | [.demangled, .status, .frame_after_b]) | sort' \
        '[["gone","only-a",""],["grows()","ok","264"],["new","only-b","4000"],["shrinks","ok","100"],["starts","ok","16"]]'
}

test_a_broker_gives_the_report_of_its_store() {
    export FRAMEFOLD_STORE=$PWD/fleet
    record_two_days
    expect 0 diff old new
    mv stdout direct
    "$FRAMEFOLD" broker --listen "ipc://$PWD/socket" 2>broker.log &
    await broker.log 'listening on'
    FRAMEFOLD_STORE=unused expect 0 diff old new --broker "ipc://$PWD/socket"
    cmp stdout direct
}

test_the_gate_judges_each_function_although_the_total_fell() {
    record_two_days
    expect 0 diff old new --fail-on-growth 64
    has stdout '^Passed: no function grew by more than 64 bytes$'
    expect 1 diff old new --fail-on-growth 63
    has stdout '^ +\+64 +200 +264 +frame .* grows\(\)$'
    has stdout '^FAILED: 1 function grew by more than 63 bytes$'
    expect 1 diff old new --fail-on-growth 0 --json
    records '.[0].gate | [.passed, .over]' '[false,2]'
    expect 1 diff old new --fail-on-growth 0 --html page.html
    has stderr 'starts$'
    has page.html 'FAILED: 2 functions'
    expect 0 diff new new --fail-on-growth 0
}

test_a_gate_that_compared_nothing_does_not_pass() {
    program in/a.mir f:8
    record old in
    expect 0 run in --label new --stage locals --mcpu gfx900
    expect 0 diff old new
    has stderr 'warning: the labels have no function to compare'
    expect 2 diff old new --fail-on-growth 0
}

test_two_compilers_agree_with_their_records() {
    expect 0 run "$CAPTURED/llvm19" --label 19 --json
    mv stdout 19.json
    expect 0 run "$CAPTURED/llvm22" --label 22 --json --no-sharing
    mv stdout 22.json
    local stage
    for stage in locals vgpr-spills; do
        expect 0 diff 19 22 --json --stage "$stage"
        records '.[0] | [.frame_after.a, .frame_after.b]' "$(for version in 19 22; do
            jq -s "map(select(.stage == \"$stage\").frame_after) | add" "$version.json"
        done | jq -sc .)"
    done
    expect 0 diff 19 22 --json
    records '.[0] | [.functions, (.by_stage | map(.functions))]' '[5,[5,5,5,5]]'
    records '.[0] | .frame_after == .by_stage[3].frame_after' true
    records '.[0].most_hurt.frame_after[0].function' '"filter_rounds"'
    # Its growth shows only at an earlier stage.
    expect 1 diff 19 22 --json --fail-on-growth 1000
    records '.[0].gate.functions | map([.function, .stage])' '[["two_histograms","locals"]]'
}

test_names_stay_text() {
    record_hostile "$HOSTILE" 64
    record_hostile new 128
    expect 1 diff "$HOSTILE" new --fail-on-growth 0
    has stdout '^frame bytes HURT: .*\\x0a\\x1b\[0m%s \[gfx1100, locals\]: 64 -> 128 '
    lacks stdout $'\e'
    expect 0 diff "$HOSTILE" new --json
    jq -e --arg name "$HOSTILE" '[.a, .most_hurt.frame_after[0].function] == [$name, $name]' stdout >/dev/null
    expect 0 diff "$HOSTILE" new --csv
    parse_csv
    records 'map(.function[:5]) | sort' "[\"'=1+1\",\"_ZN3b\"]"
}

test_errors_name_their_cause() {
    program in/a.mir f:8
    record a in
    expect 2 diff a
    has stderr 'needs two labels'
    expect 2 diff a a extra
    has stderr "unexpected argument 'extra'"
    expect 2 diff a absent --csv
    has stderr "no label 'absent'"
    test ! -s stdout
    expect 2 diff a a --fail-on-growth -1
    has stderr '--fail-on-growth takes a number'
}

run_tests
