#!/usr/bin/env bats
# The timeline of a heap: the picture as written, and the terminal.
load helpers

# A minute of churn, a leak that ends at 6,000 KiB, and 100 MiB that are held for one microsecond.
log() {
    awk 'BEGIN { print "# flamekit event=held unit=bytes kind=held"
        for (t = 0; t < 6000; t++) {
            printf "@%.6f;app;remember;strdup;malloc 1024\n", t / 100
            printf "@%.6f;app;parse;std::vector<int>::reserve;operator new %d\n", t / 100 + 0.001, 1 + t % 7
            printf "@%.6f;app;parse;std::vector<int>::reserve;operator new -%d\n", t / 100 + 0.004, 1 + t % 7 }
        print "@45.005000;app;export;malloc 104857600"; print "@45.005001;app;export;malloc -104857600" }'
}

# The texts of the picture's timeline.
labels() {
    sed -n '/<g id="timeline">/,/<\/g>/s/.*>\([^<]*\)<\/text>$/\1/p' "$@"
}

snapshots() {
    lines "# flamekit event=held unit=bytes kind=held snapshots=yes $*" '@0.000000;app;a 10' '@1.000000;app;a -5' '@1.000000;app;b 30' '@4.000000;app;b -20'
}

@test "curve: the picture has axes in true units, the peak, and the program's own functions as bands" {
    log | flame --timeline >graph.svg
    holds '>Flame Graph: held at the peak (45.005 s)<' <graph.svg
    labels graph.svg | gives '0 bytes' '50 MiB' '100 MiB' '0 s' '5 s' '10 s' '15 s' '20 s' '25 s' '30 s' '35 s' '40 s' '45 s' '50 s' '55 s' \
        '104.4 MiB at the peak (45.005 s)' 'Held over time; the graph shows 104.4 MiB at the peak (45.005 s)' remember parse export
    log | flame --timeline --reverse | labels | same_as labels graph.svg
    log | flame --timeline --colors mem | same_as cat graph.svg
}

@test "curve: a spike of a microsecond is drawn two pixels wide, at its full height" {
    log | flame --timeline | grep -o 'M[0-9.]* 212.0V72.0h2V212.0z' | sort -u | gives 'M911.4 212.0V72.0h2V212.0z'
}

@test "curve: the graph is the heap at --at, and fold reads that back" {
    log >in
    for at in peak end +0 +45.005 +45.005001 +59.002 +59.0045 +99; do
        flame --timeline --at "$at" in | fold --header | same_as fold --header --at "$at" in
    done
    flame --timeline --at end in | fold | gives 'app;remember;strdup;malloc 6144000'
    flame --timeline --reverse --at +0.002 in | fold | gives 'app;parse;std::vector<int>::reserve;operator new 1' 'app;remember;strdup;malloc 1024'
}

@test "curve: after a filter the peak is that of what is left" {
    log | flame --timeline --focus remember | fold | gives 'app;remember;strdup;malloc 6144000'
}

@test "curve: past seven allocators, the lightest share a band" {
    seq 10 | awk '{ printf "@%d.000000;app;f%d;malloc %d\n", $1, $1, $1 }' | flame --timeline --at peak | labels | tail -n 8 | sort | gives f10 f4 f5 f6 f7 f8 f9 others
}

@test "curve: a container that is inlined, and has no scope, is no allocator" {
    lines '@0.000000;main;burst;emplace_back<int>;basic_string<>;_M_create;allocate 5' | flame --timeline --at peak | labels | tail -n 1 | gives burst
}

@test "curve: snapshots give the nearest, and another clock is named" {
    snapshots | flame --timeline --at +2.6 | fold --header | gives '# flamekit event=held unit=bytes total=15 at=+4.000000' 'app;a 5' 'app;b 10'
    snapshots clock=million-instructions | flame --timeline | labels |
        holds 'Held over millions of instructions, known only at snapshots; the graph shows 35 bytes at the peak (1,000,000 instructions)'
}

@test "curve: the terminal draws it, spike and all" {
    log | NO_COLOR=1 flame --timeline --terminal --width 52 | head -n 16 | gives \
        'Held over time' \
        '         104.4 MiB at the peak (45.005 s) v' \
        '  104.4 MiB|                              =' \
        '           |                              =' \
        '           |                              =' \
        '           |                              =' \
        '           |                              =' \
        '   52.2 MiB|                              =' \
        '           |                              =' \
        '           |                              =' \
        '           |                              =' \
        '           |##############################=#########' \
        '            |0 s         |20 s        |40 s' \
        '# remember  * parse  = export' \
        '' \
        'Flame Graph: 104.4 MiB at the peak (45.005 s)'
}

@test "curve: what cannot be drawn is refused with advice" {
    log | refuses 'give --timeline in place of --flamechart' flame --flamechart -o out.svg
    lines '@0.000000;app;f 5' '@1.000000;app;f -5' | refuses 'nothing is held at that moment' flame --timeline --at end -o out.svg
    lines '@0.000000;app;f 5' '@1.000000;app;f -5' | flame --timeline | fold | gives 'app;f 5'
}

@test "curve: only its own graph carries its script" {
    log >in
    flame --timeline in | holds 'Click a moment'
    flame in >plain.svg
    flame --timeline --event allocated in >map.svg
    lacks 'Click a moment' plain.svg
    lacks 'Click a moment' map.svg
}
