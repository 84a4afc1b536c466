#!/usr/bin/env bats
# flame --flamechart on input with times. tests/node/viewer_chart.test.js has the page.
load helpers

CLOCK='# flamekit event=cpu-clock unit=ns'

# samples FROM TO STACK [WEIGHT]: one each millisecond, TO not included.
samples() {
    awk -v from="$1" -v to="$2" -v line="$3 ${4:-1000000}" 'BEGIN { for (t = from; t < to; t++) printf "@%.6f;%s\n", t / 1000, line }'
}

# A thousand pixels, so that in a chart of a second x is ten more than the millisecond.
chart() {
    flame --flamechart --width 1020 "$@"
}

# place NAME: the x and width of the first such frame in `out`.
place() {
    echo "$(attribute "$1" x <out) $(attribute "$1" width <out)"
}

# captions CLASS: of the picture in `out`.
captions() {
    xmllint --xpath "//*[@id='axis']/*[@class='$1']/text()" out
}

@test "chart: an axis, a lane for each thread, gaps, and a spike at its time" {
    { echo "$CLOCK" && samples 0 300 'app;main;steady' && samples 100 150 'io;poll' &&
        samples 500 700 'app;main;spike' && samples 700 1000 'app;main;steady'; } >timed
    chart timed >out 2>err
    [ ! -s err ]
    place spike | gives '510 200'
    place main | gives '10 300'
    place poll | gives '110 50'
    captions lane | gives app io
    captions tick | gives '0.0 s' '0.2 s' '0.4 s' '0.6 s' '0.8 s'
    titles <out | grep -E '^(all|main|spike) ' |
        gives 'all (850,000,000 ns, 100%)' 'main (300,000,000 ns, 35.29%)' 'spike (200,000,000 ns, 23.53%)' 'main (500,000,000 ns, 58.82%)'
    NO_COLOR=1 flame --flamechart --terminal --width 50 timed | sed -n 1,9p | gives \
        'Flame Chart: 1 s, at 20 ms a column' \
        '|0.0 s                   |0.5 s' \
        'app' \
        '|app___________          |app_____________________' \
        '|main__________          |main____________________' \
        '|steady________          |spike____|steady________' \
        'io' \
        '     |io' \
        '     |po'
}

@test "chart: thin frames merge into blocks, which keep all the weight" {
    { echo "$CLOCK" && samples 0 5000 'app;a' | sed '2~2s/;a /;b /' && samples 5000 10000 'app;c' | sed '5~10s/;c /;d /'; } | chart >out
    titles <out | grep -c '^\[[0-9]* thin frames\] ' | gives 1
    titles <out | grep -c '^\[[0-9]* thin frames, mostly c\] ' | gives 1
    titles <out | tr -d , | awk -F'[(]' '!/^(all|app) / { sum += $2 } END { printf "%.0f\n", sum }' | gives 10000000000
}

@test "chart: a wait lasts as long as it weighs" {
    { samples 0 100 'app;work' 1000 && lines '@0.100000;app;rest;[off-cpu] 700000' && samples 800 1000 'app;work' 1000; } | chart >out
    place rest | gives '110 700'
    place app | gives '10 1000'
    lines '# flamekit event=off-cpu unit=us' '@0.000000;app;lock 250000' '@0.500000;app;disk 500000' | chart >out
    place lock | gives '10 250'
    place disk | gives '510 500'
}

@test "chart: without a unit of time, a sample's length is estimated and said to be" {
    { samples 0 200 'app;first' 77 && samples 600 1000 'app;second' 12345; } >timed
    says 'durations are estimates: each sample is drawn 1 ms long' chart timed
    place first | gives '10 200'
    place second | gives '610 400'
    captions note | holds 'durations are estimates'
}

@test "chart: samples of one name that overlap are not drawn as one thread" {
    for weight in 1000000 77; do
        { samples 0 1000 'pool;left' $weight && samples 0.4 999 'pool;right' $weight; } >timed
        says 'fold --timed --tid' chart timed
        captions lane | gives 'pool (mixed threads, lane 1 of 2)' 'pool (mixed threads, lane 2 of 2)'
    done
    samples 0 10 'other;f' >>timed
    says 'fold --timed --tid' chart --time +0,+0.5 timed
    lines '@0.000000;pool;a;[off-cpu] 800000' '@0.500000;pool;b;[off-cpu] 500000' >timed
    says 'fold --timed --tid' chart timed
    place a | gives '10 800'
    place b | gives '510 500'
}

