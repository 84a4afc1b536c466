#!/usr/bin/env bats
# The count that ends `make test`, and the cache of clang-tidy's passes.
load ../cli/helpers

summary() {
    lines '# A comment.' '' 'the moon is' >allowed
    lines 'ok 1 plain' "${@:2}" | CI=$1 "$ROOT/tests/summary" allowed
}

@test "summary: a failure fails, and so does a run with no tests" {
    run -1 summary '' 'not ok 2 other'
    gives '1 passed, 1 failed' <<<"$output"
    run -1 "$ROOT/tests/summary" /dev/null </dev/null
}

@test "summary: under CI a skip fails, unless its reason is listed" {
    summary true 'ok 2 other # skip the moon is full' | gives '1 passed, 0 failed, 1 skipped'
    for line in 'ok 2 bats # skip no perf' 'ok 2 - node # SKIP no browser' 'not ok 2 # SKIP cmocka' '    ok 1 - nested # SKIP'; do
        summary '' "$line" | gives '1 passed, 0 failed, 1 skipped'
        run -1 summary true "$line"
        holds "not in allowed: $line" <<<"$output"
    done
}

@test "tidy: a file that passed is checked again when a header or the checks change" {
    command -v clang-tidy >/dev/null || skip "clang-tidy is not installed"
    export XDG_CACHE_HOME=$PWD/cache
    cp "$ROOT/.clang-tidy" .
    lines '#include "divisor.h"' 'int share(int whole) { int parts = DIVISOR; return whole / parts; }' >share.c
    echo '#define DIVISOR 2' >divisor.h
    "$ROOT/tests/tidy" share.c
    find cache/flamekit -type f | wc -l | gives 1
    echo '# Another list of checks.' >>.clang-tidy
    "$ROOT/tests/tidy" share.c
    find cache -type f | wc -l | gives 2
    echo '#define DIVISOR 0' >divisor.h
    for _ in first again; do ends_with 1 DivideZero "$ROOT/tests/tidy" share.c; done
}
