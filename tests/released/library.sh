#!/bin/bash
# EXAMPLE is the released commit's example, compiled with its header and linked with today's LIBRARY.
# shellcheck source=survey.sh
source "$(dirname "$0")/survey.sh"

test_its_symbols_and_its_soname_remain() {
    nm -D --defined-only --format=just-symbols "${LIBRARY:?}" | sort >today
    keeps_all "$FIXTURES/symbols.txt" today
    readelf -d "$LIBRARY" >dynamic
    has dynamic 'soname: \[libframefold\.so\.0\]'
}

test_its_example_gives_what_run_gives() {
    expect 0 run "$PHASES" -o out --no-cache --json
    jq -r '"\(.function): \(.frame_before) -> \(.frame_after) bytes (computed)"' stdout >wanted
    "${EXAMPLE:?}" "$PHASES" rewritten.mir | diff wanted -
    cmp rewritten.mir out/phases.mir
    "$EXAMPLE" "$PHASES" | diff <(sed s/computed/cached/ wanted) -
}

run_tests
