#!/usr/bin/env bats
load helpers

# massif OPTION...: profiles a program with a leak and a burst into the file `massif.out`.
massif() {
    command -v valgrind >/dev/null || skip "valgrind is not installed"
    subject burst cc -O1 -gdwarf-4 "$ROOT/tests/programs/burst.c"
    valgrind -q --tool=massif --massif-out-file=massif.out "$@" ./burst 20 3
}

# The useful bytes of the snapshot that ms_print calls the peak.
printed_peak() {
    ms_print massif.out | tr -d , | awk '/ Detailed snapshots:/ { for (i = 2; i <= NF; i++) if ($i ~ /peak/) { peak = $(i - 1); sub(/\[/, "", peak) } }
        peak != "" && NF == 6 && $1 == peak && $4 ~ /^[0-9]+$/ { print $4 }'
}

@test "massif: the peak is ms_print's, in each unit of time" {
    for unit in 'i: instructions' 'B: bytes allocated and freed' 'ms: s'; do
        massif --time-unit="${unit%:*}" --threshold=0
        fold --strict massif.out | gives 'main;burst 67108864' 'main;leak 45056'
        fold massif.out | total | same_as printed_peak
        foldtop massif.out | holds "${unit#*:}, snapshot "
    done
}

@test "massif: pages, the end, and reports that only look like massif's" {
    massif --pages-as-heap=yes
    fold massif.out | total | same_as printed_peak
    fold --header massif.out | holds event=mapped
    refuses --time-unit=ms fold --at +1 massif.out
    massif --detailed-freq=1 --xtree-memory=full --xtree-memory-file=xtree.ms
    fold --strict --at end massif.out | holds 'main;leak 81920'
    refuses xtree fold xtree.ms
    massif --heap=no
    refuses --heap=yes fold massif.out
}

@test "massif: inlined calls, recursion, lines and the threshold" {
    app=$ROOT/testdata/app.massif
    fold --strict "$app" | gives '[below threshold] 100' '[below threshold];insert;grow 50' 'main;insert;grow 5950' 'main;walk;walk;[libz.so.1] 2900'
    fold --no-inline "$app" >outer
    holds 'main;insert 5950' <outer
    holds 'main;walk;walk;' <outer
    fold --srcline "$app" | holds 'main:app.cpp:19;insert:app.cpp:7;grow:table.h:4 5950'
    sed 's/$/\r/' "$app" | gzip | fold --strict | same_as fold "$app"
}

@test "massif: a moment with no stacks is not passed off as another" {
    app=$ROOT/testdata/app.massif
    says 'the run ends with 3 (70 bytes)' fold --at end "$app"
    gives 'main 9500' <out
    says 'snapshot 1, the nearest' fold --at +0.01 "$app"
    sed 's/^mem_heap_B=70/&000/' "$app" >rising
    says '3 holds 70000 bytes' fold rising
    sed 's/9500/95000/' "$app" | fold --strict | gives 'main 95000'
}

@test "massif: a cut file gives what it holds" {
    app=$ROOT/testdata/app.massif
    head -n 23 "$app" >short
    says 'cut off' fold short
    gives '[cut off] 3000' '[cut off];insert;grow 50' 'main;insert;grow 5950' <out
    head -c -16 short >shorter
    says 'cut off' fold shorter
    gives '[cut off] 3000' '[cut off];insert;grow 6000' <out
    head -n 39 "$app" | head -c -1 | fold --strict --at end | gives 'main 9500'
    refuses 'a second file' fold < <(cat "$app" "$app")
}
