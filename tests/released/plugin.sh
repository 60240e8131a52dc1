#!/bin/bash
# PLUGIN heeds the variables that the released plugin did.
# shellcheck source=survey.sh
source "$(dirname "$0")/survey.sh"

compile() {
    "${OPENCL[@]}" "-fplugin=${PLUGIN:?}" -c "$ROOT/tests/kernels/phases.cl" 2>stderr
}

test_modes_labels_and_captures() {
    tar -xf "$FIXTURES/store.tar.zst"
    export FRAMEFOLD_STORE=$PWD/store FRAMEFOLD_ROOT=$ROOT/tests/kernels
    local mode
    for mode in apply observe audit; do
        FRAMEFOLD_MODE=$mode FRAMEFOLD_LABEL=$mode compile
        lacks stderr warning
    done
    expect 0 diff observed observe --json
    records 'map([.scratch.a > 0, .scratch.a == .scratch.b, .went.count, .came.count])' '[[true,true,0,0]]'
    FRAMEFOLD_VERBOSE=1 FRAMEFOLD_CAPTURE=packs compile
    has stderr two_histograms
    test -s "packs/$(basename "$FIXTURES"/phases*.ffpack)"
}

test_a_label_goes_to_a_broker_with_keys() {
    copy_keys
    start_broker --store fleet --key broker.key --clients alice.pub --workers node.pub
    export FRAMEFOLD_BROKER=$endpoint FRAMEFOLD_KEY=alice.key FRAMEFOLD_BROKER_KEY=broker.pub FRAMEFOLD_LABEL=built
    compile
    expect 0 stats --json
    records 'map([.label, .scratch > 0])' '[["built",true]]'
    stop "$broker"
}

run_tests
