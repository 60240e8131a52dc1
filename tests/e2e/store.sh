#!/bin/bash
# The store's cap, its faults, the cache command, and many processes at once.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

export FRAMEFOLD_STORE=store

# figure FIELD prints that field of `cache info`.
figure() {
    "$FRAMEFOLD" cache info --json | jq ".$1"
}

is_whole() {
    expect 0 cache verify --json
    records 'map(.damaged)' '[0]'
}

# overwrite OFFSET puts standard input there in the data file.
overwrite() {
    dd of=store/data.mdb bs=4096 seek="$1" oflag=seek_bytes conv=notrunc status=none
}

test_info_and_clear() {
    expect 0 cache info --json
    records 'map([.format, .records, .size, .max_size])' "[[1,0,0,$((5 << 30))]]"
    expect 0 run "$CAPTURED"
    expect 0 cache info
    has stdout '^records +[1-9]'
    has stdout '^size .* KiB of 5.0 GiB$'
    local count full
    count=$(figure records) full=$(figure file_size)

    expect 0 cache clear --json
    records "map([.removed, .records, .size, .file_size < $full])" "[[$count,0,0,true]]"
    expect 1 lookup "$CAPTURED" --json
    records 'map(.miss) | unique' '["new-function"]'
}

test_wrong_usage() {
    expect 2 cache
    has stderr 'needs one of info, verify, trim and clear'
    expect 2 cache purge
    has stderr "'purge' is none of"
    expect 2 cache clear now
    has stderr "unexpected argument 'now'"
    expect 2 cache info --max-size 1G
    has stderr "goes with 'cache trim'"
    expect 2 cache trim --max-size lots
    has stderr "'lots' is not a size"
    expect 2 broker --listen ipc://socket --max-size 0
    has stderr 'cap is from 1 byte'
    test ! -e store
}

test_the_cap_lasts_and_spares_what_was_used() {
    expect 0 run "$PHASES"
    expect 0 run "$CAPTURED" -o reference
    expect 0 lookup "$PHASES"
    local cap=$(($(figure size) * 2 / 3))
    expect 0 cache trim --max-size "$cap" --json
    records 'map([.removed > 0, .size <= .max_size, .max_size])' "[[true,true,$cap]]"
    expect 0 lookup "$PHASES"
    expect 1 lookup "$CAPTURED" --json
    records 'map(.miss) | unique' '[null,"evicted"]'

    expect 0 run "$CAPTURED" -o out
    diff -r reference out
    test "$(figure size)" -le "$cap"
}

test_a_broker_sets_the_cap_and_may_be_looked_after() {
    expect 0 run "$PHASES"
    "$FRAMEFOLD" broker --listen ipc://socket --max-size 20M 2>broker.log &
    local broker=$!
    await broker.log 'listening on'
    expect 0 lookup "$PHASES" --broker ipc://socket
    expect 0 cache clear
    has stderr 'warning: .*in use'
    expect 1 lookup "$PHASES" --broker ipc://socket
    kill -TERM "$broker"
    wait "$broker"
    test "$(figure max_size)" = $((20 << 20))
}

test_a_damaged_record_is_a_miss_and_is_replaced() {
    local input=$CAPTURED/llvm22/sgpr-spills/spills.mir offset
    expect 0 run "$input" -o reference
    # Each record is a zstd frame, which begins with these bytes.
    LC_ALL=C grep -aobP '\x28\xb5\x2f\xfd' store/data.mdb | cut -d : -f 1 >offsets
    while read -r offset; do
        printf X | overwrite "$offset"
    done <offsets

    expect 1 cache verify
    has stdout '^damaged +[1-9]'
    expect 0 run "$input" -o out --json
    records 'map(.miss // empty) | unique' '["damaged"]'
    diff -r reference out
    is_whole
    expect 0 lookup "$input"
}

# all_refuse REGEX
all_refuse() {
    expect 2 run "$PHASES"
    has stderr "$1"
    expect 2 cache verify
    has stderr "$1"
    expect 2 broker --listen ipc://socket
    has stderr "$1"
}

test_a_truncated_or_foreign_file_is_refused() {
    expect 0 run "$CAPTURED"
    truncate -s -8K store/data.mdb
    all_refuse 'store in store: data.mdb is truncated'
    cp "$PHASES" store/data.mdb
    all_refuse "store in store: data.mdb is damaged, or is not framefold's"
    cmp "$PHASES" store/data.mdb
    rm store/data.mdb
    expect 0 run "$PHASES"
}

