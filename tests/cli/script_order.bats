#!/usr/bin/env bats
# Times and periods in perf script text and in timed text.
load helpers

# sample TIME LEAF [EVENT]
sample() {
    lines "app  4100   $1:         10 ${3:-cycles}: " $'\t            1000 '"$2 (/app)" ''
}

unordered() {
    sample 100.550000 render && sample 100.130000 parse && sample 100.640000 index && sample 100.200000 parse
}

@test "perf script: times count from the earliest sample, wherever it stands" {
    unordered >in
    stackfold --timed --header in | gives '# flamekit event=cycles unit=events samples=4 total=40 start=100.130000' \
        '@0.000000;app;parse 10' '@0.070000;app;parse 10' '@0.420000;app;render 10' '@0.510000;app;index 10'
    unordered | stackfold --flamechart | gives 'app;parse 20' 'app;render 10' 'app;index 10'
    unordered | stackfold --slice 100 | gives '@0.000000;app;parse 20' '@0.400000;app;render 10' '@0.500000;app;index 10'
    unordered | stackfold --time +0.05,+0.45 | gives 'app;parse 10' 'app;render 10'
    { sample 100.130000 parse && sample 100.200000 parse && sample 100.550000 render && sample 100.640000 index; } >sorted
    for view in --timeline --flamechart; do
        flame $view <sorted >expected
        unordered | flame $view | same_as cat expected
    done
}

@test "perf script: the default event does not change with the order" {
    { sample 2.000000 late && sample 1.000000 early faults; } | stackfold --timed | gives '@1.000000;app;late 10'
}

@test "perf script: stacks that perf did not merge are refused by name" {
    { sample 1.000000 '(cookie)' && lines 'app  4100   1.000010: DEFERRED CALLCHAIN [cookie: b00000006]' $'\t            1000 main (/app)' ''; } |
        refuses 'line 4: user stacks are printed apart from their samples; run perf script without --no-merge-callchains' stackfold
}

@test "perf script: columns tell a period from a tid, and a tid from a command's number" {
    frame=$'\t            1000 main'
    lines 'app      60007 ' "$frame" '' 'app 5000000000 ' "$frame" '' | stackfold --strict | gives 'app;main 5000060007'
    lines 'app   60007 ' "$frame" '' | stackfold --strict --tid | gives 'app-?/60007;main 1'
    lines '          pool 7         30      7f0000001000 main' | stackfold --strict | gives 'pool_7;main 30'
}

@test "a time that is too large is damage, and no frame" {
    lines '@1.000000;a 1' '@99999999999999.000000;b 1' '@2.000000;a 1' | says 'line 2: the time is too large' stackfold
    gives 'a 2' <out
    { sample 1.000000 good && sample 99999999999999.000000 bad; } | says 'line 4: a period, time, id or count is too large' stackfold
    gives 'app;good 10' <out
}

@test "perf script: a wait whose end is printed first is measured all the same" {
    switch() { lines "$1 $2 [000]     $3: sched:sched_switch: prev_comm=$1 prev_pid=$2 prev_prio=120 prev_state=S ==> next_comm=$4 next_pid=$5 next_prio=120" $'\t            1000 doze (/app)' ''; }
    { switch other 11 1.500000 app 10 && switch app 10 1.000000 other 11; } | stackfold --off-cpu --comms app | total | gives 500000
}

@test "timed text: a flame chart is in time order, however the lines were sorted" {
    lines '@10.000000;t;b 1.5' '@11.000000;t;c 1' '@2.000000;t;a 1' '@9.000000;t;b 1' | stackfold --flamechart | gives 't;a 1' 't;b 2.5' 't;c 1'
}
