#!/bin/bash
# `explain`: its table, its JSON and its picture.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# Leaves the kernels of phases.cl, with debug information, in the file named.mir.
capture_with_names() {
    "$ROOT/tools/capture" -g -o captured "$ROOT/tests/kernels/phases.cl"
    cp captured/locals/phases.mir named.mir
}

# drawn XPATH TEXT: that is the expression's value in frame.svg, which must be well formed.
drawn() {
    local found
    found=$(xmllint --xpath "$1" frame.svg)
    [[ $found == "$2" ]] || fail "$1 is $found, not $2"
}

test_objects_have_their_source_names_and_lines() {
    capture_with_names
    local stack queue
    stack=$(line_of 'int stack\[' "$ROOT/tests/kernels/phases.cl")
    queue=$(line_of 'int queue\[' "$ROOT/tests/kernels/phases.cl")
    expect 0 explain named.mir find_leaf
    has stdout '^  frame +768 -> 512 bytes per lane$'
    has stdout "^  \* +0 +512 +local +queue \(%stack.1, phases.cl:$queue\) +shares with stack\$"
    has stdout "^ +0 +256 +local +stack \(%stack.0, phases.cl:$stack\) +shares with queue\$"
    lacks stdout two_histograms
    expect 0 explain named.mir find_leaf --json
    records '.[0].objects | map([.name, .source_line, (.source_file | endswith("/phases.cl") or . == "phases.cl")])' \
        "[[\"queue\",$queue,true],[\"stack\",$stack,true]]"
}

test_packs_and_labels_keep_names_outside_the_key() {
    capture_with_names
    expect 0 explain named.mir
    mv stdout direct
    expect 0 pack named.mir -o named.ffpack
    expect 0 explain named.ffpack
    cmp direct stdout
    expect 0 run named.ffpack --label build --json
    jq .key stdout >keys
    expect 0 stats --label build --html page.html
    has page.html 'queue \(%stack.1, phases.cl:[0-9]+\)'

    sed -i 's/name: "queue"/name: "pending"/' named.mir
    expect 0 run named.mir --label build --json
    jq .key stdout | cmp keys -
    expect 0 stats --label build --html page.html
    has page.html 'pending \(%stack.1'
    lacks page.html 'queue \('
}

test_functions_without_a_frame_take_one_line() {
    {
        echo 'target triple = "amdgcn-amd-amdhsa"'
        printf 'define amdgpu_kernel void @%s() { ret void }\n' one two three
    } >empty.ll
    expect 0 explain empty.ll --mcpu gfx1030 --stage locals
    [[ $(<stdout) == '3 functions have no frame'* && $(wc -l <stdout) == 1 ]] || fail 'they are not folded'
    expect 0 explain empty.ll two --mcpu gfx1030 --stage locals
    has stdout 'frame +0 -> 0'
    expect 0 explain empty.ll --mcpu gfx1030 --stage locals --json
    records length 3
}

test_what_is_live_together_is_the_peak_and_shares_nothing() {
    expect 0 explain "$PHASES" compose_permutations --json
    records '.[0] | [.peak, (.objects | map([.offset, .size, .shares_with]))]' \
        '[["%stack.0","%stack.1"],[[0,512,[]],[512,512,[]]]]'
    expect 0 explain "$PHASES" find_leaf --json
    records '.[0] | [.peak, (.objects | map(.shares_with))]' '[["%stack.1"],[["%stack.0"],["%stack.1"]]]'
}

test_the_figures_are_those_of_run() {
    local figures='map([.file, .function, .stage, .frame_before, .frame_after, .frame_bound, .lanes_before, .lanes_after])'
    local option of_run
    for option in --effort=10 --no-sharing --lives-from-markers --passes=stack-coloring; do
        expect 0 run "$CAPTURED" --json "$option"
        of_run=$(jq -sc "$figures" stdout)
        expect 0 explain "$CAPTURED" --json "$option"
        records "$figures" "$of_run"
        records 'map(select(.frame_after != ([0, (.objects[] | select(.offset) | .offset + .size)] | max)) | .function)' '[]'
    done
}

test_the_peak_adds_up_to_the_bound() {
    expect 0 explain "$CAPTURED" --json
    records 'map(select(.frame_bound != ([0, (.objects[] | select(.at_peak).size)] | add)) | .function)' '[]'
    # shellcheck disable=SC2016 # $peak is jq's.
    records 'map(.peak as $peak | .objects[] | select(.at_peak).shares_with[] | select(IN($peak[])))' '[]'
    records 'any(.peak | length > 10)' true
}

test_it_says_why_an_object_is_left_alone() {
    sed '/LIFETIME_.* %stack.0/d' "$PHASES" >unmarked.mir
    expect 0 explain unmarked.mir find_leaf
    has stdout '768 -> 768'
    has stdout ' 256 +local .*left alone: it has no lifetime markers$'

    sed '/LIFETIME_START %stack.0/{p;s/START/END/}' "$PHASES" >stray.mir
    expect 0 explain stray.mir two_histograms --protect-strays --json
    records '.[0].objects | map(select(.left_alone) | [.id, .note])' \
        '[["%stack.0","it is accessed outside its lifetime markers"]]'

    sed -E 's/^(exposesReturnsTwice: *)false/\1true/' "$SPILLS" >twice.mir
    expect 0 explain twice.mir filter_rounds --json
    records '.[0].objects | map([.left_alone, .note, .shares_count]) | unique' \
        '[[true,"the function calls one that returns twice",0]]'

    expect 0 explain "$CAPTURED/llvm22/vgpr-spills/phases.mir" find_leaf
    has stdout 'left alone: it already has an offset$'
}

