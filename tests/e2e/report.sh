#!/bin/bash
# The summary, the JSON, remarks and the progress bar.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# Runs the program on a terminal, and leaves all that it printed there in the file `screen`.
on_terminal() {
    SHELL=/bin/bash script --quiet --return --command "$(printf '%q ' "$FRAMEFOLD" "$@")" /dev/null </dev/null >screen
}

test_the_summary_adds_up_each_stage_apart() {
    expect 0 run "$CAPTURED" --json
    jq -rs 'group_by(.stage)[] | [.[0].stage, length, length, (map(.frame_before) | add), (map(.frame_after) | add),
        "[0-9.]+%", (map(.lanes_before) | add), (map(.lanes_after) | add)] | join(" +")' stdout >rows
    test "$(wc -l <rows)" = 4
    expect 0 run "$CAPTURED"
    while read -r row; do
        has stdout "^$row\$"
    done <rows
    has stdout '^16 files, 0 errors$'
    test ! -s stderr
}

test_the_largest_savings_come_first() {
    expect 0 run "$CAPTURED"
    test "$(awk '$2 == "->" { print $1 - $3 }' stdout | paste -sd ' ')" = \
        "$("$FRAMEFOLD" run "$CAPTURED" --json 2>stderr | jq -rs 'map(.frame_before - .frame_after) | sort | reverse[:5] | join(" ")')"
    has stdout '2048 -> 1024 +two_histograms .*phases.mir'
}

test_every_record_has_every_field() {
    expect 1 run "$PHASES" absent.mir --json
    records 'map(keys_unsorted | join(" ")) | unique[]' '"format file function stage hash status error cached '\
'miss frame_before frame_after frame_bound lanes_before lanes_after copies_before copies_after remarks"'
    records '.[1] | [.stage, (.hash | test("^[0-9a-f]{64}$")), .error, .frame_bound]' '["locals",true,null,512]'
    records '.[3] | [.function, .hash, .frame_after]' '[null,null,null]'
}

test_names_stay_text() {
    local name=$'a\e[2J\n"\xff.mir'
    cp "$PHASES" "$name"
    expect 0 run "$name"
    has stdout 'two_histograms \(a\\x1b\[2J\\x0a"\\xff.mir\)'
    expect 1 run "$name" $'absent\e' --json
    records '.[0].file' '"a\u001b[2J\n\"�.mir"'
    lacks stderr $'\e'
}

test_remarks_are_shown_on_request() {
    sed -E 's/^(exposesReturnsTwice: *)false/\1true/' "$SPILLS" >twice.mir
    expect 0 run twice.mir
    test ! -s stderr
    expect 0 run twice.mir -v --json
    has stderr '^twice.mir:[0-9]+: remark: .*twice.* \(in filter_rounds\)$'
    records '.[0] | [.cached, .frame_after == .frame_before, (.remarks[0] | keys)]' '[true,true,["line","object","text"]]'
}

test_a_terminal_gets_a_progress_bar() {
    TERM=xterm on_terminal run "$CAPTURED"
    has screen '0% \[ +\] 0/16 files'
    has screen $'files\r\e\\[Kstage +functions'
    # Each listed file makes it redraw.
    TERM=xterm on_terminal lookup "$CAPTURED"
    has screen '[1-9][0-9]% \[#+ +\] 8/16 files'
    lacks screen 'fileshit'
    TERM=dumb on_terminal run "$CAPTURED"
    lacks screen $'\e'
}

test_a_full_standard_output_is_an_error() {
    local status=0
    "$FRAMEFOLD" run "$PHASES" --json >/dev/full 2>stderr || status=$?
    test "$status" = 2
    has stderr 'cannot write to standard output'
}

test_a_budget_names_what_is_over_it() {
    expect 0 run "$PHASES" --budget 1024
    expect 1 run "$PHASES" --budget 1023
    has stderr 'a frame of 1024 bytes at locals is over the budget of 1023 \(in two_histograms\)$'
    lacks stderr find_leaf
    has stdout ' over the budget$'
    expect 2 run "$PHASES" --budget -1
}

run_tests
