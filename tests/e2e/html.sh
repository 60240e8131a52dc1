#!/bin/bash
# The pages of stats and diff, in headless Chromium.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=reports/programs.sh
source "$ROOT/tests/e2e/reports/programs.sh"

: "${FILL_LABEL:?}"

# visit PAGE STEPS [PAGE STEPS]... leaves on stdout what reports/visitor.js saw of each page.
visit() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --allow-file-access-from-files "--user-data-dir=$PWD/profile")
    ((EUID != 0)) || flags+=(--no-sandbox)
    cp "$ROOT/tests/e2e/reports/visitor.js" .
    echo '<!DOCTYPE html><script src="visitor.js"></script>' >visit.html
    printf "<iframe width='700' height='800' src='%s' data-steps='%s'></iframe>\n" "$@" >>visit.html
    chromium "${flags[@]}" --dump-dom "file://$PWD/visit.html" >dump 2>stderr
    sed -n 's|.*<body>\(\[.*\]\)</body>.*|\1|p' dump | jq -c '.[]' >stdout
    records length $(($# / 2))
    records 'map([.scripts, .links, .overflows]) | unique' '[[1,0,false]]'
}

test_the_pages_of_the_example_kernels() {
    expect 0 run "$CAPTURED/llvm22" --label shared
    expect 0 run "$CAPTURED/llvm22" --label apart --no-sharing
    expect 0 stats --label shared --html stats.html
    test ! -s stdout
    expect 0 diff shared apart --html diff.html
    visit stats.html '[["look"], ["choose", "any stage"], ["choose", "locals"], ["sort", "before"], ["sort", "before"],
        ["sort", "function"], ["type", "PHASES leaf"], ["type", "absent"]]' diff.html '[["look"], ["choose", "locals"]]'

    records '.[0].cards[:2]' '["5","2,644"]'
    records '.[0].bars | map(select(startswith("after")))' \
        '["after: 1 of 65 to 128 bytes","after: 1 of 257 to 512 bytes","after: 2 of 513 to 1024 bytes"]'
    records '.[0].pictures | unique' '["compose_permutations","filter_rounds","find_leaf","two_histograms"]'
    records '.[0].sights[0].rows | map(.stage) | [length, unique]' '[5,["vgpr-spills"]]'
    records '.[0].sights[1].count' '"Showing 15 of 20."'
    records '.[0].sights[3:5] | map(.rows | map(.before))' \
        '[["2,048","1,024","768","0","0"],["0","0","768","1,024","2,048"]]'
    records '.[0].sights[5].rows | map(.function) | [. == sort, length]' '[true,5]'
    records '.[0].sights[6].rows | map([.function, .saved])' '[["find_leaf","256"]]'
    records '.[0].sights[7]' '{"rows":[],"count":"Nothing matches."}'

    records '.[1].sights[0].rows[0].function' '"filter_rounds"'
    records '.[1].sights[1].rows | map([.function, .frame])' '[["two_histograms","+1,024"],["find_leaf","+256"]]'
    records '.[1].pictures' '["filter_rounds","filter_rounds"]'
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
        large.html '[["choose", "any stage"], ["more"], ["choose", "gfx90a"]]'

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