@test "chart: late and heavy samples of one thread do not make it several" {
    { echo "$CLOCK" && samples 0 1000 'app;f' | sed '50~50s/ 1000000/ 3000000/; 7~7s/000;/900;/'; } | chart >out
    captions lane | gives app
}

@test "chart: a recording's threads have their own lanes, though they share a name" {
    for i in {100..119}; do
        event pool 11 "1.${i}000" '1000000 cpu-clock:' left
        event pool 12 "1.${i}400" '1000000 cpu-clock:' right
    done >script
    chart script >out 2>err
    [ ! -s err ]
    captions lane | gives 'pool (tid 11)' 'pool (tid 12)'
}

@test "chart: sliced text claims no more than its slices" {
    { echo "$CLOCK" && samples 0 250 'app;a' && samples 250 450 'app;b' && samples 900 1000 'app;c'; } >timed
    fold --timed --slice 100 --header timed >sliced
    says 'slices of 100 ms; within a slice the order is not known' chart sliced
    place c | gives '910 100'
    sed 1d sliced >bare
    says 'slices of 100 ms' chart bare
}

@test "chart: sorted text is not presented as time" {
    lines 'main;a 1' 'main;a.b 5' 'main;a;c 2' >sorted
    says 'the input is sorted, so left to right is not time; fold --timed' chart sorted
    xmllint --xpath 'string(//*[@id="origin"])' out | holds 'fold --timed'
    says 'fold --timed' chart --terminal sorted
    holds 'is not time' <out
    seq 40 | awk '{ print "main;f" $1 * 7 % 41, $1 % 3 + 1 }' >merged
    says 'seems merged' chart merged
    lines 'main;a 1' 'main;b 1' 'main;a 1' | chart 2>&1 >out | wc -c | gives 0
}

@test "chart: one sample, huge times and weights, and very many threads" {
    chart <<<'@0.000000;app;only 1' | titles | holds 'only (1 counts, 100.00%)'
    lines '# flamekit event=off-cpu unit=us' '@0.000000;a 9000000000000000000' '@3000000000.000000;a;b 9000000000000000000' >huge
    chart huge | titles | holds 'a ('
    chart --terminal huge | holds '|a'
    refuses 'up to 100 years' chart <<<'@18000000000.000000;a 1'
    refuses 'no samples' chart <<<'@0.000000;app 0'
    seq 300 | awk '{ printf "@0.%06d;t%d;f 1\n", $1 * 1001, $1 }' | chart >out
    captions note | holds 'only the 200 busiest of 300 lanes'
}

# bats test_tags=alone
@test "chart: a real spike is drawn at its time" {
    phases
    record -k mono -e cpu-clock -F 999 -g ./phases spike
    fold --timed --header perf.data >timed
    chart perf.data >out
    xmllint --xpath '//*[@id="frames"]/*[starts-with(*[1], "spike (") or contains(*[1], "mostly spike]")]/*[2]/@*[name()="x" or name()="width"]' out | tr -dc '0-9.\n' | paste - - |
        awk -v origin="$(sed -n '1s/.* start=\([0-9.]*\).*/\1/p' timed)" -v whole="$(tail -n 1 timed | tr -d @ | cut -d';' -f1)" -v printed="$(<printed)" '
            NR == 1 { start = $1 } { end = $1 + $2 }
            function off(x, time) { return (origin + (x - 10) / 1000 * whole - time) ^ 2 > 0.02 ^ 2 }
            END { split(printed, known); print start, end, origin, whole, printed; exit off(start, known[1]) || off(end, known[2]) }'
}

@test "chart: a thread with an id has one lane, even if its samples overlap" {
    for time in 1.000000 1.000400 1.001000 1.001400 1.002000 1.002400; do event app 7 $time '1000000 cpu-clock: ' "f$time"; done >text
    chart text >out
    captions lane | gives 'app (tid 7)'
}

@test "chart: the legend of a wall clock names only the waits, which alone have their colour" {
    lines '@0.000000;app;work 1000' '@0.001000;app;rest;[off-cpu] 9000' | flame -q --flamechart |
        xmllint --xpath 'string(//*[@id="legend"])' - | gives waiting
}
