#!/bin/bash
# The installed program, library and package. BUILD is the build folder, and CLIENT_FLAGS what a program needs
# to link with that build.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

: "${BUILD:?}"
read -ra client_flags <<<"${CLIENT_FLAGS-}"

install_here() {
    cmake --install "$BUILD" --prefix "$PWD/installed" >/dev/null
    # Nothing may depend on where it was installed.
    mv installed moved
    FRAMEFOLD=$PWD/moved/bin/framefold
    PKG_CONFIG_PATH=$(dirname "$(find "$PWD/moved" -name framefold.pc)")
    LD_LIBRARY_PATH=$(dirname "$PKG_CONFIG_PATH")
    export PKG_CONFIG_PATH LD_LIBRARY_PATH
}

test_the_example_builds_and_shares_results_with_the_program() {
    install_here
    local flags status=0
    read -ra flags < <(pkg-config --cflags --libs framefold)
    cc -Wall -Wextra -Werror "${client_flags[@]}" moved/share/doc/framefold/examples/*.c "${flags[@]}" -o example
    ./example "$PHASES" by-library.mir >said
    has said '^two_histograms: 2048 -> 1024 bytes \(computed\)$'
    expect 0 run "$PHASES" -o out --json
    records 'map(.cached) | unique' '[true]'
    cmp by-library.mir out/phases.mir
    ./example "$PHASES" >said
    has said '^two_histograms: 2048 -> 1024 bytes \(cached\)$'

    sed '0,/^    successors: .*/s//    successors: %bb.999/' "$PHASES" >bad.mir
    ./example bad.mir >said 2>&1 || status=$?
    ((status == 1))
    has said '^bad.mir:[0-9]+: %bb.999 is not defined$'
    has said '\(cached\)$'
    ./example "$ROOT/LICENSE" >said 2>&1 && fail "the licence was taken for MIR"
    has said 'LICENSE:[0-9]+: not MIR'
}

test_the_library_exports_what_its_header_declares() {
    install_here
    nm -D --defined-only --format=just-symbols "$LD_LIBRARY_PATH/libframefold.so.0" | sort >exported
    sed -En 's/^[a-z].*[ *](framefold_[a-z_]+)\(.*/\1/p' moved/include/framefold.h | sort | diff - exported
    has exported framefold_submit
    clang-22 -x c++ -Wall -Wextra -Werror -fsyntax-only moved/include/framefold.h
}

# completes WANTED WORD...
completes() {
    COMP_WORDS=("$FRAMEFOLD" "${@:2}") COMP_CWORD=$(($# - 1))
    _framefold
    [[ ${COMPREPLY[*]} == "$1" ]] || fail "${*:2} completes to: ${COMPREPLY[*]}"
}

test_the_man_page_and_completion_know_the_commands() {
    install_here
    zcat moved/share/man/man1/framefold.1.gz | groff -man -ww -Tascii -P-cbou >page 2>complaints
    [[ ! -s complaints ]] || fail "$(cat complaints)"
    has page '^ +framefold diff '
    has page '^ +--llc-timeout=SECONDS$'
    zcat moved/share/man/man1/framefold-cc.1.gz | groff -man -ww -Tascii -P-cbou >page 2>complaints
    [[ ! -s complaints ]] || fail "$(cat complaints)"
    has page FRAMEFOLD_TUNE_EFFORT
    cmp moved/share/bash-completion/completions/framefold{,-cc}
    # shellcheck source=../../tools/packaging/completion.bash
    source moved/share/bash-completion/completions/framefold
    completes 'status stats' sta
    completes '--llc --llc-flag --llc-timeout' run --ll
    completes '--output' run --ou
    completes verify cache v
    completes sgpr-spills run --stage s
}

test_the_package() {
    cpack --config "$BUILD/CPackConfig.cmake" -G DEB -B "$PWD" >/dev/null
    dpkg-deb --field framefold_*.deb Depends >depends
    has depends 'libczmq4.*liblmdb0.*libprotobuf-c1'
    lacks depends 'criterion'
    dpkg-deb --extract framefold_*.deb root
    test -s root/usr/lib/systemd/system/framefold-broker.service
    protoc-c -I root/usr/share/framefold --c_out . root/usr/share/framefold/proto/*.proto
    FRAMEFOLD=root/usr/bin/framefold expect 0 run "$PHASES" -o out
    has stdout '2048 -> 1024'
    FRAMEFOLD_TUNE=1 FRAMEFOLD_TUNE_EFFORT=5 root/usr/bin/framefold-cc clang++-22 -x hip -nogpuinc -nogpulib -O3 \
        --offload-arch=gfx90a -fPIC -c "$ROOT/tests/kernels/tuning.hip"
    cc -shared tuning.o -o libtuned.so
    FRAMEFOLD=root/usr/bin/framefold expect 0 scan libtuned.so
    has stdout '^Tuning 1 kernel took'
}

run_tests
