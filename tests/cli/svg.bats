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

# Three values with a header each. Only `tiny` has `rare`, and only `huge` has `main;big`.
three_values() {
    lines '# flamekit event=cpu-clock:pppH unit=ns samples=4 total=4000000' 'app;main;parse 3000000' 'app;main;read_[k] 1000000' >cpu
    lines '# flamekit event=huge unit=bytes' 'app;main;big 18446744073709551000' 'app;main;parse 615' >huge
    lines '# flamekit event=<tiny&"> unit=seconds' 'app;main;parse 0.000001' 'app;rare 0.000003' >tiny
}

# What a graph on standard input holds for its script: a line that describes it, and its names.
description() {
    grep -o ' data-names="[^"]*' | cut -d'"' -f2 | awk '{ while (length % 4) $0 = $0 "="; print }' | base64 -d | gunzip
}

# describe_as GRAPH SCRIPT: prints the graph with its description changed by sed.
describe_as() {
    local names
    names=$(description <"$1" | LC_ALL=C sed "1$2" | gzip | base64 -w0 | tr -d =)
    sed "s| data-names=\"[^\"]*| data-names=\"$names|" "$1"
}

@test "svg: each of several values comes back exactly, with its name, unit and samples" {
    three_values
    for options in '' --reverse '--minwidth 50%' '--sort total'; do
        read -ra words <<<"$options"
        flame --event all "${words[@]}" cpu huge tiny >graph.svg
        titles <graph.svg | holds 'parse (3,000,000 ns, 75.00%)'
        fold --strict --header --event cpu-clock graph.svg | same_as cat cpu
        fold --strict --header --event huge graph.svg | same_as cat huge
        fold --strict --header --event '<tiny&">' graph.svg | same_as cat tiny
    done
    says 'kept the event cpu-clock and left out huge, <tiny&">' fold --header graph.svg
    diff cpu out
    fold --list graph.svg | tr -s ' ' | gives ' samples total unit event' ' 4 4000000 ns cpu-clock:pppH' \
        ' - 18446744073709551615 bytes huge' ' - 0.000004 seconds <tiny&">'
    flame --event all --sort total graph.svg | same_as cat graph.svg
    flame --event huge,cpu-clock graph.svg | same_as flame --event all huge cpu
    fold --event huge,cpu-clock --to pprof graph.svg --ignore big | fold --event cpu-clock | same_as fold cpu
    refuses 'holds one value' fold --event all graph.svg
    refuses "no samples of the event 'cycles'" fold --event cycles graph.svg
    says '--samples cannot undo folding' fold --samples --event huge graph.svg
}

@test "svg: a value of no event is not added to another" {
    three_values
    flame --event all cpu <(lines 'app;other 7') >graph.svg
    fold -q graph.svg | gives 'app;main;parse 3000000' 'app;main;read_[k] 1000000'
    fold --event unnamed graph.svg | gives 'app;other 7'
}

@test "svg: --detail keeps the frames that are wide in any value" {
    lines '# flamekit event=big' 'a;wide 9000000' 'a;thin 1000000' >big
    lines '# flamekit event=small' 'a;own 8' 'a;less 2' >small
    flame --event all --detail 3 big small >graph.svg
    says 'with 10.00% of big' fold --event big graph.svg
    gives 'a;[too thin] 1000000' 'a;wide 9000000' <out
    says 'with 20.00% of small' fold --event small graph.svg
    gives 'a;[too thin] 2' 'a;own 8' <out
}

@test "svg: a graph starts with a value that has weight, and refuses options for one value" {
    three_values
    says 'cpu-clock is zero everywhere, so the graph starts with huge' flame --event all --focus big cpu huge
    titles <out | holds 'all (18,446,744,073,709,551,000 bytes, 100%)'
    fold -q out | gives 'app;main;big 18446744073709551000'
    refuses 'no samples' flame --event all --focus nothing cpu huge
    for option in --countname --total --factor; do
        refuses "$option describes one value" flame --event all "$option" 5 cpu huge
    done
    flame --event all --countname ticks cpu | titles | holds 'all (4,000,000 ticks, 100%)'
}

@test "svg: only a graph with several values has the third version, and its damage is found" {
    three_values
    flame --event all cpu | description | holds '"version":2.0,'
    lines 'a 1 2' | flame | description | holds '"version":2.0,'
    flame --event all cpu huge >graph.svg
    description <graph.svg | holds '"version":3.0,'
    describe_as graph.svg 's/Flame/Other/' | fold --header --event huge | same_as cat huge
    for change in 's/"values"/"other"/' 's/"values":\[/&1,/' 's/"values":\[{[^}]*},/"values":[/' 's/"exactUnit":"[0-9]*"/"exactUnit":"0"/2' \
        's/"exactAfter":"1844/"exactAfter":"844/' 's/"differential":0/"differential":1/' 's/"version":3/"version":2/'; do
        refuses 'damaged' fold --event huge < <(describe_as graph.svg "$change")
    done
    refuses 'damaged' fold --event huge < <(sed 's/\(data-tree="[^"]*\)[^"][^"]"/\1"/' graph.svg)
    refuses 'newer flamekit' fold < <(describe_as graph.svg 's/"version":3/"version":4/')
}

@test "svg: the four types of a Go heap profile come back" {
    command -v go >/dev/null || skip "go is not installed"
    GOCACHE=$BATS_RUN_TMPDIR/go-cache go build -o profiles "$ROOT/tests/programs/profiles.go"
    ./profiles 4
    flame --event all heap.pprof >graph.svg
    fold --event all --to pprof graph.svg -o back.pb.gz
    for type in alloc_objects alloc_space inuse_objects inuse_space; do
        fold --header --event $type graph.svg | same_as fold --header --event $type heap.pprof
        fold --event $type back.pb.gz | same_as fold --event $type heap.pprof
    done
    go tool pprof -raw back.pb.gz | holds 'inuse_space/bytes[dflt] alloc_objects/count alloc_space/bytes inuse_objects/count'
    fold --event inuse_space --focus '^main\.left$' graph.svg | grep -c 'main.left;main.branch;main.keep ' | gives 8
}
