#!/bin/bash
# Keys: making them, reading them, and who is let in. Key lists turn CURVE on for loopback too.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

make_keys() {
    local name
    for name in broker alice node stranger; do
        expect 0 keygen "$name"
    done
}

# start_broker CLIENTS WORKERS [ENDPOINT] sets `broker` and `endpoint`.
start_broker() {
    rm -f broker.log
    "$FRAMEFOLD" broker --listen "${3:-tcp://127.0.0.1:*}" --store fleet \
        --key broker.key --clients "$1" --workers "$2" 2>broker.log &
    broker=$!
    await broker.log 'listening on'
    endpoint=$(sed -n 's/.*listening on //p' broker.log)
}

# start_worker NAME sets `worker`.
start_worker() {
    FRAMEFOLD_KEY=$1.key FRAMEFOLD_BROKER_KEY=broker.pub "$FRAMEFOLD" worker --broker "$endpoint" 2>"$1.log" &
    worker=$!
    await "$1.log" joined
}

stop() {
    kill -TERM "$1"
    wait "$1"
}

# logged NAME TEXT: the broker names that key, and says this of it.
logged() {
    await broker.log "$2"
    grep -E -- "$2" broker.log | grep -F -- "$(cut -d ' ' -f 2 "$1.pub")" >/dev/null
}

test_keygen_keeps_the_secret_to_its_owner_and_replaces_nothing() {
    umask 0
    expect 0 keygen alice
    test "$(stat -c %a alice.key alice.pub | xargs)" = '600 644'
    cat alice.key alice.pub >before
    expect 2 keygen alice
    has stderr 'alice.key: File exists'
    cat alice.key alice.pub | cmp - before

    rm alice.key
    expect 2 keygen alice
    test ! -e alice.key
    ln -s elsewhere bob.key
    expect 2 keygen bob
    test ! -e elsewhere
    expect 2 keygen $'two\nlines'
    expect 2 keygen
    has stderr 'needs a NAME'
}

test_strangers_are_refused_and_logged_and_the_broker_goes_on() {
    make_keys
    start_broker alice.pub node.pub

    expect 2 lookup "$PHASES" --broker "$endpoint" --no-fallback
    has stderr 'requires --key and --broker-key'
    await broker.log 'refused a peer that .*has no key'

    expect 2 worker --broker "$endpoint" --key stranger.key --broker-key broker.pub
    has stderr 'our key is not listed'
    logged stranger 'refused a peer at 127.0.0.1 .* not listed$'

    expect 2 worker --broker "$endpoint" --key alice.key --broker-key broker.pub
    has stderr 'not listed for workers'
    logged alice 'refused .*\(alice\), which is not listed for workers'

    expect 2 worker --broker "$endpoint" --key node.key --broker-key stranger.pub
    has stderr '--broker-key is not its key'
    await broker.log 'wrong public key for this broker'

    lacks broker.log joined
    start_worker node
    stop "$worker"
    await broker.log 'worker .* left'
    stop "$broker"
}

test_a_listed_client_gets_the_bytes_of_a_local_run() {
    make_keys
    start_broker alice.pub node.pub
    start_worker node
    local remote=(--broker "$endpoint" --no-fallback)
    expect 2 run "$PHASES" "${remote[@]}" --key stranger.key --broker-key broker.pub
    has stderr 'our key is not listed'
    logged stranger 'refused a peer at 127.0.0.1 .* not listed$'
    expect 2 run "$PHASES" "${remote[@]}" --key node.key --broker-key broker.pub
    has stderr 'not listed for clients'
    logged node 'refused .*\(node\), which is not listed for clients'

    expect 0 run "$CAPTURED" -o local --no-cache
    expect 0 run "$CAPTURED" -o remote "${remote[@]}" --key alice.key --broker-key broker.pub
    diff -r local remote
    export FRAMEFOLD_KEY=alice.key FRAMEFOLD_BROKER_KEY=broker.pub
    expect 0 lookup "$CAPTURED" "${remote[@]}"
    expect 0 status --broker "$endpoint" --json
    records '.[0] | [.workers, .computed > 0]' '[1,true]'
    stop "$worker"
    stop "$broker"
}

test_refusals_do_not_flood_the_log() {
    make_keys
    start_broker alice.pub node.pub
    for _ in {1..35}; do
        expect 2 worker --broker "$endpoint" --key stranger.key --broker-key broker.pub
    done
    stop "$broker"
    test "$(grep -c 'refused a peer' broker.log)" = 30
    has broker.log 'refused [0-9]+ more connections'
}

test_a_list_is_a_folder_or_a_file_as_editors_save_it() {
    make_keys
    mkdir clients
    cp alice.pub alice.key clients
    {
        printf '\xef\xbb\xbf# Rack 1\n\n#'
        cat stranger.pub
        sed 's/^/  /; s/ /\t /g; s/$/ # since May/' node.pub
    } | sed 's/$/\r/' >workers
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' node.key broker.pub
    start_broker clients workers ipc://socket
    expect 2 worker --broker "$endpoint" --key stranger.key --broker-key broker.pub
    has stderr 'our key is not listed'
    expect 2 worker --broker "$endpoint" --key alice.key --broker-key broker.pub
    has stderr 'not listed for workers'
    start_worker node
    stop "$worker"
    stop "$broker"
}

test_a_worker_returns_to_a_restarted_broker_unless_its_key_was_removed() {
    make_keys
    start_broker alice.pub node.pub ipc://socket
    start_worker node
    stop "$broker"
    start_broker alice.pub node.pub ipc://socket
    await broker.log joined
    stop "$broker"
    start_broker alice.pub stranger.pub ipc://socket
    await node.log 'our key is not listed'
    stop "$broker"
}

# bad_list PATH REGEX
bad_list() {
    expect 2 broker --listen ipc://socket --key broker.key --clients "$1" --workers node.pub
    has stderr "$2"
}

test_a_bad_key_file_is_named_with_its_cause() {
    make_keys
    bad_list absent 'absent: No such file'
    bad_list alice.key 'alice.key:1: this is a secret key'
    sed 's/ ./ /' node.pub | cat alice.pub - >short
    bad_list short 'short:2: the key is damaged'
    echo 'ssh-ed25519 AAAA' >foreign
    bad_list foreign "foreign:1: expected 'framefold-public-1 KEY'"
    iconv -t UTF-16 alice.pub >wide
    bad_list wide 'UTF-16'
    truncate -s 17M huge
    bad_list huge '16 MiB'
    mkdir empty
    bad_list empty 'empty holds no key'

    expect 2 broker --listen ipc://socket --key broker.key --clients alice.pub
    has stderr 'go together'
    expect 2 worker --broker ipc://socket --key node.key
    has stderr 'not --broker-key'
    expect 2 worker --broker ipc://socket --key node.pub --broker-key broker.pub
    has stderr 'node.pub:1: this is a public key'
    cat alice.pub broker.pub >two
    expect 2 worker --broker ipc://socket --key node.key --broker-key two
    has stderr 'two must hold one key, and holds 2'
    chmod 644 node.key
    expect 2 worker --broker ipc://socket --key node.key --broker-key broker.pub
    has stderr 'every user may read the secret key node.key'
}

run_tests
