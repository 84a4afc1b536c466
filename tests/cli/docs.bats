#!/usr/bin/env bats
# Runs the `sh` blocks of the pages in docs/, with the demo as ./app.
# bats file_tags=slow
load helpers

follow() {
    app
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "${@/#/$ROOT/docs/}" >commands
    [ -s commands ]
    HOME=$PWD bash -exo pipefail commands >printed
    xmllint --huge --noout ./*.svg
}

# has_unit REGEX GRAPH...: the root of each graph is counted in that unit.
has_unit() {
    local graph
    for graph in "${@:2}"; do titles <"$graph.svg" | grep -E "^all \([0-9.,]+ ($1), 100%\)"; done
}

# draws_calls FOLDED: the chart on standard input draws all of that profile's calls from main, in the row below main.
# On a fast machine the calls are thin, so any of them may be in a merged block instead of under its own name.
draws_calls() {
    local frame='//*[@id="frames"]/*/*' calls primes
    calls=$(grep ';main;' "$1" | total)
    primes=$(grep ';main;count_primes' "$1" | total)
    xmllint --huge --xpath "${frame}[local-name()='title']/text() | ${frame}[local-name()='rect']/@y" - | paste - - | tr -d , |
        awk -F'[("]' -v calls="$calls" -v primes="$primes" '
            { y = $(NF - 1); weight = $(NF - 2) + 0; drawn[y] += weight }
            $1 == "all " { all = weight }
            $1 == "main " && weight > heaviest { heaviest = weight; row = y + 16 }
            $1 == "count_primes " { named[y] += weight }
            $1 ~ /^\[[0-9]+ thin frames/ { merged[y] += weight }
            END {
                print "calls:", calls, drawn[row], "count_primes:", primes, named[row], merged[row]
                exit drawn[row] < calls || drawn[row] > all || named[row] > primes || named[row] + merged[row] < primes
            }'
}

@test "docs: reading a profile" {
    follow reading.md source.md filters.md
    holds is_prime <printed
    # A virtual machine has a clock but no cycle counter.
    grep '^Total' printed | grep -cE '^Total: [0-9.,]+ (m?s|events) \((about )?[0-9,]+ samples\)' | gives 10
    has_unit 'ns|events' app
}

@test "docs: flame charts" {
    follow chart.md
    grep -l 'class="lane"' chart.svg busy.svg | gives chart.svg busy.svg
}

@test "docs: CI" {
    app
    cp app old && cp app new
    follow ci.md
    grep -E '^Passed: (not slower|too noisy to tell)' report.md
    holds 'the mean of 5 runs' <report.md
    holds 'the spread between runs is unknown' <printed
    run -1 grep '[0-9] counts' report.md printed
    has_unit 'ns|events' diff shares
}

# bats test_tags=recipe
@test "docs: recipes" {
    [ -e "$BIN/stackrec" ] || skip "stackrec is not built; run make libperf"
    command -v parallel >/dev/null || skip "GNU parallel is not installed"
    needs_kernel sched:sched_switch
    subject server cc -O0 -g "$ROOT/tests/programs/leaky.c"
    follow recipes.md
    for graph in cpu fleet unwound graph theirs; do titles <$graph.svg | holds count_primes; done
    fold cpu.svg | sed 's/_\[.\]//g' >cpu.folded
    fold chart.svg | grep count_primes | total | gives "$(grep count_primes cpu.folded | total)"
    draws_calls cpu.folded <chart.svg
    for graph in offcpu blocked; do titles <$graph.svg | holds nanosleep; done
    titles <wakeups.svg | holds '-- ('
    has_unit 'ns|events' cpu chart recorded node fleet unwound graph theirs
    has_unit us offcpu blocked wakeups
    has_unit faults faults
    has_unit bytes kmalloc written leak growth
    titles <leak.svg | grep -E '^remember_request .*, (9[5-9]|100)[.0-9]*%'
    has_unit us node-cpu
    has_unit bytes node-heap
    for graph in node-cpu node-heap; do titles <$graph.svg | holds fill; done
    # Every graph must be named above.
    lines ./*.svg | wc -l | gives 18
}

@test "docs: no example folds for another program without a header" {
    run -1 grep -rnP '\b(stack)?fold (?![^|]*(header|--wall|--timed))[^|`]*\| *(grep[^|]*\| *)?(\S*/)?(flame|foldtop)' \
        "$ROOT"/{README.md,docs,man,quickstart}
}
