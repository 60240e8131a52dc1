#!/bin/bash
# The plugin in whole builds, and the labels that they write.
# shellcheck source=plugin/harness.sh
source "$(dirname "$0")/plugin/harness.sh"

# kernel NAME WORDS: a table of that many words, and then two of a quarter of that.
kernel() {
    cat <<END
__kernel void $1(__global int *keys) {
    { volatile int table[$2]; table[keys[0]] = keys[1]; keys[2] = table[keys[3]]; }
    volatile int low[$2 / 4], high[$2 / 4];
    low[keys[4]] = high[keys[5]];
}
END
}

# Eight files of one name, each with a kernel `first` of its own size, `second`, and one with no frame.
make_project() {
    local part
    for part in {1..8}; do
        mkdir -p "$1/part$part"
        {
            kernel first $((part * 100))
            kernel second $((part * 100 + 40))
            echo '__kernel void frameless(__global int *keys) { keys[0] = 1; }'
        } >"$1/part$part/kernels.cl"
    done
    cat >"$1/Makefile" <<'END'
all: $(patsubst %.cl,%.s,$(wildcard */*.cl))
%.s: %.cl
	cd $(@D) && clang-22 $(OPENCL_FLAGS) -mcpu=gfx1030 -fplugin=$(PLUGIN) -S $(<F)
END
}

# The label has each kernel once, with the frames that its source implies and the scratch that llc printed.
label_is_exact() {
    local file name words
    for file in "$1"/part*/kernels.cl; do
        for name in first frameless second; do
            words=$(sed -n "/void $name(/{n;s/.*int table\[\([0-9]*\).*/\1/p}" "$file")
            echo "$(basename "${file%/*}")/kernels $name $((${words:-0} * 6)) $((${words:-0} * 4))" \
                "$(figure ScratchSize $name "${file%.cl}.s")"
        done
    done | sort | diff - <(rows locals module function frame_before frame_after scratch)
    expect 0 stats --json
    records 'map([.modules, .functions, .records, .failed])' '[[8,24,72,0]]'
}

test_a_parallel_build_gives_exact_statistics_after_a_move_and_an_edit_too() {
    make_project project
    export FRAMEFOLD_LABEL=build FRAMEFOLD_VERBOSE=1
    make -s -j8 -C project 2>stderr
    lacks stderr warning
    label_is_exact project

    mkdir elsewhere
    mv project elsewhere
    sed -i '/void second/,+2s/340/4000/g' elsewhere/project/part3/kernels.cl
    make -s -j8 -B -C elsewhere/project 2>log
    is 72 grep -c '' log
    label_is_exact elsewhere/project
}

test_diff_shows_what_apply_gains_over_llvm() {
    to_ir gfx900 "$CASES/small-inside-large.cl" -o k.ll
    FRAMEFOLD_MODE=observe FRAMEFOLD_LABEL=llvm fold k.ll -o plain.s
    FRAMEFOLD_LABEL=folded fold k.ll -o folded.s
    # Only a kernel has a scratch size.
    FRAMEFOLD_LABEL=llvm is "k 8192 $(figure ScratchSize k plain.s)"$'\nsink 0 ' rows locals function frame_after scratch
    FRAMEFOLD_LABEL=folded is $'k 8192 8208\nsink 0 ' rows locals function frame_after scratch
    expect 0 diff llvm folded --fail-on-growth 0
    expect 1 diff folded llvm --fail-on-growth 0
}

test_a_kernel_s_scratch_includes_that_of_its_callees() {
    cat - "$CASES/far-locals.ll" >k.ll <<'END'
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() {
  call void @far(i32 0)
  ret void
}
END
    sed -i '2,${/^target/d}' k.ll
    export FRAMEFOLD_LABEL=calls
    fold -mcpu=gfx1030 k.ll -o k.s
    (($(figure ScratchSize k k.s) >= 27000))
    is $'far \nk '"$(figure ScratchSize k k.s)" rows vgpr-spills function scratch
}

# names MODULE FOLDER FILE: compiled in that folder, the file is that module.
names() {
    rm -rf captured
    (
        export FRAMEFOLD_CAPTURE=$PWD/captured
        cd "$2" || exit
        fold -mcpu=gfx900 "$3" -o /dev/null
    )
    is "captured/$1.gfx900.ffpack" find captured -type f
}

test_a_module_is_named_from_the_top_of_its_project() {
    mkdir -p top/{build,src/deep} outside
    cp "$CASES/far-locals.ll" top/src/deep/k.ll
    names src/deep/k top/build ../src/deep/k.ll
    touch top/CMakeLists.txt top/src/CMakeLists.txt
    names src/deep/k outside "$PWD/top/src/deep/k.ll"
    ln -s top/src link
    names src/deep/k link/deep k.ll
    mkdir top/src/.git
    names deep/k top src/deep/k.ll
    FRAMEFOLD_ROOT=$PWD names top/src/deep/k top src/deep/k.ll
}

test_an_installed_plugin_finds_its_program() {
    cmake --install "${PLUGIN%/*}" --prefix "$PWD/installed" >/dev/null
    mv installed moved
    PLUGIN=$(find "$PWD/moved" -name libframefold-llvm.so) FRAMEFOLD_LABEL=installed \
        fold -mcpu=gfx900 "$CASES/far-locals.ll" -o k.s
    is_quiet
    FRAMEFOLD_LABEL=installed is far rows locals function
}

test_the_core_needs_no_library_that_the_compiler_lacks() {
    ldd "$(command -v llc-22)" | awk '{ print $1 }' | sort >of-llc
    ldd "$PLUGIN" "${PLUGIN%.so}-core.so" | awk '/^\t/ { print $1 }' | sort -u >of-plugin
    has of-plugin '^libc[.]so'
    is '' comm -13 of-llc of-plugin
}

run_tests
