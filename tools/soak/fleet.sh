# shellcheck shell=bash
# shellcheck disable=SC2034 # callers read the variables
# A fleet on loopback, and ways to hurt it. Logs and the store are in the current folder, and every process is
# a job of the calling shell. The caller defines FRAMEFOLD and `fail`.

endpoint='tcp://127.0.0.1:*'
workers=() broker_keys=()

# eventually COMMAND... repeats a command until it succeeds.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "this never succeeded: $*"
        sleep 0.02
    done
}

# figure FILTER prints what jq makes of the broker's status.
figure() {
    "$FRAMEFOLD" status --broker "$endpoint" --json | jq -ce "$1"
}

holds() {
    figure "$1" >/dev/null 2>&1
}

# slay SIGNAL PID returns when the process has ended.
slay() {
    kill -"$1" "$2"
    wait "$2" 2>/dev/null || [[ $1 == KILL ]]
}

# Everything that starts after this uses CURVE.
use_keys() {
    "$FRAMEFOLD" keygen broker >/dev/null
    "$FRAMEFOLD" keygen peer >/dev/null
    broker_keys=(--key broker.key --clients peer.pub --workers peer.pub)
    export FRAMEFOLD_KEY=peer.key FRAMEFOLD_BROKER_KEY=broker.pub
}

# Sets `broker`. The first picks `endpoint`, and later ones keep it.
start_broker() {
    : >broker.log
    "$FRAMEFOLD" broker --listen "$endpoint" --store store "${broker_keys[@]}" 2>broker.log &
    broker=$!
    eventually grep -q 'listening on' broker.log
    endpoint=$(sed -n 's/.*listening on //p' broker.log)
}

# restart_broker SIGNAL
restart_broker() {
    slay "$1" "$broker"
    start_broker
}

# start_worker NUMBER [ENDPOINT] sets workers[NUMBER].
start_worker() {
    "$FRAMEFOLD" worker --broker "${2:-$endpoint}" -j 1 --compiler "${LLC:-llc-22}" 2>>workers.log &
    workers[$1]=$!
}

# Sets `relay`, which leads a process group, and `relayed`, an endpoint that reaches the broker through it.
# Killing the group closes the link, and stopping it makes the link silent.
start_relay() {
    : >relay.log
    setsid socat -d -d "TCP4-LISTEN:${relay_port:-0},bind=127.0.0.1,reuseaddr,fork,nodelay" \
        "TCP4:${endpoint#tcp://},nodelay" 2>relay.log &
    relay=$!
    eventually grep -q 'listening on' relay.log
    relay_port=$(sed -n '/listening on/{s/.*://p;q}' relay.log)
    relayed=tcp://127.0.0.1:$relay_port
}

close_link() {
    kill -KILL -- "-$relay"
    wait "$relay" 2>/dev/null || true
    relay=
}

silence_link() {
    kill -STOP -- "-$relay"
}

revive_link() {
    kill -CONT -- "-$relay"
}

stop_fleet() {
    [[ -z ${relay-} ]] || close_link
    jobs -p | xargs -r kill -KILL || true
    wait
} 2>/dev/null

# load_figures PID prints a live process's CPU seconds, with those of its ended children, and its peak memory in MB.
load_figures() {
    awk -v tick="$(getconf CLK_TCK)" 'NR == 1 { printf "%.2f ", ($14 + $15 + $16 + $17) / tick }
        /^VmHWM/ { printf "%.0f\n", $2 * 1024 / 1e6 }' "/proc/$1/stat" "/proc/$1/status"
}

verify_store() {
    "$FRAMEFOLD" cache verify --store store >verify.log 2>&1 || fail "cache verify: $(cat verify.log)"
}