test_a_file_that_is_truncated_while_in_use_gives_no_signal() {
    expect 0 run "$PHASES"
    "$FRAMEFOLD" broker --listen ipc://socket 2>broker.log &
    local broker=$! status=0
    await broker.log 'listening on'
    truncate -s 8K store/data.mdb
    "$FRAMEFOLD" lookup "$PHASES" --broker ipc://socket &>/dev/null &
    wait "$broker" || status=$?
    test "$status" = 2
    has broker.log 'data.mdb is damaged or truncated'
}

test_a_damaged_page_gives_no_signal_and_no_wrong_result() {
    expect 0 run "$PHASES" -o reference
    mv store whole
    local offset status refusals=0
    for ((offset = 8192; offset < $(stat -c %s whole/data.mdb); offset += 4096)); do
        rm -rf store out
        cp -r whole store
        head -c 32 /dev/zero | tr '\0' '\376' | overwrite $((offset + 12))
        status=0
        "$FRAMEFOLD" run "$PHASES" -o out >stdout 2>stderr || status=$?
        if ((status == 0)); then
            diff -r reference out
        else
            ((status == 2 && ++refusals)) || fail "damage at $offset gave status $status"
            has stderr 'data.mdb is damaged'
        fi
    done
    ((refusals > 0))
}

test_a_full_disk_loses_nothing_that_was_stored() {
    expect 0 run "$PHASES"
    (
        ulimit -f $(($(figure file_size) / 1024))
        expect 0 run "$CAPTURED"
        has stderr 'warning: cannot write to the store'
        expect 0 lookup "$PHASES"
    )
    is_whole
    expect 0 run "$CAPTURED"
    expect 0 lookup "$CAPTURED"
}

test_a_broker_tells_of_a_full_disk_while_it_runs() {
    expect 0 run "$PHASES"
    prlimit --fsize="$(figure file_size)" "$FRAMEFOLD" broker --listen ipc://socket 2>broker.log &
    local broker=$! status=0
    await broker.log 'listening on'
    "$FRAMEFOLD" worker --broker ipc://socket 2>worker.log &
    await worker.log joined
    expect 0 run "$CAPTURED" --broker ipc://socket
    await broker.log 'cannot write to the store'
    kill -TERM "$broker"
    wait "$broker" || status=$?
    test "$status" = 2
}

# Starts 16 runs, and kills every other one at a random point of its work. The rest must be right.
crowd() {
    local i count status pids=() killed=0
    rm -rf out-*
    for i in {0..15}; do
        "$FRAMEFOLD" run "$CAPTURED" -o "out-$i" -j 1 --json >"$i.json" 2>"$i.log" &
        pids+=($!)
        count=$((RANDOM % 17))
        if ((i % 2 == 1)); then
            kill_after "$count" "out-$i" $! &
        fi
    done
    for i in {0..15}; do
        status=0
        wait "${pids[i]}" 2>/dev/null || status=$?
        ((i % 2 == 1 && status == 137 && ++killed)) && continue
        ((status == 0)) || fail "run $i ended with $status: $(cat "$i.log")"
        lacks "$i.log" 'the store'
        diff -r reference "out-$i"
    done
    wait
    ((killed > 0)) || fail "every run ended before it could be killed"
    is_whole
}

# kill_after COUNT FOLDER PID kills the run when it has written so many files.
kill_after() {
    local written=()
    shopt -s nullglob
    while ((${#written[@]} < $1)) && kill -0 "$3"; do
        sleep 0.005
        written=("$2"/*/*/*.mir)
    done 2>/dev/null
    kill -KILL "$3" 2>/dev/null || true
}

test_sixteen_runs_share_a_store_while_some_are_killed() {
    RANDOM=1
    expect 0 run "$CAPTURED" -o reference --no-cache
    crowd
    expect 0 run "$CAPTURED" -o warm --json
    records 'map(.cached) | unique' '[true]'
    diff -r reference warm

    # Now each of them evicts what the others want.
    expect 0 cache trim --max-size $(($(figure size) / 2))
    crowd
    expect 0 run "$CAPTURED" -o last
    diff -r reference last
}

run_tests
