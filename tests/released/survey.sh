# shellcheck shell=bash
# Uses the commands as scripts do. make-fixtures runs this with the released program, and the tests with today's.
# shellcheck source=../e2e/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/../e2e/harness.sh"

FIXTURES=$ROOT/tests/released/fixtures
OPENCL=(clang-22 -O3 -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib)
unset FRAMEFOLD_{MODE,CAPTURE,ROOT,VERBOSE}
export LC_ALL=C

# The released program's key pairs are broker, node and alice. Git does not keep their modes.
copy_keys() {
    install -m 600 "$FIXTURES"/keys/* .
}

# start_broker ARGUMENT... sets `broker` and `endpoint`.
start_broker() {
    rm -f broker.log
    "$FRAMEFOLD" broker --listen 'tcp://127.0.0.1:*' "$@" 2>broker.log &
    broker=$!
    await broker.log 'listening on'
    endpoint=$(sed -n 's/.*listening on //p' broker.log)
}

# start_worker ARGUMENT... sets `worker`.
start_worker() {
    rm -f worker.log
    "$FRAMEFOLD" worker "$@" 2>worker.log &
    worker=$!
    await worker.log joined
}

stop() {
    kill -TERM "$1"
    wait "$1"
}

# json STATUS ARGUMENT... prints the command, and the path and type of each field that it gives with --json.
json() {
    expect "$@" --json
    jq -r --arg command "$2" 'paths as $path | getpath($path) | type
        | "\($command) \($path | map(if type == "number" then "[]" else ".\(.)" end) | add)" as $field
        | $field, "\($field) \(select(. != "null"))"' stdout
}

# csv STATUS ARGUMENT... prints each column, and whether it holds numbers.
csv() {
    expect "$@" --csv
    csv_as_json <stdout | jq -r --arg command "$2" 'to_entries[] | "\($command) --csv \(.key)" as $column
        | $column, "\($column) \(.value | select(. != "") | try (tonumber | type) catch "string")"'
}

csv_as_json() {
    python3 -c 'import csv, json, sys; print(*map(json.dumps, csv.DictReader(sys.stdin)), sep="\n")'
}

# metrics STATUS ARGUMENT... prints each metric with its type, and with the names of its labels.
metrics() {
    expect "$@" --prometheus
    sed -En 's/^# TYPE /metric /p; /^[a-z]/{s/="([^"\\]|\\.)*"//g; s/ [^ ]*$//; s/^/metric /p}' stdout
}

survey_files() {
    local reading=(--stage locals --mcpu gfx1030 --store store)
    local llc=(--llc llc-22 --llc-flag -verify-machineinstrs --llc-timeout 200)
    local recipe=(--passes stack-coloring --effort 1 --no-sharing --lives-from-markers --protect-strays)
    local run=(-j 1 --jobs 1 -v --verbose --no-fallback "${reading[@]}" "${llc[@]}" "${recipe[@]}")
    "${OPENCL[@]}" -S -emit-llvm "$ROOT/tests/kernels/phases.cl" -o phases.ll
    echo 'no MIR' >junk.mir

    json 1 lookup phases.ll "${run[@]}"
    json 0 run phases.ll "${run[@]}" --output unshared --label unshared --budget 100000
    json 0 lookup phases.ll "${run[@]}"
    json 1 run "$CAPTURED/llvm22" junk.mir -o out --no-cache
    json 0 check "$CAPTURED/llvm22" out -j 1 --jobs 1
    json 1 check out/locals/phases.mir "$PHASES" --stage locals --mcpu gfx1030
    json 0 explain phases.ll two_histograms --svg frame.svg "${reading[@]}" "${llc[@]}" "${recipe[@]}"
    json 0 explain "$CAPTURED/llvm22"
    expect 0 pack phases.ll -o phases.ffpack --output phases.ffpack -j 1 --jobs 1 "${reading[@]}" "${llc[@]}"
    FRAMEFOLD_STORE=store FRAMEFOLD_LABEL=shared json 0 run phases.ffpack
    FRAMEFOLD_LABEL=unshared expect 0 stats --store store --json
    records 'map(.label)' '["unshared"]'
    json 1 diff shared unshared --store store --fail-on-growth 0
    json 0 cache info --store store
    json 0 cache verify --store store
    json 0 cache trim --store store --max-size 500M
    json 0 cache clear --store store
    json 1 label remove shared absent --store store
    json 0 label list --store store
}

survey_fleet() {
    copy_keys
    expect 0 keygen bob
    start_broker --store fleet --insecure
    stop "$broker"
    start_broker --store fleet --max-size 1G --key broker.key --clients alice.pub --workers node.pub
    start_worker --broker "$endpoint" --key node.key --broker-key broker.pub -j 1 --jobs 1
    local remote=(--broker "$endpoint" --key alice.key --broker-key broker.pub)

    json 0 run "$CAPTURED/llvm22" --label new "${remote[@]}" --no-fallback
    json 0 run "$CAPTURED/llvm19" --label old "${remote[@]}" --no-fallback
    json 0 lookup "$PHASES" "${remote[@]}" --no-fallback
    json 0 status "${remote[@]}"
    FRAMEFOLD_BROKER=$endpoint FRAMEFOLD_KEY=alice.key FRAMEFOLD_BROKER_KEY=broker.pub json 0 status
    json 0 label list "${remote[@]}"
    json 1 stats --label new --budget 0 "${remote[@]}"
    csv 0 stats --label new --stage locals --top 1 "${remote[@]}"
    metrics 1 stats --label new --budget 0 "${remote[@]}"
    expect 0 stats --label new --html stats.html "${remote[@]}"
    json 0 diff old new "${remote[@]}"
    csv 0 diff old new --stage locals --top 1 "${remote[@]}"
    expect 0 diff old new --html diff.html "${remote[@]}"
    stop "$worker"
    stop "$broker"
}

# Gives every command every option, and prints the names and types in what they answer, sorted.
survey() {
    survey_files >fields
    survey_fleet >>fields
    sort -u fields
}

# Prints what the reports say of the labels in the folder `store`: a line for each figure or name, sorted.
read_labels() {
    local report
    for report in 'stats --label '{plain,folded,observed,applied} 'diff plain folded' 'diff observed applied'; do
        # shellcheck disable=SC2086
        {
            expect 0 $report --store store --top 3 --json
            figures <stdout
            expect 0 $report --store store --csv
            csv_as_json <stdout | jq -s 'INDEX("\(.module) \(.function) \(.stage)")' | figures
            expect 0 $report --store store --html -
            echo "pictures $(grep -o '<svg' stdout | wc -l)"
            if [[ $report == stats* ]]; then
                expect 0 $report --store store --top 3 --prometheus
                grep -v '^#' stdout
            fi
        } >lines
        sed "s/^/$report: /" lines
    done >reports
    expect 0 label list --store store --json
    jq -s 'INDEX(.label)' stdout | figures | sort - reports
}

# An element of a list goes by what it is about, so that a list may gain elements.
figures() {
    jq -r 'walk(if type == "array" then INDEX([.module, .function, .gpu, .stage, .pass, .measure] | map(values) | join(" "))
        else . end) | paths(type != "object") as $path | "\($path | join(".")) \(getpath($path))"'
}

# keeps_all RELEASED TODAY: the second sorted file has every line of the first.
keeps_all() {
    test -s "$1"
    comm -23 "$1" "$2" >lost
    [[ ! -s lost ]] || fail "$(wc -l <lost) lines of the released commit are lost:"$'\n'"$(head -n 40 lost)"
}
