#!/bin/bash
# Bad input is named by file, line and cause, and the rest goes on.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# text_of FUNCTION FILE
text_of() {
    sed -n "/^name: *$1\\b/,/^\\.\\.\\./p" "$2"
}

# breaks_one_function SED_SCRIPT REGEX damages the first function where REGEX then matches.
breaks_one_function() {
    sed -E "$1" "$PHASES" >bad.mir
    expect 0 run "$PHASES" -o good
    expect 1 run bad.mir -o out --json
    records 'map(.status)' '["error","ok","ok"]'
    records '.[0].error | split(":")[:2]' "[\"bad.mir\",\"$(line_of "$2" bad.mir)\"]"
    has stderr "^bad.mir:[0-9]+: .*$2.*two_histograms"
    cmp <(text_of two_histograms bad.mir | sed s/vcc_lo/vcc/g) <(text_of two_histograms out/bad.mir | sed s/vcc_lo/vcc/g)
    cmp <(text_of find_leaf good/phases.mir) <(text_of find_leaf out/bad.mir)
}

test_a_missing_block() {
    breaks_one_function '0,/S_BRANCH %bb\.[0-9]+/s//S_BRANCH %bb.999/' 'bb\.999'
}

test_a_missing_slot() {
    breaks_one_function '0,/LIFETIME_END %stack\.[0-9]+.*/s//LIFETIME_END %stack.999/' 'stack\.999'
}

test_a_truncated_file() {
    head -n "$(($(line_of '^name: *find_leaf' "$PHASES") - 1))" "$PHASES" >cut.mir
    text_of find_leaf "$PHASES" | sed '/LIFETIME_START/{s/%stack.*/%sta/;q}' >>cut.mir || true
    truncate -s -1 cut.mir
    expect 1 run cut.mir -o out --json
    records 'map([.function, .status])' '[["two_histograms","ok"],["find_leaf","error"]]'
    has stderr '^cut.mir:[0-9]+: '
}

test_unusable_files_do_not_stop_the_others() {
    mkdir in
    head -c 4096 "$FRAMEFOLD" >in/binary.mir
    ln -s nowhere in/dangling.mir
    mkfifo in/fifo.mir
    cp "$SPILLS" in/good.mir
    echo 'define i32 @f(i32 %a) { ret i32 %a }' | llc-22 -mtriple=x86_64 -stop-before=stack-coloring -o in/x86.mir
    expect 1 run in absent.mir -o out --json
    records 'map(select(.status == "error") | .file)' \
        '["in/binary.mir","in/dangling.mir","in/fifo.mir","in/x86.mir","absent.mir"]'
    records 'map(select(.status == "ok") | .function)' '["filter_rounds","mix_keys"]'
    has stderr '^in/binary.mir:1: '
    has stderr '^in/x86.mir:[0-9]+: .*x86'
    has stderr '^absent.mir: cannot read: No such file'
    has stderr '^6 files, 5 errors$'
    test "$(ls -A out)" = good.mir
}

test_a_file_past_the_limit() {
    truncate -s 2G huge.mir
    expect 1 run huge.mir
    has stderr '^huge.mir: .*smaller than 2 GiB'
}

test_a_failed_write_leaves_the_old_file() {
    mkdir out
    echo old >out/phases.mir
    (ulimit -f 8 && expect 1 run "$PHASES" -o out --no-cache)
    has stderr '^out/phases.mir: cannot write: File too large'
    test "$(ls -A out)" = phases.mir
    test "$(cat out/phases.mir)" = old
}

test_crlf_and_a_byte_order_mark_change_nothing() {
    for file in "$PHASES" "$SPILLS"; do
        expect 0 run - -o clean <"$file"
        sed 's/$/\r/' "$file" >crlf.mir
        sed '1s/^/\xef\xbb\xbf/' "$file" >bom.mir
        expect 0 run crlf.mir bom.mir -o out --json
        records 'map(.cached) | unique' '[true]'
        sed 's/$/\r/' clean/stdin.mir | cmp - out/crlf.mir
        sed '1s/^/\xef\xbb\xbf/' clean/stdin.mir | cmp - out/bom.mir
    done
}

run_tests
