#!/bin/bash
# What a code object records of its tuning, from `scan` to each report.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=reports/programs.sh
source "$ROOT/tests/e2e/reports/programs.sh"

# build OBJECT RECORDS NAME:WORDS...: each kernel has 4 * WORDS + 4 bytes of scratch, or none for 0 words.
# RECORDS are the bytes of the section, in printf's escapes.
build() {
    local each
    printf %b "$2" >records
    {
        printf '%s\n' '__asm__(".pushsection .framefold.tuning,\"\",@progbits\n.incbin \"records\"\n.popsection");'
        for each in "${@:3}"; do
            echo "kernel void ${each%:*}(global int *p) {"
            ((${each#*:} == 0)) || echo "volatile int t[${each#*:}]; t[p[0]] = 1;"
            echo '}'
        done
    } | clang-22 -x cl -O2 -nogpulib -target amdgcn-amd-amdhsa -mcpu=gfx900 -c -o "$1" -
}

# Plain scratch is 400 + 40 + 7 + 64 = 511, and tuned scratch is 112 + 0 + 16 + 64 = 192.
build_library() {
    build a.o '1\t400\t-sink -limit=2\tless\x00\x00\x001\t40\t-framefold-plugin\tnone\x001\t9\t-x\tgone\x00' less:27 none:0
    build b.o '2\tlater\x0011\t9\t-x\tuntuned\x001\t7\t-pinned\tmore\x00' more:3 untuned:15
    ld.lld-22 -shared --gc-sections a.o b.o -o k.hsaco
}

test_scan_reads_the_records_that_a_linker_joined() {
    build_library
    expect 0 scan k.hsaco --json
    records 'map([.function, .scratch_plain, .scratch, .tuning])' '[["less",400,112,["-sink","-limit=2"]],'\
'["none",40,0,["-framefold-plugin"]],["more",7,16,["-pinned"]],["untuned",64,64,[]]]'
    expect 0 scan k.hsaco
    has stdout '^Tuning 3 kernels took total scratch from 511 to 192 bytes \(-62.43%\)$'
    expect 0 diff a.o k.hsaco --json
    records '.[0].scratch_plain | [.a, .b]' '[440,440]'
}

test_kernels_of_one_name_take_records_in_order_or_not_at_all() {
    build a.o '1\t100\t-a\tk\x00' k:3
    build b.o '1\t200\t-b\tk\x00' k:15
    build c.o '' k:27
    local object
    for object in a b c; do
        llvm-objcopy-22 --wildcard --localize-symbol='*' $object.o
    done
    ld.lld-22 -r a.o b.o -o both.o
    ld.lld-22 -r c.o b.o -o one.o
    expect 0 scan both.o one.o --json
    records 'map([.scratch_plain, .scratch] + .tuning)' '[[100,16,"-a"],[200,64,"-b"],[112,112],[64,64]]'
}

test_a_damaged_record_is_named_and_the_scan_goes_on() {
    build good.o '' k:3
    local fault
    for fault in '1\t8\t-a\tk;is truncated' '1\t8\t-a\x00;lacks a field' '1\t8\t-a\t\x00;lacks a field' \
        "1\\t-8\\t-a\\tk\\x00;of k has '-8'" '1\t99999999999999999\t-a\tk\x00;for a size'; do
        printf %b "${fault%;*}" >records
        llvm-objcopy-22 --remove-section .framefold.tuning --add-section .framefold.tuning=records good.o bad.o
        expect 1 scan bad.o good.o --json
        has stderr "bad.o: .*tuning record .*${fault#*;}"
        records 'map(.file)' '["good.o"]'
    done
}

test_every_format_gives_the_reduction_over_llvm() {
    build_library
    expect 0 scan k.hsaco --label a
    expect 0 stats --label a --top 2
    has stdout 'tuned +3 of 4 kernels; 1 reached 0$'
    has stdout 'plain scratch +511 bytes'
    has stdout 'tuned scratch +192 bytes'
    has stdout 'reduction +319 bytes per lane over LLVM \(62.4%\)$'
    has stdout '^ +400 +112 +-72.00% +-sink -limit=2 +gfx900 +k.hsaco +less$'
    lacks stdout -pinned

    expect 0 stats --label a --json
    records '.[0] | [., .by_gpu[0]] | map([.scratch_plain, .scratch, .reduction_over_llvm, .tuned, .tuned_to_zero])' \
        '[[511,192,319,3,1],[511,192,319,3,1]]'
    records '.[0].largest_reductions | map([.scratch_plain, .scratch] + .tuning)' \
        '[[400,112,"-sink","-limit=2"],[40,0,"-framefold-plugin"],[7,16,"-pinned"]]'

    expect 0 stats --label a --csv
    parse_csv
    records 'map([.scratch_plain, .scratch, .tuning] | join(" ")) | sort' \
        "[\"40 0 '-framefold-plugin\",\"400 112 '-sink -limit=2\",\"64 64 \",\"7 16 '-pinned\"]"

    expect 0 stats --label a --prometheus
    local metric
    for metric in scratch_plain_bytes:511 scratch_bytes:192 reduction_over_llvm_bytes:319 kernels_tuned:3 \
        kernels_tuned_to_zero:1; do
        has stdout "^framefold_${metric%:*}\\{label=\"a\"\\} ${metric#*:}\$"
    done
    has stdout '^framefold_largest_reduction_from_bytes\{.*function="less".*tuning="-sink -limit=2"\} 400$'
    has stdout '^framefold_largest_reduction_to_bytes\{.*function="less".*tuning="-sink -limit=2"\} 112$'
}

test_an_untuned_build_shows_no_tuning() {
    build k.o '' k:3
    expect 0 scan k.o --label a
    lacks stdout '[Tt]un(ed|ing)'
    expect 0 stats --label a
    lacks stdout '[Tt]un(ed|ing)|plain'
    expect 0 stats --label a --html page.html
    lacks page.html '[Tt]un(ed|ing)|plain scratch'
    expect 0 export a
    has stdout '^framefold-export 1$'
    lacks stdout 'tuning|plain'
}

test_options_stay_text_through_an_export_and_on_the_page() {
    build_library
    build odd.o "1\\t2000\\t${HOSTILE//\\/\\\\} #\\xe9\\todd\\x00" odd:3
    mkdir build
    mv k.hsaco odd.o build
    expect 0 export build/ -o first
    has first '^framefold-export 2$'
    expect 0 import first --label a
    expect 0 export a -o second
    cmp first second
    local edit
    for edit in 's/ tuning=[^ ]*//' 's/ scratch_plain=[^ ]*//' 's/tuning=[^ ]*/tuning=/' 's/tuning=/&%zz/'; do
        sed "$edit" first >edited
        expect 2 import edited --label b
        has stderr 'edited:3: '
    done

    local shown="${HOSTILE/$'\n\e'/\\x0a\\x1b} #\\xe9"
    expect 0 stats --label a
    grep -Fq -- "$shown" stdout
    expect 0 stats --label a --prometheus
    grep -Fq 'tuning="=1+1,\"</script>' stdout
    expect 0 stats --label a --html page.html
    python3 "$ROOT/tests/e2e/reports/browser.py" page.html \
        '[["look"], ["sort", "tuned scratch"], ["width", 320], ["width", 821], ["width", 1400]]' >stdout 2>stderr
    records '.[0] | [.scripts, .title, .sights[2:]]' '[1,"a: framefold stats",[[],[],[]]]'
    records '.[0].cards[6:]' '["Reduction over LLVM 2,303 bytes per lane, by tuning (91.7%)",'\
'"Total plain scratch 2,511 bytes per lane, from LLVM alone","Total tuned scratch 208 bytes per lane",'\
'"Tuned kernels 4 of 5 kernels; 1 reached 0"]'
    records '.[0].sights[0].rows | map([.function, ."plain scratch", ."tuned scratch"] | join(" "))' \
        '["odd 2,000 16","less 400 112","none 40 0","more 7 16"]'
    records '.[0].sights[0].rows[0].options' "$(jq -n --arg text "$shown" '$text')"
    records '.[0].sights[1].rows[0].function' '"less"'
}

run_tests