test_it_says_which_spills_are_whole_wave() {
    sed -E 's/SI_SPILL_V32_/SI_SPILL_WWM_V32_/' "$SPILLS" >whole.mir
    expect 0 explain whole.mir filter_rounds
    has stdout 'whole-wave spill .*it holds inactive lanes too'
}

test_a_wave_pays_for_whole_granules() {
    local cost='.[0] | [.frame_after, .wave_size, .granule, .wave_bytes_after]'
    printf '%s\n' '__kernel void k(__global int *p) { volatile int a[65]; a[p[0]] = 1; p[0] = a[p[1]]; }' >k.cl
    "$ROOT/tools/capture" --mcpu gfx900 -o gfx900 k.cl
    expect 0 explain gfx900/locals --json
    records "$cost" '[260,64,1024,17408]'
    "$ROOT/tools/capture" --mcpu gfx1100 -o gfx1100 k.cl
    expect 0 explain gfx1100/locals --json
    records "$cost" '[260,32,256,8448]'
    expect 0 explain "$PHASES" find_leaf
    has stdout '^  per wave +24576 -> 16384 bytes \(32 lanes, in granules of 1024 bytes\)$'
}

test_every_record_has_every_field() {
    expect 0 explain "$CAPTURED" --json
    records 'map(keys_unsorted | join(" ")) | unique[]' '"format file function demangled stage gpu frame_before '\
'frame_after frame_bound lanes_before lanes_after wave_size granule wave_bytes_before wave_bytes_after peak objects notes"'
    records 'map(.objects[] | keys_unsorted | join(" ")) | unique[]' '"id kind name source_file source_line size '\
'alignment offset at_peak left_alone note shares_count shares_with"'
}

test_the_picture_shows_the_largest_frame() {
    expect 0 explain "$PHASES" --svg frame.svg
    has stderr 'largest of 3 frames, that of two_histograms$'
    drawn 'string(//*[name()="text"])' two_histograms
    expect 0 explain "$SPILLS" filter_rounds --json --svg frame.svg
    drawn 'count(//*[name()="title"])' "$(jq '.objects | length' stdout)"
    expect 0 explain "$CAPTURED/llvm22/sgpr-spills/spills.mir" mix_keys --svg frame.svg
    drawn 'count(//*[name()="title"])' 0
    lacks frame.svg '\b(nan|inf)\b'
}

test_a_slot_is_not_drawn_before_its_first_save() {
    cat >late.mir <<'END'
---
name: late
stack:
  - { id: 0, type: spill-slot, size: 4, alignment: 4 }
  - { id: 1, type: spill-slot, size: 4, alignment: 4 }
body: |
  bb.0:
    successors: %bb.1, %bb.2
    SI_SPILL_V32_SAVE $vgpr0, %stack.1, $sgpr32, 0, implicit $exec
    $vgpr1 = SI_SPILL_V32_RESTORE %stack.1, $sgpr32, 0, implicit $exec
  bb.1:
    SI_SPILL_V32_SAVE $vgpr0, %stack.0, $sgpr32, 0, implicit $exec
  bb.2:
    $vgpr2 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0, implicit $exec
    S_ENDPGM 0
END
    expect 0 explain late.mir --mcpu gfx900 --svg frame.svg
    has stdout '^  frame +8 -> 4 bytes'
    # The two share their bytes, so only one bar begins at the left edge.
    drawn 'count(//*[name()="title"])' 2
    drawn 'count(//*[*[name()="title"]][starts-with(@d, "M72.0 ")])' 1
}

test_names_stay_text() {
    capture_with_names
    sed -i 's|name: "queue"|name: "<script>\&\\22\\1B[2J\\0A\\FF]]>%s"|' named.mir
    expect 0 explain named.mir find_leaf --svg frame.svg
    has stdout '<script>&"\\x1b\[2J\\x0a\\xff\]\]>%s '
    lacks stdout $'\e'
    drawn 'count(//*[name()="script"])' 0
    drawn 'substring-before(//*[name()="title"], " (")' '<script>&"�[2J��]]>%s'
    expect 0 explain named.mir find_leaf --json
    records '.[0].objects[0].name' '"<script>&\"\u001b[2J\n�]]>%s"'
}

test_a_function_is_found_by_its_demangled_name() {
    sed 's/find_leaf/_ZN3bvh4findEPi/g' "$PHASES" >mangled.mir
    local name
    for name in _ZN3bvh4findEPi bvh::find 'bvh::find(int*)'; do
        expect 0 explain mangled.mir "$name" --json
        records 'map([.function, .demangled])' '[["_ZN3bvh4findEPi","bvh::find(int*)"]]'
    done
}

test_errors_name_their_cause() {
    expect 2 explain "$PHASES" absent
    has stderr 'has no function named absent$'
    expect 2 explain "$PHASES" find_leaf extra
    has stderr "unexpected argument 'extra'"
    sed '0,/LIFETIME_START %stack.0/s//LIFETIME_START %stack.99/' "$PHASES" >bad.mir
    expect 1 explain bad.mir --json
    has stderr "^bad.mir:$(line_of stack.99 bad.mir): .*\(in two_histograms\)\$"
    records 'map(.function)' '["find_leaf","compose_permutations"]'
}

run_tests
