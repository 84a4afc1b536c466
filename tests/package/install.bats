#!/usr/bin/env bats
load ../cli/helpers

# The recipes also need tools, such as node and go, that may be anywhere.
TOOLS=${PATH#*:}

# Installed programs are used with only the system's folders on PATH.
setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    PATH=/usr/sbin:/usr/bin:/sbin:/bin
    MAKEFLAGS="-s -j$(nproc)"
    export MAKEFLAGS
}

unpack_tarball() {
    make -C "$ROOT" dist
    mkdir source && tar -xzf "$ROOT"/build/flamekit-*.tar.gz -C source --strip-components=1
}

# main_job FOLDER FOLD: with FOLDER first on PATH.
main_job() {
    local PATH=$1:$PATH
    "$2" <"$ROOT/testdata/demo.perf" | flame | titles | holds count_primes
    foldtop "$ROOT/testdata/demo.perf" | holds merge_sort
}

# As a script that was written for the Perl tools would call them.
perl_job() {
    local PATH=$1:$PATH
    stackcollapse-perf.pl -all <"$SCRIPT/rust.perf" >before
    holds ';_RNv' <before
    stackcollapse-perf.pl --kern "$SCRIPT/tags.perf" >after
    difffolded.pl -ns before after 2>/dev/null | flamegraph.pl -title=Old --color java --count ms --neg | titles | holds ' ms, 100%)'
    echo 'two words' | fold -sw 5 | gives 'two ' words
}

# recipes_run FOLDER: runs the tests that follow docs/recipes.md, on the programs in FOLDER.
recipes_run() {
    local clean=(env -i HOME="$HOME" PATH="$TOOLS" FLAMEKIT_BIN="$1" FLAMEKIT_SUBJECTS="$SUBJECTS")
    "${clean[@]}" "$BATS_ROOT/bin/bats" --tap --filter-tags recipe "$ROOT/tests/cli" >recipes.tap 3>&- || { cat recipes.tap && false; }
    "${clean[@]}" node --test-name-pattern 'the recipe runs' "$ROOT/tests/node/jfr_jdk.test.js" 3>&-
    grep -c '^ok' recipes.tap | gives 4
    if grep '# skip' recipes.tap; then skip "a recipe was skipped"; fi
}

@test "install: from a git clone, with gcc and no warnings, and uninstall" {
    git clone -q "$ROOT" source 2>/dev/null || skip "this is not a git checkout"
    make -C source install PREFIX="$PWD/pre fix" CC=gcc CFLAGS='-O0 -Werror' >said
    holds 'make install-aliases' <said
    pkg-config --exists libperf || holds 'stackrec was left out' <said
    [ ! -e 'pre fix/bin/fold' ]
    make -C source install PREFIX="$PWD/pre fix" CC=gcc CFLAGS='-O0 -Werror' LIBPERF="$ROOT/build/libperf"
    mv source moved
    main_job "$PWD/pre fix/bin" stackfold
    man -M "$PWD/pre fix/share/man" stackfold | holds --off-cpu
    make -C moved install-aliases PREFIX="$PWD/pre fix"
    main_job "$PWD/pre fix/bin" fold
    recipes_run "$PWD/pre fix/bin"
    make -C moved uninstall PREFIX="$PWD/pre fix"
    [ -z "$(find 'pre fix' ! -type d)" ]
}

@test "install: from the tarball, with clang and no warnings, into DESTDIR" {
    unpack_tarball
    options=(DESTDIR="$PWD/stage" PREFIX=/opt/kit CC=clang CFLAGS='-O0 -Werror' 'LDFLAGS=-Wl,-rpath,/marker' LIBPERF="$ROOT/build/libperf")
    mkdir -p stage/opt/kit/bin && echo other >stage/opt/kit/bin/fold
    refuses "fold is not flamekit's and stays" make -C source install-aliases "${options[@]}"
    make -C source uninstall "${options[@]}"
    gives other <stage/opt/kit/bin/fold
    rm stage/opt/kit/bin/fold
    make -C source install-aliases "${options[@]}"
    rm -r source
    readelf -d -p .comment stage/opt/kit/bin/flame >about
    holds /marker <about
    holds clang <about
    main_job "$PWD/stage/opt/kit/bin" fold
    perl_job "$PWD/stage/opt/kit/bin"
}

@test "install: from the .deb, which has no lintian errors" {
    command -v lintian >/dev/null && command -v dh >/dev/null || skip "lintian or debhelper is not installed"
    unpack_tarball
    make -C source deb LIBPERF="$ROOT/build/libperf" >build.log 2>&1 || { tail -n 30 build.log && false; }
    lintian --fail-on error source/build/deb/*.changes
    dpkg-deb -x source/build/flamekit_*.deb root
    rm -r source
    [ ! -e root/usr/bin/fold ]
    main_job "$PWD/root/usr/bin" stackfold
    main_job "$PWD/root/usr/lib/flamekit/bin:$PWD/root/usr/bin" fold
    perl_job "$PWD/root/usr/lib/flamekit/bin"
    cp -s "$PWD"/root/usr/lib/flamekit/bin/* root/usr/bin
    recipes_run "$PWD/root/usr/bin"
}
