#!/bin/bash
# The pages of stats and diff, in headless Chromium.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=reports/programs.sh
source "$ROOT/tests/e2e/reports/programs.sh"

: "${FILL_LABEL:?}"

# visit PAGE STEPS [PAGE STEPS]... leaves on stdout what reports/browser.py saw of each page.
visit() {
    python3 "$ROOT/tests/e2e/reports/browser.py" "$@" >stdout 2>stderr || fail 'the visit failed'
    records length $(($# / 2))
    records 'map([.scripts, .strayLinks]) | unique' '[[1,[]]]'
}

# The steps that look for what is illegible, at each width.
WIDTHS=$(jq -nc '[320, 400, 600, 821, 1024, 1400] | map(["width", .])')

example_pages() {
    expect 0 run "$CAPTURED/llvm22" --label shared
    expect 0 run "$CAPTURED/llvm22" --label apart --no-sharing
    expect 0 stats --label shared --html stats.html
    test ! -s stdout
    expect 0 diff shared apart --html diff.html
}

test_the_pages_of_the_example_kernels() {
    example_pages
    visit stats.html '[["look"], ["choose", "any stage"], ["choose", "locals"], ["sort", "frame before"],
        ["sort", "frame before"], ["sort", "function"], ["type", "PHASES leaf"], ["type", "absent"]]' \
        diff.html '[["look"], ["choose", "locals"]]'

    records '.[0].cards[:3]' '["Functions with a frame 4 of 5 functions",'\
'"Largest frame 1,024 bytes per lane; the median is 512","Total of frames 2,644 bytes per lane"]'
    records '.[0].cards | map(select(test("%")))' '[]'
    records '.[0].withoutUnit' '["functions","functions changed"]'
    records '.[0].bars | map(select(startswith("after")))' \
        '["after: 1 of 65 to 128 bytes","after: 1 of 257 to 512 bytes","after: 2 of 513 to 1024 bytes"]'
    records '.[0].pictures | unique' '["compose_permutations","filter_rounds","find_leaf","two_histograms"]'
    records '.[0].sights[0].rows | map(.stage) | [length, unique]' '[5,["vgpr-spills"]]'
    records '.[0].sights[1].count' '"Showing 15 of 20."'
    records '.[0].sights[3:5] | map(.rows | map(."frame before"))' \
        '[["2,048","1,024","768","0","0"],["0","0","768","1,024","2,048"]]'
    records '.[0].sights[5].rows | map(.function) | [. == sort, length]' '[true,5]'
    records '.[0].sights[6].rows | map([.function, .removed])' '[["find_leaf","256"]]'
    records '.[0].sights[7] | [.rows, .count]' '[[],"Nothing matches."]'

    records '.[1].sights[0].rows[0].function' '"filter_rounds"'
    records '.[1].sights[1].rows | map([.function, ."change in frame"])' '[["two_histograms","+1,024"],["find_leaf","+256"]]'
    records '.[1].pictures' '["filter_rounds","filter_rounds"]'
}

test_every_control_survives_back_and_reload() {
    example_pages
    visit stats.html '[["look"], ["choose", "any stage"], ["choose", "gfx1030"], ["more"], ["type", "s"],
        ["sort", "function"], ["sort", "function"], ["toggle", "find_leaf"], ["leave and return"], ["reload"],
        ["follow", "filter_rounds"], ["type", "leaf"], ["back"]]'
    records '.[0].sights[7] | [.controls, .sort, .count, .open[-1]]' \
        '[["s","gfx1030","any stage"],["function","descending"],"Showing 20 of 20.","find_leaf"]'
    records '.[0].sights | [.[8, 9, 12] == .[7]]' '[true,true,true]'
    records '.[0].sights | [.[10].rows == .[7].rows, .[11].count]' '[true,"Showing 4 of 4."]'
}

test_a_function_links_to_its_picture() {
    example_pages
    visit stats.html '[["follow", "find_leaf"], ["reload"], ["follow", "filter_rounds"]]' \
        diff.html '[["toggle", "filter_rounds"], ["follow", "filter_rounds"]]'
    records 'map(.sights | map(.target))' '[[["find_leaf"],["find_leaf"],["filter_rounds"]],[[],["filter_rounds"]]]'
}

test_growth_from_nothing_sorts_as_the_most() {
    program old/a.mir new:0 doubled:8 slightly:1000 halved:64 emptied:16
    program new/a.mir new:24 doubled:16 slightly:1100 halved:32 emptied:0
    record old old
    record new new
    expect 0 diff old new --html diff.html
    visit diff.html '[["sort", "frame change"], ["sort", "frame change"], ["sort", "change in frame"]]'
    records '.[0].sights | map(.rows | map(.function) | join(" "))' \
        '["new doubled slightly halved emptied","emptied halved slightly doubled new","slightly new doubled emptied halved"]'
    records '.[0].sights[0].rows[0]."frame change"' '"was 0"'
}

