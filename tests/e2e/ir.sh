#!/bin/bash
# LLVM IR and compressed files as input.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

figures='map([.function, .stage, .hash, .frame_before, .frame_after, .copies_after])'

write_kernel() {
    cat >"$1" <<'END'
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @pick(ptr addrspace(1) %out, i32 %i) "target-cpu"="gfx900" {
  %table = alloca [16 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %table, i32 %i
  store volatile i32 %i, ptr addrspace(5) %slot
  %first = load volatile i32, ptr addrspace(5) %table
  store i32 %first, ptr addrspace(1) %out
  ret void
}
END
}

# ./llc is llc-22, with a log of its arguments. It hangs on a module that asks for that.
wrap_llc() {
    cat >llc <<'END'
#!/bin/bash
[[ $1 == --version ]] && exec llc-22 --version
printf '%s|' "$@" | cat - <(echo) >>calls
module=$(cat)
[[ $module == *'; hang'* ]] && { sleep 600 & echo $! >>sleepers && wait; }
exec llc-22 "$@" <<<"$module"
END
    chmod +x llc
    : >calls
}

calls_are() {
    [[ $(wc -l <calls) == "$1" ]] || fail "llc compiled $(wc -l <calls) times, not $1"
}

test_ir_gives_what_its_captures_give() {
    write_kernel k.ll
    for version in 19 22; do
        "$ROOT/tools/capture" --llvm $version --mcpu gfx900 -o mir$version k.ll
        expect 0 run mir$version/{locals,copies,sgpr-spills,vgpr-spills}/k.mir --json
        local wanted
        wanted=$(jq -sc "$figures" stdout)
        expect 0 run k.ll --llc llc-$version --json -o out
        records "$figures" "$wanted"
        records 'map(.stage)' '["locals","copies","sgpr-spills","vgpr-spills"]'
        records 'map(.file) | unique' '["k.ll"]'
        has stderr '^1 file, 0 errors$'
        llc-$version -mcpu=gfx900 -verify-machineinstrs -run-pass=none out/k.copies.mir -o /dev/null
    done
}

test_captures_are_cached_by_content_flags_and_llc() {
    write_kernel k.ll
    wrap_llc
    expect 0 run k.ll --llc ./llc
    calls_are 4
    cp k.ll moved.ll
    expect 0 run moved.ll --llc ./llc --json
    records 'map(.cached) | unique' '[true]'
    calls_are 4
    local one=(--llc ./llc --stage locals)
    expect 0 run k.ll "${one[@]}" --llc-flag=-O2
    calls_are 5
    echo '; edited' >>moved.ll
    expect 0 run moved.ll "${one[@]}"
    calls_are 6
    expect 0 run k.ll "${one[@]}" --no-cache
    calls_are 7
    echo '# rebuilt' >>llc
    expect 0 run k.ll "${one[@]}"
    calls_are 8
}

test_every_form_of_a_module_gives_one_result() {
    mkdir in
    write_kernel in/plain.ll
    llvm-as-22 in/plain.ll -o in/bitcode.bc
    (printf '\xef\xbb\xbf' && sed 's/$/\r/' in/plain.ll) >in/windows.ll
    gzip <in/plain.ll >in/gzip.ll.gz
    zstd -q <in/bitcode.bc >in/zstd.bc.zst
    expect 0 run in - --stage locals --json -o out <in/bitcode.bc
    records '[length, (map(.hash) | unique | length), .[0].frame_after]' '[6,1,64]'
    [[ $(cd out && echo *) == "$(echo {bitcode,gzip,plain,stdin,windows,zstd}.locals.mir)" ]]
    expect 0 explain in/gzip.ll.gz --stage locals
    has stdout ' table'
}

test_the_time_limit_holds_for_a_wrapper_that_silences_llc() {
    write_kernel hangs.ll
    echo '; hang' >>hangs.ll
    wrap_llc
    printf '#!/bin/bash\nexec ./llc "$@" 2>/dev/null\n' >quiet-llc
    chmod +x quiet-llc
    expect 1 run hangs.ll --stage locals --llc ./quiet-llc --llc-timeout 1
    has stderr '^hangs.ll: .*llc timed out after 1 s$'
}

test_a_module_that_fails_or_hangs_is_reported_once() {
    mkdir in
    write_kernel in/good.ll
    sed 's/load volatile/lode/' in/good.ll >in/broken.ll
    sed '$a ; hang' in/good.ll >in/hangs.ll
    wrap_llc
    expect 0 run in/good.ll --llc ./llc
    expect 0 run in/good.ll --llc ./llc --llc-timeout 3
    expect 1 run in --llc ./llc --llc-timeout 3 --json
    records 'map(.status)' '["error","ok","ok","ok","ok","error"]'
    has stderr '^in/broken.ll:6:12: error: expected instruction opcode$'
    has stderr '^in/hangs.ll: .*llc timed out after 3 s$'
    has stderr '^3 files, 2 errors$'
    while read -r sleeper; do
        [[ $(ps -o stat= -p "$sleeper") != [RS]* ]] || fail "a child of llc lives on"
    done <sleepers
}

test_encoding_problems_are_named() {
    write_kernel k.ll
    : >empty.ll
    iconv -t utf-16 k.ll >wide.ll
    sed /triple/d k.ll >untargeted.ll
    sed 's/amdgcn-amd-amdhsa/x86_64-linux-gnu/' k.ll >host.ll
    sed 's/^  ret/\xc2\xa0 ret/' k.ll >pasted.ll
    sed 's/^  define/\x1b[32m&/' "$PHASES" >coloured.mir
    rm k.ll
    expect 1 run .
    has stderr '^./empty.ll:1: the file is empty$'
    has stderr '^./wide.ll:1: the file is UTF-16'
    has stderr '^./untargeted.ll:1: there is no .target triple'
    has stderr '^./host.ll:1: the target is .x86_64-linux-gnu., not AMDGPU'
    has stderr '^./pasted.ll:8:1: .*line 8 holds a no-break space'
    has stderr "^./coloured.mir:.*line [0-9]+ holds a terminal's colour code"
    expect 0 run untargeted.ll --stage locals --llc-flag=-mtriple=amdgcn-amd-amdhsa
}

test_names_and_flags_reach_no_shell() {
    # shellcheck disable=SC2016
    local name=$'--help $(touch ran); "a,\n<script>.ll' flag='-amdgpu-sdwa-peephole=$(touch ran) 1'
    mkdir in
    write_kernel "in/$name"
    wrap_llc
    expect 0 run in --llc ./llc --stage copies --json
    [[ $(jq -r .file stdout) == "in/$name" && $(cat calls) == '-O3|-stop-before=register-coalescer|-o|-|' ]]
    expect 1 run in --llc ./llc --stage copies --llc-flag "$flag"
    grep -qF "|$flag|" calls
    [[ ! -e ran ]]
}

test_without_llc_only_ir_fails() {
    write_kernel k.ll
    expect 2 run k.ll --llc ./missing
    has stderr 'needs llc'
    expect 2 run k.ll --llc true
    has stderr 'names no LLVM version'
    expect 1 run k.ll "$SPILLS" --llc ./missing --json
    records 'map(.status) | [.[0], (.[1:] | unique)]' '["error",["ok"]]'
}

test_compressed_mir() {
    mkdir in bad
    (head -n 100 "$PHASES" | gzip && tail -n +101 "$PHASES" | gzip) >in/a.mir.gz
    (head -n 100 "$PHASES" | zstd -q && tail -n +101 "$PHASES" | zstd -q) >in/b.mir.zst
    expect 0 run "$PHASES" in -o out
    cmp out/phases.mir out/a.mir
    cmp out/phases.mir out/b.mir
    rm out/phases.mir
    expect 0 check in out
    for file in in/*; do
        head -c -20 "$file" >"bad/cut-${file#*/}"
        cp "$file" "bad/flipped-${file#*/}"
        printf 'XXXX' | dd of="bad/flipped-${file#*/}" bs=1 seek=3000 conv=notrunc status=none
    done
    expect 1 run bad --json
    records 'map(.error | test("cannot read"))' '[true,true,true,true]'
    has stderr 'cut-a.mir.gz: .*truncated'
    has stderr 'cut-b.mir.zst: .*truncated'
}

