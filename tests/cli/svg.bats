#!/usr/bin/env bats
# fold on flame's own graphs.
load helpers

STORED=$ROOT/testdata/released

awkward_text() {
    lines '# flamekit event=cycles unit=cycles samples=9 total=18446744073709551000' \
        'app;main;a&b<"c">]]>_[k] 18446744073709550000' 'app;main 998.000001' 'app;libc.so.6`read:read.c:26_[.];inl_[i] 0.999999' \
        $'app;caf\xe9;\x01 1' | fold --header
}

@test "svg: a graph gives its stacks and its header back, however it was drawn" {
    fold --header --all "$ROOT/testdata/demo.perf" >demo
    total <demo | gives 960000000
    awkward_text >awkward
    lines 'only;one 18446744073709551615' | fold --header >huge
    for profile in demo awkward huge; do
        for options in '' --reverse --inverted '--colors chain' '--colors wall' '--factor 0.001 --countname k' '--minwidth 50%' '--sort weight' --flamechart; do
            read -ra words <<<"$options"
            flame -q --title '<script data-names="x">' --notes '<script data-tree="x">' "${words[@]}" "$profile" | fold -q --strict --header | same_as cat "$profile"
        done
    done
}

@test "svg: the other programs and options take a graph" {
    fold --header --tid "$ROOT/testdata/demo.perf" >demo
    flame demo | gzip >demo.svgz
    fold demo.svgz | total | gives 960000000
    by_function 4 <demo.svgz | holds 'count_primes 260000000'
    foldtop demo.svgz | same_as foldtop demo
    fold --no-comm --comms '^demo$' demo.svgz | same_as fold --no-comm demo
    flame demo.svgz | same_as flame demo
}

@test "svg: what --detail left out keeps its weight, with a warning" {
    lines 'a;wide 90' 'a 5' 'a;thin;x 3' 'b 2' >profile
    flame --detail 2 profile >graph.svg
    says 'left out 3 thin frames, with 5.00% of the weight' fold graph.svg
    gives '[too thin] 2' 'a 5' 'a;[too thin] 3' 'a;wide 90' <out
    refuses 'left out' fold --strict graph.svg
    flame --detail 2 --reverse profile | fold 2>/dev/null | gives '[too thin] 10' 'a;wide 90'
}

@test "svg: a differential has two events, and times are said to be left out" {
    lines 'a;b 1 2' 'a;gone 3 0' 'a;new 0 4' | flame >diff.svg
    says 'left out before' fold diff.svg
    gives 'a;b 2' 'a;new 4' <out
    fold -q --event before diff.svg | gives 'a;b 1' 'a;gone 3'
    for option in --timeline --flamechart; do
        says 'times and order are left out' fold < <(flame -q "$option" "$ROOT/testdata/demo.perf")
        fold "$ROOT/testdata/demo.perf" | same_as cat out
    done
}

@test "svg: graphs of the first release" {
    says 'did not note --reverse' fold --header "$STORED/graph.svg.gz"
    gives '# flamekit unit=bytes' 'app;main 5' 'app;main;grow;malloc_[.] 4096.5' 'app;main;read_[k] 300' <out
    says '[too thin]' fold --event before "$STORED/detail.svg.gz"
    gives 'a;[too thin] 1' 'a;wide 80' <out
}

@test "svg: a cut or changed graph gives all of its stacks or none" {
    lines 'a;b;c 1' 'a;b;d 2' 'e 40' | tee profile | flame >graph.svg
    start=$(grep -bo ' data-tree' graph.svg | cut -d: -f1)
    for ((size = start - 9; size < start + 45; size++)); do
        if head -c "$size" graph.svg | fold >out 2>/dev/null; then diff out profile; else [ ! -s out ]; fi
    done
    refuses 'damaged' fold < <(sed 's/data-names="H4sI.\{30\}/&A/' graph.svg)
    refuses 'holds no data from flame' fold < <(lines '<svg xmlns="http://www.w3.org/2000/svg"></svg>')
}
