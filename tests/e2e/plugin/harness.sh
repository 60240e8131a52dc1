# shellcheck shell=bash
# For the tests of the compiler plugin, which is PLUGIN.
# shellcheck source=../harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

: "${PLUGIN:?}"
unset FRAMEFOLD_{MODE,EFFORT,LABEL,CAPTURE,ROOT,VERBOSE}
export CASES=$ROOT/tests/cases FAULTS=$ROOT/tests/cases/faults OWN_CASES=$ROOT/tests/e2e/plugin
export OPENCL_FLAGS='-O3 -cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib -mllvm -amdgpu-internalize-symbols'

opencl() {
    # shellcheck disable=SC2086
    clang-22 $OPENCL_FLAGS "$@"
}

# to_ir GPU FILE.cl [FLAG...] writes FILE.ll to this folder.
to_ir() {
    opencl -mcpu="$1" -S -emit-llvm "${@:2}"
}

# fold ARGUMENT... is llc with the plugin and the verifier. It leaves its messages in the file stderr.
fold() {
    llc-22 -load "$PLUGIN" -verify-machineinstrs "$@" 2>stderr || fail "llc $* failed with the plugin"
}

# figure NAME FUNCTION FILE prints a number, such as ScratchSize, from llc's comments on a function.
figure() {
    sed -n "/^$2:/,/; $1: /s/^; $1: //p" "$3"
}

# is WANTED COMMAND... checks what the command prints.
is() {
    local found
    found=$("${@:2}")
    [[ $found == "$1" ]] || fail "${*:2} gave $found, not $1"
}

is_quiet() {
    [[ ! -s stderr ]] || fail 'there were messages'
}

warns_once() {
    is 1 grep -c '' stderr
    has stderr "^framefold: warning: $1"
}

# rows STAGE COLUMN... prints those columns of the label's entries of one stage, sorted.
rows() {
    expect 0 stats --csv
    tr -d '\r' <stdout | awk -F , -v stage="$1" -v wanted="${*:2}" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(wanted, names, " ") }
        $at["stage"] == stage { for (i = 1; i <= count; i++) printf "%s%s", $at[names[i]], i < count ? " " : "\n" }
    ' | sort
}
