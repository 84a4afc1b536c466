#!/usr/bin/env bats
# Runs the `sh` blocks of the pages in docs/, with the demo as ./app.
# bats file_tags=slow
load helpers

follow() {
    app
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "$ROOT/docs/$1" >commands
    [ -s commands ]
    HOME=$PWD bash -exo pipefail commands >printed
    xmllint --huge --noout ./*.svg
}

@test "docs: reading a profile" {
    follow reading.md
    holds is_prime <printed
}

@test "docs: CI" {
    follow ci.md
    holds Passed <report.md
}

@test "docs: recipes" {
    [ -e "$BIN/stackrec" ] || skip "stackrec is not built; run make libperf"
    command -v parallel >/dev/null || skip "GNU parallel is not installed"
    needs_kernel sched:sched_switch
    follow recipes.md
    for graph in cpu chart fleet unwound; do titles <$graph.svg | holds count_primes; done
    for graph in offcpu blocked; do titles <$graph.svg | holds nanosleep; done
    titles <wakeups.svg | holds '-- ('
    titles <written.svg | holds ' bytes, 100%)'
}
