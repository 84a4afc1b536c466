#!/usr/bin/env bats
# flame --timeline as a picture and in the terminal. tests/node/viewer_timeline.test.js drives the page.
load helpers

# steady SECONDS STEP: a sample at each step, a little off the round times.
steady() {
    awk -v end="$1" -v step="$2" 'BEGIN { for (i = 0; i * step < end; i++) printf "@%.6f;app;work 1\n", i * step + (i ? 0.000013 : 0) }'
}

caption() {
    flame --timeline "$@" | xmllint --xpath 'string(//*[@id="timeline"]/*[1])' -
}

drawn() {
    NO_COLOR=1 flame --timeline --terminal "$@" | sed 's/ *$//'
}

@test "timeline: the slice follows the length, and is stated" {
    steady 0.1 0.0001 | caption | gives 'Cells of 1 ms; the fullest has 10'
    steady 1.2 0.001 | caption | gives 'Cells of 5 ms; the fullest has 5'
    steady 1.2 0.01 | caption | gives 'Cells of 20 ms; the fullest has 2'
    steady 60 0.01 | caption | gives 'Cells of 20 ms, down columns of 1 s; the fullest has 2'
    steady 3600 0.1 | caption --countname '<b>' | gives 'Cells of 200 ms, down columns of 10 s; the fullest has 2 <b>'
    lines '@0.000000;a 1' | caption | gives 'Cells of 20 ms; the fullest has 1'
    lines '@0.000001;a 1' '@1700000000.500000;b 2' | caption | holds 'down columns of 5000000 s'
}

@test "timeline: cells are whole slices of sliced text, with or without its header" {
    steady 60 0.01 >timed
    fold --slice 100 --header timed | caption | holds 'Cells of 100 ms, down columns of 1 s'
    fold --slice 100 timed | caption | holds 'Cells of 100 ms, down columns of 1 s'
    fold --slice 7 timed | caption | holds 'Cells of 21 ms, down columns of 1.008 s'
    fold --slice 5000 timed | caption | gives 'Cells of 5 s; the fullest has 500'
}

@test "timeline: the picture marks the fullest cell, above the same frames as a plain graph" {
    { steady 10 0.01 && lines '@7.345000;app;spike 100'; } >timed
    flame --timeline timed >graph.svg
    xmllint --xpath 'string(//*[@id="timeline"]//*[@fill-opacity="1.00"]/@d)' graph.svg | gives 'M7 17h1v1h-1z'
    for options in '' --reverse --inverted '--detail 1' '--colors space'; do
        read -ra words <<<"$options"
        flame "${words[@]}" timed | titles >frames
        [[ $options == --detail* ]] || grep -cE '^(work|spike) ' frames | gives 2
        flame --timeline "${words[@]}" timed | titles | same_as cat frames
    done
    flame --timeline --workers 1 timed | cmp - graph.svg
    holds 'Drag to select' <graph.svg
    flame timed >plain.svg
    lacks 'Drag to select' plain.svg
}

@test "timeline: the terminal draws a strip or a map" {
    lines '@0.000000;a 1' '@0.250001;b 8' '@0.900000;a 4' | drawn --width 28 | sed -n 2,4p |
        gives 'Cells of 50 ms; @ is up to 8' '.    @            =' '|0 s      |0.5 s'
    lines '@0.000000;a 1' '@3.250001;b 8' '@9.900000;a 4' | drawn --width 50 | sed -n '3,5p; 12,13p' |
        gives '  +0 ms ....' '+100 ms' '+200 ms             @@@@' "+900 ms $(printf '%40s' ====)" \
            '        |0 s    |2 s    |4 s    |6 s    |8 s'
}

@test "timeline: time counts from the recording's start, also after grep" {
    lines '@0.500001;b 8' '@0.900000;a 4' | drawn --width 28 | sed -n 3p | gives '          @       ='
    lines '@600.500001;b 8' '@600.900000;a 4' | drawn --width 48 | sed -n 4p | holds '|600.5 s'
}

@test "timeline: a wait fills the cells that it covers, as --slice cuts it" {
    lines '# flamekit event=off-cpu unit=us start=5.000000' '@0.000000;a;read 10000' '@0.225000;a;lock 700000' \
        '@0.400000;b;lock 100000' >waits
    drawn --width 28 waits | sed -n 3p | gives '.   :===@@========:'
    fold --slice 50 --header waits | drawn --width 28 | same_as drawn --width 28 waits
}

@test "timeline: a wall-clock profile is shaded by its running time" {
    lines '@0.000000;a;[off-cpu] 500001' '@0.500001;a;run 40000' '@0.540001;a;[off-cpu] 400000' >wall
    drawn --width 28 wall | sed -n 3p | gives '          @'
    caption wall | holds 'Running time in cells of'
    grep off-cpu wall | caption | holds 'Cells of 5 ms; the fullest has 5,000 us'
}

@test "timeline: it reads a recording itself" {
    fold --timed --header "$ROOT/testdata/demo.perf" | drawn --width 60 | same_as drawn --width 60 "$ROOT/testdata/demo.perf"
    drawn --width 60 "$ROOT/testdata/demo.perf" | sed -n '3p; $=' | gives '@.     = :.    =    -   -  -  :  : :' 17
}

@test "timeline: input that cannot have one is refused" {
    refuses 'text from fold --timed' flame --timeline < <(lines 'a;b 1')
    refuses 'fold --timed' flame --timeline < <(lines '@0.000000;a 1' 'a;b 1')
    refuses 'a differential has no timeline' flame --timeline < <(lines 'a;b 1 2')
    refuses 'a differential has no timeline' flame --timeline < <(lines '@0.000000;a;b 1 2')
    refuses 'takes no --diff' flame --timeline --diff /dev/null
    refuses 'give one' flame --timeline --flamechart /dev/null
    refuses 'no samples' flame --timeline < <(lines '@0.000000;a 0')
    refuses 'up to 100 years' flame --timeline < <(lines '@9000000000.000000;a 1')
}
