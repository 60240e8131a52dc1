#!/bin/bash
# Help, the version, and wrong usage.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# refused REGEX ARGUMENT...
refused() {
    expect 2 "${@:2}"
    has stderr "$1"
    test ! -s stdout
}

test_help_and_version() {
    expect 0 --version
    has stdout '^framefold [0-9]+\.[0-9]+\.[0-9]+ '
    for command in run lookup explain broker worker; do
        expect 0 --help
        has stdout "^  $command  "
        LC_ALL=C expect 0 "$command" --help
        has stdout "^  framefold $command \\[OPTION"
        has stdout '^Examples:'
        test ! -s stderr
    done
}

test_the_manual_has_every_option() {
    cat "$ROOT"/docs/*.md >manual
    "$FRAMEFOLD" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | while read -r command; do
        "$FRAMEFOLD" help "$command"
    done | grep -Eo -- '--[a-z-]+' | sort -u >options
    has options '^--protect-strays$'
    while read -r option; do
        has manual "$option\\b"
    done <options
}

test_wrong_usage_names_its_cause() {
    refused '^Usage: '
    refused "'fold' is not a command" fold
    refused 'needs a file' run
    refused 'Unknown option --fast' run "$PHASES" --fast
    refused 'Missing argument for -o' run "$PHASES" -o
    refused '--output is empty' run "$PHASES" -o ''
    refused 'takes a folder' run "$PHASES" -o -
    refused 'Unknown option -o' lookup "$PHASES" -o out
    for count in 0 -1 many 1025; do
        refused "-j takes a number from 1 to 1024, not '$count'" run "$PHASES" -j "$count"
    done
    refused "'colour' is not a pass; there are stack-coloring, " run "$PHASES" --passes stack-coloring,colour
    refused "'late' is not a stage; there are locals, " run "$PHASES" --stage late
    refused '--mcpu takes a name' run "$PHASES" --mcpu 'gfx 900'
    refused 'not both' run "$PHASES" --store store --broker ipc://socket
    refused 'nonsense' run "$PHASES" --broker nonsense
    refused 'needs --listen' broker
    refused 'needs --broker' worker
    refused "unexpected argument 'extra'" worker extra --broker ipc://socket
    test ! -e cache
}

test_places_that_cannot_be_used() {
    touch file
    refused 'file: cannot make this folder' run "$PHASES" -o file
    refused 'file' run "$PHASES" --store file
}

run_tests
