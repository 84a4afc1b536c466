#!/usr/bin/env bats
load helpers

legend() {
    grep 'id="legend"' | grep -o '>[^<>]*</text>' | sed 's/^>//; s/<.*//'
}

# fills: each frame but the root, and its colour.
fills() {
    sed -n 's/^<g><title>\(.*\) (.*<rect.* fill="\([^"]*\)".*/\1 \2/p' | tail -n +2
}

# states: each frame but the root, and whether it has the blue of waiting.
states() {
    fills | awk -F '[ (,)]' '{ print $1, ($5 > $3 ? "waits" : "runs") }'
}

hues() {
    fills | awk -F '[ (,)]' '{ print $1, ($3 == $5 ? "grey" : $3 > $4 ? "orange" : $4 > $5 ? "green" : "blue") }'
}

doubts() {
    sed -n 's/^<text class="doubt"[^>]*>\(.*\)<\/text>$/\1/p'
}

wall() {
    printf '%s\n' 'main;parse;read 300' 'main;parse;read;[off-cpu] 100' 'main;serve;read 1' 'main;serve;read;[off-cpu] 600'
}

@test "flame: --colors package gives the heaviest packages a colour each" {
    printf '%s\n' 'start;app::run;serde::parse 5' 'start;app::run;serde::skip 2' 'start;app::run 4' 'start;read_[k] 1' >in
    flame --colors package in >svg
    legend <svg | gives serde app kernel other
    hues <svg | gives 'start grey' 'app::run orange' 'serde::parse blue' 'serde::skip blue' 'read green'
    echo 'app::run->rgb(1,2,3)' >palette.map
    flame --colors package --cp in | hues | holds 'app::run orange'
    says 'no frame names its package' flame --colors package <<<'a;b 1'
}

@test "flame: --colors package knows a recording's libraries, and leaves its names alone" {
    flame --colors package "$ROOT/testdata/demo.perf" >svg
    legend <svg | holds libc
    flame "$ROOT/testdata/demo.perf" | titles >plain
    titles <svg | same_as cat plain
}

@test "flame: a name in two libraries has the colour of the one with more under it, or else of the first" {
    sample() {
        printf 'app 1 1.0: %d cycles:\n\t1 %s+0x1 (/lib/%s.so)\n\t2 run+0x1 (/lib/%s.so)\n\n' "$1" "leaf_$2" "$2" "$2"
    }
    { sample 1 liba && sample 5 libb; } | flame --colors package | hues | holds 'run blue'
    { sample 5 liba && sample 1 libb; } | flame --colors package | hues | holds 'run blue'
    { sample 5 libb && sample 5 liba; } | flame --colors package | hues >found
    holds 'run blue' <found
    holds 'leaf_liba blue' <found
}

@test "flame: --colors package knows a .cpuprofile's scripts, and names none of their folders" {
    cat >in.cpuprofile <<'END'
{"nodes": [{"id": 1, "callFrame": {"functionName": "(root)", "url": ""}, "children": [2]},
{"id": 2, "callFrame": {"functionName": "main", "url": "file:///home/someone/app.js", "lineNumber": 1}, "children": [3]},
{"id": 3, "callFrame": {"functionName": "parse", "url": "file:///home/someone/node_modules/qs/lib/parse.js", "lineNumber": 1}}],
"startTime": 0, "endTime": 40, "samples": [3, 3, 2], "timeDeltas": [10, 10, 10]}
END
    flame --colors package in.cpuprofile | legend | gives qs app.js other
}

@test "flame: a long legend of packages fits the picture" {
    for i in 1 2 3 4 5 6 7; do echo "github.com/someone-with-a-long-name/module$i.Run $i"; done | flame --colors package | legend >labels
    head -n 1 labels | holds '/module7'
    [ "$(tr -d '\n' <labels | wc -c)" -le 135 ]
}

@test "flame: hiding the mark of a wait leaves sleeping code blue" {
    wall | flame --hide off-cpu | states | gives 'main waits' 'parse runs' 'read runs' 'serve waits' 'read waits'
    wall | flame --hide off-cpu --reverse | states | gives 'read waits' 'parse runs' 'main runs' 'serve waits' 'main waits'
    wall | flame --hide off-cpu --flamechart >svg
    lacks '>mostly running<' svg
}

@test "flame: --cp keeps a function's colour only where it runs" {
    for _ in first second; do
        wall | flame --cp | states |
            gives 'main waits' 'parse runs' 'read runs' '[off-cpu] waits' 'serve waits' 'read waits' '[off-cpu] waits'
    done
}

@test "flame: the picture tells of damage, and not where the input was" {
    mkdir private
    printf 'a 1\nno count\n' >private/in
    printf 'no colour\n' >palette.map
    flame -q --cp private/in >svg 2>err
    holds 'private/in: line 2' <err
    doubts <svg >lines
    [ "$(wc -l <lines)" = 1 ]
    holds 'Warning: line 2: ' <lines
    lacks private svg
    flame private/in private/in | doubts | holds 'Warning on one of the inputs: line 2: '
    flame <<<'a 1' >svg
    lacks 'class="doubt"' svg
}

@test "flame: it says which other values the input has" {
    says 'left out instructions:u' flame "$SCRIPT/multi-event.perf"
    flame "$SCRIPT/multi-event.perf" | doubts | holds '--event all'
}

@test "flame: a drawing of time keeps the mark that tells a wait from running" {
    lines '# flamekit event=wall unit=us' '@0.000000;main;parse 300' '@0.100000;main;serve;[off-cpu] 700' >in
    says 'hide it in the page with h' flame --timeline --hide off-cpu in
    titles <out | holds '[off-cpu] (700 us'
}
