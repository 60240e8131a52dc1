#!/bin/bash
# The label command, on labels that FILL_LABEL writes.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

: "${FILL_LABEL:?}"

test_labels_are_listed_and_removed() {
    expect 0 label list
    has stderr 'no labels'
    "$FILL_LABEL" monday 12
    "$FILL_LABEL" $'=a,"b"\n\e[0m' 1
    expect 0 label list
    has stdout '^ +12  20[0-9-]+T[0-9:]+Z  monday$'
    has stdout '=a,"b"\\x0a\\x1b\[0m$'
    expect 0 label list --json
    records 'map([.label, .entries])' '[["=a,\"b\"\n\u001b[0m",1],["monday",12]]'

    expect 1 label remove sunday monday --json
    records 'map([.label, .removed])' '[["sunday",false],["monday",true]]'
    expect 1 label remove monday
    has stderr "no label 'monday'"
    expect 0 cache clear --json
    records 'map([.labels, .label_entries])' '[[1,1]]'
}

test_processes_write_to_one_label_at_once() {
    local count writers=() writer
    for count in {100..1200..100}; do
        "$FILL_LABEL" build "$count" &
        writers+=($!)
    done
    for writer in "${writers[@]}"; do
        wait "$writer"
    done
    expect 0 label list --json
    records 'map(.entries)' '[1200]'
    expect 0 cache verify
}

test_a_broker_keeps_labels_in_its_own_store() {
    "$FRAMEFOLD" broker --listen "ipc://$PWD/socket" --store shared 2>log &
    await log 'socket'
    FRAMEFOLD_BROKER=ipc://$PWD/socket "$FILL_LABEL" fleet 20
    expect 0 label list --json
    records length 0
    expect 0 label list --json --broker "ipc://$PWD/socket"
    records 'map(.entries)' '[20]'
    expect 0 label remove fleet --broker "ipc://$PWD/socket"
    expect 0 label list --json --store shared
    records length 0
}

test_wrong_usage_is_explained() {
    expect 2 label
    has stderr 'list or remove'
    expect 2 label rename
    has stderr 'neither list nor remove'
    expect 2 label list extra
    has stderr "unexpected argument 'extra'"
    expect 2 label remove
    has stderr 'needs a NAME'
    expect 2 label remove ''
    has stderr '1 to 255 bytes'
}

run_tests
