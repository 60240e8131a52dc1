# shellcheck shell=bash
# Takes a script's FOLDER as `input`, and moves to a scratch folder. SEED seeds the random choices.
set -euo pipefail
export LC_ALL=C
unset FRAMEFOLD_STORE FRAMEFOLD_BROKER FRAMEFOLD_KEY FRAMEFOLD_BROKER_KEY

[[ -d ${1-} ]] || { sed -n '2,/^[^#]/s/^# //p' "$0" | grep -v ^shellcheck >&2 && exit 2; }
input=$(realpath "$1")
FRAMEFOLD=$(realpath "${FRAMEFOLD:-$(dirname "$0")/../../build/framefold}")
RANDOM=${SEED:-1}
# shellcheck source=fleet.sh
source "$(dirname "$0")/fleet.sh"

scratch=$(mktemp -d)
trap 'stop_fleet; rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache XDG_RUNTIME_DIR=$scratch

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

is_alive() {
    kill -0 "$1" 2>/dev/null
}

# pause MILLISECONDS sleeps for a random time of up to that.
pause() {
    local length=$((RANDOM % $1))
    sleep "${length}e-3"
}

# share_out N makes the folders shares/0 to shares/N-1 of links to the input's files, dealt out by size.
share_out() {
    local file count=0
    while IFS= read -rd '' file; do
        mkdir -p "shares/$((count % $1))"
        ln -s "${file#* }" "shares/$((count % $1))/$count.mir"
        ((++count))
    done < <(find -L "$input" -type f -name '*.mir' -printf '%s %p\0' | sort -zrn)
    ((count >= $1)) || fail "$input has fewer than $1 MIR files"
}

# run_locally PATH OUTPUT [OPTION...] makes the files that others must equal.
run_locally() {
    "$FRAMEFOLD" run "$1" -o "$2" --no-cache "${@:3}" >local.log 2>&1 || fail "$(cat local.log)"
}
