# shellcheck shell=bash
# Small programs with frames of known sizes, for the tests of stats and diff.

# Every way that we know for a name to stop being text. In YAML's escapes, and as the bytes.
HOSTILE_YAML='=1+1,\"</script><script>document.title=1</script>'\''&amp;\\\n\e[0m%s'
# shellcheck disable=SC2034
HOSTILE=$'=1+1,"</script><script>document.title=1</script>\'&amp;\\\n\e[0m%s'

# program FILE NAME:BYTES... writes functions with one local each. A function of 0 bytes has none.
program() {
    local each bytes
    mkdir -p "$(dirname "$1")"
    for each in "${@:2}"; do
        bytes=${each##*:}
        printf -- '---\nname: "%s"\ntracksRegLiveness: true\n' "${each%:*}"
        ((bytes == 0)) || printf 'stack:\n  - { id: 0, size: %d, alignment: 4 }\n' "$bytes"
        printf 'body: |\n  bb.0:\n'
        # shellcheck disable=SC2016
        ((bytes == 0)) || echo '    SCRATCH_STORE_DWORD_SADDR undef $vgpr0, %stack.0, 0, 0, implicit $exec,' \
            'implicit $flat_scr :: (store (s32), addrspace 5)'
        printf '    S_ENDPGM 0\n...\n'
    done >"$1"
}

# record LABEL FOLDER [OPTION...]
record() {
    expect 0 run "$2" --label "$1" --stage locals --mcpu gfx1100 "${@:3}"
}

# record_hostile LABEL BYTES: the function and its file have hostile names, and another file's is not UTF-8.
record_hostile() {
    program "hostile/${HOSTILE//\//}.mir" "$HOSTILE_YAML:$2"
    program hostile/$'caf\xe9.mir' _ZN3bvh4findIiEEvPT_:8
    record "$1" hostile
}

# build_kernels OBJECT GPU WORDS compiles four kernels: `large(int)` has 4,000 bytes of locals, `varied` has that
# many words, `dynamic` has a dynamic stack, and `plain` has nothing.
build_kernels() {
    local kernel='define amdgpu_kernel void @%s(i32 %%n) {
        %%local = alloca %s, addrspace(5)
        %%word = getelementptr i32, ptr addrspace(5) %%local, i32 %%n
        %s
        ret void
    }\n' store='store volatile i32 0, ptr addrspace(5) %word'
    # shellcheck disable=SC2059
    printf "$kernel" _Z5largei '[1000 x i32]' "$store" dynamic 'i32, i32 %n' "$store" plain i32 '' \
        varied "[$3 x i32]" "$( (($3 == 0)) || echo "$store")" |
        llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu="$2" -filetype=obj -o "$1"
}

# Turns the CSV on stdout into a JSON object for each line, with a parser that is not ours.
parse_csv() {
    python3 -c 'import csv, json
for row in csv.DictReader(open("stdout", encoding="utf-8", newline=""), strict=True):
    assert None not in row and None not in row.values(), row
    print(json.dumps(row))' >parsed
    mv parsed stdout
}