test_compression_is_known_by_content() {
    expect 0 run "$PHASES" -o wanted --label a
    expect 0 export a -o a.txt
    expect 0 pack "$PHASES" -o a.ffpack
    clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -c -emit-llvm -x cl - -o k.bc <<<'kernel void k() {}'
    local squeeze
    for squeeze in gzip 'zstd -q' 'pzstd -q'; do
        $squeeze <"$PHASES" >misnamed.mir
        $squeeze <"$PHASES" | expect 0 run - misnamed.mir -o out
        cmp wanted/phases.mir out/stdin.mir
        cmp wanted/phases.mir out/misnamed.mir
        expect 0 check <(cat misnamed.mir) wanted/phases.mir
        $squeeze <k.bc | expect 0 why -
        $squeeze <a.txt | expect 0 export -
        cmp a.txt stdout
        head -c -20 misnamed.mir | expect 1 run -
        has stderr '^-: cannot read: .*truncated'
        $squeeze <a.ffpack >a.ffpack.gz
        expect 1 run a.ffpack.gz - <a.ffpack
        [[ $(grep -c 'a pack must be a plain file' stderr) == 2 ]]
    done
    printf '\xfd7zXZ\0' | expect 1 run -
    has stderr 'compressed with xz'
    printf '\0\xc2\xa0' | expect 1 run -
    has stderr 'NUL byte$'
}

run_tests
