#!/bin/bash
# How every command writes a file: through links and nodes, never over an input, and whole or not at all.
# shellcheck source=launcher/harness.sh
source "$(dirname "$0")/launcher/harness.sh"

export FRAMEFOLD_STORE=store

write_ir() {
    printf '%s\n' 'target triple = "amdgcn-amd-amdhsa"' 'define amdgpu_kernel void @k() #0 { ret void }' \
        'attributes #0 = { "target-cpu"="gfx900" }' >k.ll
}

# writes_through PATH COMMAND...: the command writes PATH, whatever is there.
writes_through() {
    local path=$1 reader
    shift
    "$@"
    mv "$path" wanted
    ln -s ../link "$path"
    ln -sf target link
    "$@"
    cmp wanted target
    echo old >target
    "$@"
    cmp wanted target
    [[ -L $path && -L link ]] || fail "$* replaced a link"
    rm "$path" target
    mkfifo "$path"
    cat "$path" >got &
    reader=$!
    "$@"
    [[ -p $path ]] || fail "$* replaced a FIFO"
    wait "$reader"
    cmp wanted got
    rm "$path"
    # Where we may make one: a node of our own, with the numbers of the null device.
    if mknod "$path" c 1 3 2>stderr && : >"$path"; then
        "$@"
        [[ -c $path ]] || fail "$* replaced a device"
    fi
    rm -f "$path"
    [[ -z $(ls -A out) ]]
}

test_links_and_nodes_are_written_through() {
    write_ir
    expect 0 run "$PHASES" --label a
    writes_through out/phases.mir expect 0 run "$PHASES" -o out
    writes_through out/f expect 0 explain "$PHASES" --svg out/f
    writes_through out/f expect 0 pack "$PHASES" -o out/f
    writes_through out/f expect 0 export a -o out/f
    writes_through out/f expect 0 diff a a --html out/f
    writes_through out/k.hsaco expect 0 compile k.ll -o out
    has stdout '^1 file, 0 errors'
}

test_the_launcher_writes_through_a_link() {
    echo 'kernel void k() {}' >k.cl
    local command=(clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib k.cl -o)
    launch "${command[@]}" wanted
    echo old >target
    ln target earlier
    ln -s target link
    launch "${command[@]}" link
    cmp wanted target
    [[ -L link && -x target && $(<earlier) == old ]]
}

test_a_circle_of_links_is_an_error() {
    ln -s circle circle
    expect 2 explain "$PHASES" --svg circle
    has stderr 'circle: cannot write: Too many levels'
}

refused() {
    expect 2 "$@"
    has stderr 'would replace'
}

test_no_output_replaces_an_input() {
    mkdir in out
    cp "$PHASES" in/a.mir
    write_ir
    expect 0 run in --label a
    expect 0 export a -o in/a.txt
    expect 0 compile k.ll -o in
    cp k.ll in
    cp -r in before
    local link name
    for link in 'ln -f' 'ln -fsr'; do
        $link in/a.mir out/a.mir
        for name in in/a.mir ./in/../in/a.mir out/a.mir; do
            refused explain in/a.mir --svg "$name"
            refused explain in --svg "$name"
            refused explain - --svg "$name" <in/a.mir
        done
        refused run in/a.mir -o out
        $link in/a.mir out/stdin.mir
        refused run - -o out <in/a.mir
        $link in/a.mir out/pack
        refused pack in/a.mir -o out/pack
        refused pack in -o out/pack
        $link in/k.ll out/k.hsaco
        refused compile in/k.ll -o out
        $link in/a.txt out/text
        refused export in/a.txt -o out/text
        refused diff a in/a.txt --html out/text
        rm out/*
    done
    refused diff in/ in/ --html in/k.hsaco
    refused stats --html store/data.mdb
    diff -r before in
}

test_two_outputs_may_not_be_one_file() {
    mkdir in out
    cp "$PHASES" in/a.mir
    cp "$SPILLS" in/b.mir
    ln -s a.mir out/b.mir
    expect 2 run in -o out
    has stderr 'would both be written'
    touch out/a.mir
    expect 2 run in -o out
    has stderr 'would both be written'
}

test_rewriting_in_place_keeps_mode_owner_and_links() {
    mkdir in
    expect 0 run "$PHASES" -o out
    local name
    for name in in/private.mir in/hard.mir target; do
        install -m 600 "$PHASES" "$name"
    done
    chmod 464 target
    ((EUID != 0)) || chown 12:34 in/private.mir
    ln in/hard.mir in/same.mir
    ln -s ../target in/soft.mir
    ln -s in alias
    stat -c '%N %A %u %g %h' in/* target >before
    expect 0 run in -o alias --json
    records 'map(.file) | unique' '["in/hard.mir","in/private.mir","in/soft.mir"]'
    stat -c '%N %A %u %g %h' in/* target | diff before -
    for name in in/*; do
        cmp out/phases.mir "$name"
    done
    [[ -z $(find . -name '.framefold*') ]]
}

# interrupt SIGNAL NAME ARGUMENT... sends it once a file of that name exists.
interrupt() {
    local signal=$1 name=$2 status=0
    shift 2
    TMPDIR=$PWD/tmp env --default-signal "$FRAMEFOLD" "$@" >stdout 2>stderr &
    until [[ $(find out tmp -name "$name" 2>find.log) ]]; do
        kill -0 $!
        sleep 0.02
    done
    kill "-$signal" $!
    wait $! || status=$?
    [[ $(kill -l "$status") == "$signal" && -z $(find out tmp -mindepth 1 ! -type p) ]] || fail "$signal: $status"
}

# Each command waits at a FIFO, in the middle of its work.
test_a_signal_leaves_nothing_behind() {
    mkdir out tmp
    mkfifo slow.mir out/k.hsaco
    local signal
    for signal in TERM INT HUP PIPE; do
        interrupt "$signal" '.framefold-*' pack slow.mir -o out/pack
    done
    write_ir
    interrupt TERM built compile k.ll -o out
}

run_tests
