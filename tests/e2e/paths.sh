#!/bin/bash
# Which files a PATH stands for, and where they are written.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# Puts the same small input at each path.
place() {
    for path in "$@"; do
        install -D -m 644 -- "$PHASES" "$path"
    done
}

files_were() {
    records 'map(select(.function == "find_leaf").file) | join(" ")' "\"$1\""
}

tree_is() {
    local found
    found=$(cd "$1" && find . ! -type d -printf '%P\n' | LC_ALL=C sort | paste -sd ' ')
    [[ $found == "$2" ]] || fail "$1 holds $found, not $2"
}

test_folders_are_mirrored_in_sorted_order() {
    place in/b.mir in/a/z.mir in/a/deep/y.mir in/C.mir in/notes.txt other/single.txt
    expect 0 run other/single.txt in/ -o out/nested --json
    files_were 'other/single.txt in/C.mir in/a/deep/y.mir in/a/z.mir in/b.mir'
    tree_is out/nested 'C.mir a/deep/y.mir a/z.mir b.mir single.txt'
}

test_order_holds_for_more_files_than_the_window() {
    mkdir in
    for i in {1000..5500}; do
        printf -- '---\nname: f%s\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n' "$i" >"in/$i.mir"
    done
    expect 0 run in --json -j 4 --mcpu gfx1030
    records 'map(.function) == [range(1000; 5501) | "f\(.)"]' true
}

test_standard_input_and_pipes() {
    expect 0 run "$PHASES" -o out
    expect 0 run - -o out --json < <(cat "$PHASES")
    files_were -
    cmp out/phases.mir out/stdin.mir
    expect 0 lookup <(cat "$PHASES")
    expect 2 run - - </dev/null
    has stderr 'only once'
}

test_a_name_that_looks_like_an_option() {
    place ./-j2.mir
    expect 0 run --json -- -j2.mir
    files_were -j2.mir
}

test_links_are_followed_but_not_in_circles() {
    place in/sub/a.mir outside/b.mir
    ln -s .. in/sub/up
    ln -s ../outside in/link
    ln -s self in/self
    expect 0 run in --json
    files_were 'in/link/b.mir in/sub/a.mir'
}

test_an_output_folder_inside_the_input_is_not_read() {
    place in/a.mir
    expect 0 run in -o in/out
    expect 0 run in -o ./in/../in/out --json
    files_were in/a.mir
    tree_is in 'a.mir out/a.mir'
}

test_rewriting_in_place() {
    place in/sub/a.mir
    expect 0 run in -o out
    expect 0 run in -o in
    diff -r in out
}

test_two_inputs_may_not_land_on_one_output() {
    place a/k.mir b/k.mir
    expect 2 run a b/k.mir -o out
    has stderr 'a/k.mir and b/k.mir would both be written to out/k.mir'
    test ! -e out
    expect 0 run a b/k.mir
}

test_an_output_may_not_replace_another_input() {
    place in/k.mir in/in/k.mir
    expect 2 run in -o .
    has stderr 'the output of in/in/k.mir would replace the input in/k.mir'
    cmp in/k.mir "$PHASES"
}

test_nothing_to_read() {
    mkdir empty
    expect 2 run empty
    has stderr 'no .mir, .ll, .bc or .ffpack file under empty'
    expect 2 run absent.mir
    has stderr 'absent.mir: cannot read: No such file'
}

run_tests
