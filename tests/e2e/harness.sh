# shellcheck shell=bash
# A script defines functions named test_*, and ends with `run_tests`. Each runs in an empty folder, with a
# store of its own, and fails at its first failing command.
#
# FRAMEFOLD is the program. CAPTURED holds the example kernels as llvmN/STAGE/NAME.mir.
set -u -o pipefail

: "${FRAMEFOLD:?}" "${CAPTURED:?}"
ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export ROOT
export PHASES=$CAPTURED/llvm22/locals/phases.mir SPILLS=$CAPTURED/llvm22/vgpr-spills/spills.mir
unset FRAMEFOLD_STORE FRAMEFOLD_BROKER FRAMEFOLD_KEY FRAMEFOLD_BROKER_KEY FRAMEFOLD_LABEL

fail() {
    echo "$*" >&2
    tail -n 20 stdout stderr >&2
    exit 1
}

# expect STATUS ARGUMENT... runs the program, and leaves what it printed in the files stdout and stderr.
expect() {
    local wanted=$1 status=0
    shift
    "$FRAMEFOLD" "$@" >stdout 2>stderr || status=$?
    ((status == wanted)) || fail "framefold $* ended with $status, not $wanted"
    # UBSan ends a process with status 1, as we do.
    lacks stderr 'runtime error:'
}

# has FILE REGEX, and its opposite.
has() {
    grep -Eq -- "$2" "$1" || fail "$1 lacks: $2"
}

lacks() {
    [[ -f $1 && $(grep -Ec -- "$2" "$1") == 0 ]] || fail "$1 has: $2"
}

# records FILTER JSON: jq makes that of the array of records on stdout.
records() {
    local found
    found=$(jq -sc "$1" stdout)
    [[ $found == "$2" ]] || fail "$1 is $found, not $2"
}

# line_of REGEX FILE prints the number of the first line that matches.
line_of() {
    grep -Enm 1 -- "$1" "$2" | cut -d : -f 1
}

# await FILE REGEX waits for a process in the background to print something.
await() {
    for _ in {1..400}; do
        grep -Eqs -- "$2" "$1" && return
        sleep 0.05
    done
    fail "$1 never had: $2; it has: $(cat "$1")"
}

run_one() (
    set -eE
    trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
    folder=$(mktemp -d)
    trap 'jobs -p | xargs -r kill -KILL 2>/dev/null || true; rm -rf "$folder"' EXIT
    cd "$folder"
    export XDG_CACHE_HOME=$folder/cache XDG_RUNTIME_DIR=$folder
    "$1"
)

run_tests() {
    local name status passed=0 failed=0
    for name in $(compgen -A function test_); do
        # Not as a condition, where bash would ignore `set -e`.
        run_one "$name"
        status=$?
        if ((status == 0)); then
            ((++passed))
        else
            ((++failed))
            echo "FAILED: $name"
        fi
    done
    echo "$passed passed, $failed failed"
    ((passed > 0 && failed == 0))
}