test_finished_kernels_come_first_and_sort_by_every_measure() {
    build_kernels old.o gfx1030 0
    build_kernels new.o gfx1030 6
    build_kernels other.o gfx90a 6
    build_kernels oldest.o gfx906 6
    expect 0 scan new.o other.o oldest.o --label all
    expect 0 stats --label all --html stats.html
    local side
    for side in old new; do
        mv "$side.o" kernels.o
        expect 0 scan kernels.o --label "$side"
    done
    expect 0 diff old new --html diff.html
    visit stats.html '[["look"], ["sort", "GPU"], ["sort", "dynamic stack"], ["sort", "dynamic stack"]]' \
        diff.html '[["sort", "scratch change"]]' stats.html "$WIDTHS" diff.html "$WIDTHS"

    records '.[0].cards | map(split(" [0-9]"; "")[0])' '["Kernels with scratch","Largest final scratch",'\
'"Total final scratch","Dynamic stacks","Most VGPRs","Least occupancy"]'
    records '.[0].cards[3]' '"Dynamic stacks 3 kernels that may need more"'
    records '.[0].sections | map(select(test("frame"; "i")))' '[]'
    records '.[0].withoutUnit' '["dynamic stack","kernels"]'
    records '.[0].sights[0].rows[0] | [.function, .stage]' '["large(int)",null]'
    records '.[0].sights[1].rows | [.[0, 4, 8].GPU]' '["gfx906","gfx90a","gfx1030"]'
    records '.[0].sights[2:] | map(.rows | [.[0, -1]."dynamic stack"])' '[["yes","no"],["no","yes"]]'
    records '.[1].cards[1] | test("^Kernels with more scratch 1 ")' true
    records '.[1].sights[0].rows[0] | [.function, ."old scratch", ."scratch change"]' '["varied","0","was 0"]'
    records '.[2:] | map(.sights[]) | unique' '[[]]'
}

test_absent_values_sort_last_either_way() {
    program in/a.mir known:8 none:0
    record a in
    program other/b.mir unknown:64
    expect 0 run other --label a --stage locals
    expect 0 stats --label a --html stats.html
    visit stats.html '[["sort", "frame of a wave"], ["sort", "frame of a wave"], ["sort", "GPU"], ["sort", "GPU"]]'
    records '.[0].sights | map(.rows | map(.function) | join(" "))' \
        '["known none unknown","none known unknown","known none unknown","known none unknown"]'
}

test_pages_are_legible_at_every_width_and_follow_dark_mode() {
    example_pages
    local shades
    shades=$(jq -nc '[["lightness"] + ([["light", "dark"], ["svg", "figure", "table"]] | combinations)]')
    visit stats.html "$WIDTHS" diff.html "$WIDTHS" stats.html "$shades" diff.html "$shades"
    records '.[:2] | map(.sights[]) | unique' '[[]]'
    records '.[2:] | map([(.sights[:3] | min > 0.7), (.sights[3:] | max < 0.3)])' '[[true,true],[true,true]]'
}

test_names_stay_text_and_a_large_label_is_cut() {
    record_hostile "$HOSTILE" 64
    record_hostile new 128
    expect 0 stats --label "$HOSTILE" --html stats.html
    expect 0 diff "$HOSTILE" new --html diff.html
    "$FILL_LABEL" large 20000
    expect 0 stats --label large --html large.html
    (($(stat -c %s large.html) < 4000000))
    visit stats.html '[["look"], ["type", "_ZN3bvh"]]' diff.html '[["look"]]' \
        large.html '[["choose", "any stage"], ["more"], ["choose", "gfx90a"]]' \
        stats.html "$WIDTHS" diff.html "$WIDTHS" large.html "$WIDTHS"
    records '.[3:] | map(.sights[]) | unique' '[[]]'

    local shown=${HOSTILE/$'\n\e'/\\x0a\\x1b}
    jq -se --arg name "$shown" --arg drawn "${HOSTILE/$'\n\e'/��}" '
        [.[0].title, .[1].title] == [$name + ": framefold stats", $name + " → new: framefold diff"] and
        (.[:2] | all(.pictures[0] == $drawn and
            (.sights[0].rows[0] | .function == $name and .module == ($name | gsub("/"; "")))))' stdout >/dev/null
    records '.[0].sights[1].rows | map([.function, .module])' '[["void bvh::find<int>(int*)","caf\\xe9"]]'

    records '.[2].cuts[0]' '"This page holds 5,000 of 20,000 records: those with the largest frames. --csv gives them all."'
    records '.[2].sights[:2] | map(.count)' '["Showing 15 of 5,000.","Showing 115 of 5,000."]'
    records '.[2].sights[2].rows | map(.GPU) | unique' '["gfx90a"]'
}

run_tests
