#!/bin/bash
# The stats command.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=reports/programs.sh
source "$ROOT/tests/e2e/reports/programs.sh"

CORPUS=$CAPTURED/llvm22
FIGURES='["frame_before", "frame_after", "frame_bound", "lanes_before", "lanes_after", "copies_before", "copies_after"]'

# Requires the report on stdout to hold the sums of the records in a file: by stage, and in all at the last stage.
adds_up_to() {
    local sums=". as \$rows | [length] + [${FIGURES}[] as \$key | \$rows | map(.[\$key]) | add]"
    local figures="[.functions, .[${FIGURES}[]]]"
    records ".[0].by_stage | sort_by(.stage) | map($figures)" "$(jq -sc "group_by(.stage) | map($sums)" "$1")"
    records ".[0] | $figures" "$(jq -sc "map(select(.stage == \"vgpr-spills\")) | $sums" "$1")"
    records '.[0] | [.by_gpu[].frame_after] | add' "$(jq .frame_after stdout)"
    records '[.[0].by_pass[].frame_saved] | add' "$(jq -s 'map(.frame_before - .frame_after) | add' "$1")"
}

test_figures_are_the_sums_of_the_records_however_often_it_ran() {
    expect 0 run "$CORPUS" --label a --json
    mv stdout run.json
    expect 0 stats --label a --json
    adds_up_to run.json
    records 'map([.label, .modules, .functions, .records, .failed])' '[["a",2,5,20,0]]'
    mv stdout first.json

    expect 0 run "$CORPUS" --label a
    expect 0 run "$CORPUS" --label a --no-cache
    expect 0 stats --label a --json
    cmp stdout first.json
}

test_two_clients_send_halves_to_one_broker() {
    export FRAMEFOLD_BROKER=ipc://$PWD/socket
    "$FRAMEFOLD" broker --listen "$FRAMEFOLD_BROKER" --store fleet 2>broker.log &
    await broker.log 'listening on'
    "$FRAMEFOLD" worker -j 1 2>worker.log &
    await worker.log joined
    local half clients=()
    for half in phases spills; do
        "$FRAMEFOLD" run "$CORPUS"/*/"$half.mir" --label a --json --no-fallback >"$half.json" 2>"$half.log" &
        clients+=($!)
    done
    wait "${clients[0]}"
    wait "${clients[1]}"
    cat phases.json spills.json >run.json
    expect 0 stats --label a --json
    adds_up_to run.json
    records '.[0].records' 20
    expect 0 stats --label a --html page.html
    has page.html '<svg'
    FRAMEFOLD_BROKER='' expect 2 stats --label a
}

test_the_table_answers_how_much_and_which() {
    expect 0 run "$CORPUS" --label a
    expect 0 stats --label a --stage locals
    has stdout '^Label a: 5 functions in 2 modules, 3 with a frame$'
    has stdout '^  frames +2560 bytes per lane \(3840 before\)$'
    has stdout '^ +81920 bytes per wave \(122880 before\)$'
    has stdout "^  \"Before\" is the passes' input, .* It is not LLVM's result"
    lacks stdout 'saved|Finished kernels'
    has stdout '^  gfx1030 +5 +3840 +2560 +33\.3% +2560 +512 +1024 +1024 +1024 +81920$'
    has stdout '^  local-stack-allocation +locals +2 +1280 '
    has stdout '^ +1024 +2048 +1024 +50\.0% +1024 +locals +gfx1030 +phases +two_histograms$'
    lacks stdout 'vgpr-spills'
    expect 0 stats --label a --stage locals --top 1 --json
    records 'map([.stage, .frame_before, (.largest_savings | map(.function))])' '[["locals",3840,["two_histograms"]]]'
}

test_finished_kernels_come_first() {
    build_kernels a.o gfx1030 0
    build_kernels b.o gfx90a 6
    expect 0 scan a.o b.o --label a
    expect 0 stats --label a
    has stdout '^Label a: 8 kernels in 2 modules$'
    has stdout '^  with scratch +[0-9] of 8 kernels$'
    has stdout '^  total dynamic stacks: 2$'
    has stdout '^  minimum waves per SIMD: 8$'
    has stdout '^ +400[0-9] .* gfx90a +b\.o +large\(int\)$'
    has stdout '^  gfx1030 +4 +[0-9] +400[0-9] '
    lacks stdout 'frame|stage|plain'
    sed -n '/^Kernels with a dynamic stack/,/^$/p' stdout >dynamic
    test "$(grep -c ' dynamic$' dynamic)" = 2

    expect 0 run "$CORPUS" --label a
    expect 0 stats --label a
    (($(line_of '^Kernels by GPU' stdout) < $(line_of '^Frames, each' stdout)))
}

test_without_a_label_it_shows_the_last_written() {
    expect 2 stats
    has stderr "has no label; record one with 'framefold scan PATH --label NAME'"
    program in/a.mir f:8
    local label
    for label in second third first; do
        record "$label" in
    done
    expect 0 stats
    has stderr "showing 'first'"
    has stdout '^Label first:'
    FRAMEFOLD_LABEL=second expect 0 stats
    has stdout '^Label second:'
    test ! -s stderr
    FRAMEFOLD_LABEL=second expect 0 stats --label third
    has stdout '^Label third:'
}

test_a_budget_names_those_over_it() {
    program in/a.mir small:64 _Z5largev:128 huge:4096
    record a in
    expect 0 stats --label a --budget 4096
    has stdout '^Passed: no function over the budget of 4096 bytes$'
    expect 1 stats --label a --budget 64 --top 0
    has stdout '^ +128 +frame +locals +gfx1100 +a +large\(\)$'
    has stdout '^FAILED: 2 functions over the budget of 64 bytes$'
    lacks stdout small
    expect 1 stats --label a --budget 64 --json
    records '.[0].budget | [.passed, .over, (.functions | map(.function))]' '[false,2,["huge","_Z5largev"]]'
    has stderr 'huge$'
}

test_names_stay_text() {
    record_hostile "$HOSTILE" 64
    export FRAMEFOLD_LABEL=$HOSTILE
    expect 0 stats
    has stdout '&amp;\\\\x0a\\x1b\[0m%s$'
    has stdout 'caf\\xe9 +void bvh::find<int>\(int\*\)$'
    lacks stdout $'\e'

    expect 0 stats --json
    jq -e --arg name "$HOSTILE" '[.label, .largest_frames[0].function] == [$name, $name]' stdout >/dev/null
    records '.[0].largest_frames[1] | [.module, .function, .demangled]' \
        '["caf�","_ZN3bvh4findIiEEvPT_","void bvh::find<int>(int*)"]'

    expect 0 stats --csv
    parse_csv
    local cell="'${HOSTILE/$'\e'/\\x1b}"
    jq -se --arg cell "$cell" 'map(select(.frame_after == "64") | [.label, .function, .module]) ==
        [[$cell, $cell, ($cell | gsub("/"; ""))]]' stdout >/dev/null
    records 'map(.[] | select(test("^[-=+@]")))' '[]'

    expect 0 stats --prometheus
    grep -Fq 'framefold_functions{label="=1+1,\"</script><script>document.title=1</script>'\''&amp;\\\n\\x1b[0m%s"} 2' stdout
    has stdout 'module="caf\\\\xe9"'
    local pair='[a-z]+="([^"\\]|\\[\\"n])*"'
    grep -Ev "^# (HELP|TYPE) framefold_[a-z_]+ [^\\\\]+\$|^framefold_[a-z_]+\\{$pair(,$pair)*\\} -?[0-9]+\$" stdout >odd || true
    test ! -s odd
}

test_csv_and_metrics_agree_with_json() {
    expect 0 run "$CORPUS" --label a
    expect 0 stats --label a --json
    local total locals
    total=$(jq .frame_after stdout)
    locals=$(jq '.by_stage[0].frame_before' stdout)
    expect 0 stats --label a --csv
    parse_csv
    records length 20
    records 'map(select(.latest == "1").frame_after | tonumber) | add' "$total"
    expect 0 stats --label a --prometheus
    has stdout "^framefold_frame_after_bytes\\{label=\"a\"\\} $total\$"
    has stdout "^framefold_stage_frame_before_bytes\\{label=\"a\",stage=\"locals\"\\} $locals\$"
    test -z "$(sed 's/ [-0-9]*$//' stdout | sort | uniq -d)"
}

test_errors_name_their_cause() {
    program in/a.mir f:8
    record a in
    expect 2 stats --label b
    has stderr "no label 'b'"
    expect 2 stats --label a --stage copies --budget 8 --csv
    has stderr "'a' has nothing at the stage copies"
    test ! -s stdout
    expect 2 stats --json --csv
    has stderr 'give --json or --csv, not both'
    expect 2 stats --budget 4k
    has stderr "--budget takes a number .*, not '4k'"
    expect 2 stats --label a --html in/a.mir/page.html
    has stderr 'in/a.mir/page.html: '
}

run_tests
