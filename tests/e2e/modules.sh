#!/bin/bash
# Which files a label takes for one module.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# entries LABEL COUNT
entries() {
    expect 0 label list --json
    records "map(select(.label == \"$1\") | .entries)" "[$2]"
}

test_one_module_in_any_form_and_place() {
    mkdir -p a/locals b/deep
    cp "$PHASES" a/locals/k.mir
    gzip <"$PHASES" >b/deep/k.locals.mir.gz
    expect 0 pack a -o packed
    for path in a a/locals a/locals/k.mir b/deep packed; do
        expect 0 run "$path" --label one
    done
    entries one 3
    FRAMEFOLD_LABEL=one expect 0 run b --no-cache
    entries one 6
}

test_files_of_one_name_stay_apart() {
    mkdir -p shaders/{sky,water}
    cp "$PHASES" shaders/sky/main.mir
    cp "$PHASES" shaders/water/main.mir
    expect 0 run shaders/*/main.mir --label all
    entries all 6
    expect 0 run shaders --label all
    entries all 6
}

test_a_label_that_cannot_be_written_fails_the_run_but_not_its_output() {
    expect 1 run "$PHASES" --label lost --broker ipc://nobody -o out
    has stderr 'the label is incomplete'
    test -s out/phases.mir
}

run_tests
