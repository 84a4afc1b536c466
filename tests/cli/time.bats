#!/usr/bin/env bats
# Timed text, --time, --wall and --no-kernel.
load helpers

WALL_EVENTS=(-e cpu-clock/freq=999/ -e context-switches/period=1/ --switch-events -g)

samples() {
    event app 1 50.000100 '1000000 cpu-clock: ' parse main
    event app 1 50.004100 '1000000 cpu-clock: ' parse main
    event pool 2 50.003100 '2000000 cpu-clock: ' work
    event app 1 51.204618 '1000000 cpu-clock: ' write main
}

# Runs for 2 ms, and waits from 0.003 s to 0.028 s after the first sample.
runs_and_waits() {
    event app 1 7.000000 '1000000 cpu-clock: ' parse main
    event app 1 7.001000 '1000000 cpu-clock: ' parse main
    event app 1 7.003000 '1 context-switches: ' read main
    event app 1 7.003000 'PERF_RECORD_SWITCH OUT        '
    event app 1 7.028000 'PERF_RECORD_SWITCH IN         '
}

# seconds_of NAME: the times of the first and the last line of timed text that have that frame.
seconds_of() {
    grep -F ";$1;" | sed -n '1s/^@\([^;]*\).*/\1/p; $s/^@\([^;]*\).*/\1/p' | xargs
}

@test "timed: lines start with seconds from the first sample, in time order" {
    samples | fold --timed --header | gives \
        '# flamekit event=cpu-clock unit=ns samples=4 total=5000000 start=50.000100' \
        '@0.000000;app;main;parse 1000000' '@0.003000;pool;work 2000000' \
        '@0.004000;app;main;parse 1000000' '@1.204518;app;main;write 1000000'
}

@test "timed: --slice rounds down and merges, also on timed text" {
    samples | fold --slice 10 >sliced
    gives '@0.000000;app;main;parse 2000000' '@0.000000;pool;work 2000000' '@1.200000;app;main;write 1000000' <sliced
    samples | fold --timed | fold --slice 10 | diff - sliced
    samples | fold --slice 0.5 --header | holds 'slice=0.000500'
    says 'slices of 10 ms' fold --time +0,+1 < <(samples | fold --slice 10 --header)
    refuses '--slice takes milliseconds' fold --slice 0.0001 sliced
}

@test "timed: every program drops the times" {
    samples | fold --header >plain
    samples | fold --timed --header >timed
    fold --header timed | same_as cat plain
    fold --timed --header timed | same_as cat timed
    foldtop timed | same_as foldtop plain
    by_function 4 <timed | gives 'app 3000000' 'main 3000000' 'parse 2000000' 'pool 2000000' 'work 2000000' 'write 1000000'
    flame plain | titles >frames
    cut -d ' ' -f 1 frames | gives all app main parse write pool work
    flame timed | titles | same_as cat frames
    difffold timed plain | gives '# flamekit event=cpu-clock unit=ns noise=2.5e+06' \
        'app;main;parse 2000000 2000000' 'app;main;write 1000000 1000000' 'pool;work 2000000 2000000'
    for text in timed plain; do
        fold --no-comm --hide main $text | gives 'parse 2000000' 'work 2000000' 'write 1000000'
    done
}

@test "timed: a first frame that is no time with six decimals stays a frame" {
    lines '@1.5;a 1' '@main;b 2' '@1.2345678;c 3' | fold | gives '@1.2345678;c 3' '@1.5;a 1' '@main;b 2'
}

@test "timed: --time selects on the text's times, the recording's, or from the first" {
    samples | fold --timed --header >timed
    for range in 0.003,0.004 50.0031,50.0041 +0.003,+0.004; do
        fold --time "$range" timed | gives 'app;main;parse 1000000' 'pool;work 2000000'
    done
    grep -v parse timed | fold --timed --time +1, | gives '@1.204518;app;main;write 1000000'
    samples | fold --timed --time +1, | gives '@1.204518;app;main;write 1000000'
}

@test "timed: input with no times is refused" {
    lines 'a;b 1' >plain
    refuses '--timed needs timestamps' fold --timed plain
    refuses '--timed needs timestamps' fold --slice 5 plain
    refuses 'unless it was made with --timed' fold --time 1,2 plain
    lines '@0.000000;a 1' 'b 2' >mixed
    refuses 'line 2' fold --timed mixed
}

@test "timed: a wait is cut at the ends of slices and of --time" {
    runs_and_waits | fold --off-cpu --timed --header >timed
    grep '^@' timed | gives '@0.003000;app;main;read 25000'
    runs_and_waits | fold --off-cpu --slice 10 >sliced
    gives '@0.000000;app;main;read 7000' '@0.010000;app;main;read 10000' '@0.020000;app;main;read 8000' <sliced
    fold --slice 10 timed | diff - sliced
    fold --time +0.01,+0.015 timed | gives 'app;main;read 5000'
    fold --time +0.01,+0.014999999 timed | gives 'app;main;read 5000'
    runs_and_waits | fold --wall --slice 10 | fold --time +0,+0.009999999 | gives 'app;main;parse 2000' 'app;main;read;[off-cpu] 7000'
}

@test "time: times of day need the recording's clock" {
    refuses 'record with perf record -k mono' fold --time 14:03,14:04 < <(samples)
    { lines '# ========' '# reference time: 2024-01-31 23:59:59.500000 = 1706745599.500000 (TOD) = 50.000000000 (monotonic)' '# ========' '#' && samples; } >text
    TZ=UTC fold --time 00:00:00.7,00:00:01 text | gives 'app;main;write 1000000'
    TZ=EST5 fold --time ,18:59:59.502 text | gives 'app;main;parse 1000000'
    TZ=EST5 fold --time '2024-02-01T01:00+01:00,' text | gives 'app;main;write 1000000'
    TZ=UTC fold --time '23:59:59.504,00:01' text | gives 'app;main;parse 1000000' 'app;main;write 1000000'
    refuses 'times of day such as' fold --time 25:00,26:00 text
}

@test "wall: running and waiting add up in microseconds" {
    runs_and_waits | fold --wall --header | gives '# flamekit event=wall unit=us total=27000' \
        'app;main;parse 2000' 'app;main;read;[off-cpu] 25000'
    runs_and_waits | fold --wall --timed | fold --time +0.001,+0.01 | gives 'app;main;parse 1000' 'app;main;read;[off-cpu] 7000'
    runs_and_waits | fold --wall | fold --header | holds 'event=wall unit=us'
    says '--wall shows them together' fold < <(runs_and_waits)
    refuses 'no stacks on which threads left the CPU' fold --wall < <(samples)
    refuses 'no samples of cpu-clock' fold --wall < <(runs_and_waits | sed 1,8d)
    refuses 'takes no --samples' fold --wall --samples /dev/null
}

@test "wall: it names the events that it leaves out" {
    says 'left out page-faults' fold --wall --strict < <(runs_and_waits && event app 1 7.030000 '1 page-faults: ' parse main)
    refuses 'another clock saw more' fold --wall --strict < <(runs_and_waits && event app 1 7.030000 '3000000 task-clock: ' parse main)
    { runs_and_waits | sed 's/cpu-clock:/cpu-clock:u:/' && event app 1 7.028000 '1000000 cpu-clock:k: ' fault main; } |
        fold --wall --strict | gives 'app;main;fault 1000' 'app;main;parse 2000' 'app;main;read;[off-cpu] 25000'
}

@test "slices: long waits are cut up and merged, up to a limit" {
    lines '@0.000500;a;[off-cpu] 4000' '@0.002000;a;[off-cpu] 3000' '@0.003000;b 7' | fold --slice 1 | tail -n +2 |
        gives '@0.000000;a;[off-cpu] 500' '@0.001000;a;[off-cpu] 1000' '@0.002000;a;[off-cpu] 2000' '@0.003000;a;[off-cpu] 2000' \
            '@0.003000;b 7' '@0.004000;a;[off-cpu] 1500'
    refuses 'limit of 100 million slices' fold --slice 1 <<<'@0.000000;a;[off-cpu] 100001000000'
}

@test "slices: the memory for a wait does not follow its length" {
    (ulimit -v 100000 && fold --version >/dev/null 2>&1) || skip "a sanitizer owns the allocator and the address space"
    (ulimit -v 100000 && fold --workers 1 --slice 1 <<<'@0.000000;a;[off-cpu] 2000000000') | awk 'END { print NR, $0 }' |
        gives '2000001 @1999.999000;a;[off-cpu] 1000'
}

# runs_again SAMPLES: after its wait the thread runs for 50 ms, in which it is sampled that often.
runs_again() {
    runs_and_waits
    for at in $(seq 28 $((27 + $1))); do event app 1 "7.0${at}500" '1000000 cpu-clock: ' parse main; done
    event app 1 7.078000 '1 context-switches: ' read main
    event app 1 7.078000 'PERF_RECORD_SWITCH OUT        '
}

@test "wall: running time that the clock missed gets a note" {
    says 'cover at most 50% of the time' fold --wall < <(runs_again 23)
    runs_again 47 | fold --wall 2>err | holds 'parse 49000'
    [ ! -s err ]
}

@test "counts of switches point to --off-cpu" {
    says 'add --off-cpu' fold < <(runs_and_waits | sed 1,8d)
}

@test "no-kernel: the weight stays with the user code" {
    fold --no-kernel "$ROOT/testdata/demo.perf" >user
    fold --kernel "$ROOT/testdata/demo.perf" >tagged
    holds '_[k]' <tagged
    fold --hide '_\[k\]$' tagged | same_as cat user
    lines 'a;read;sys_read_[k];copy_[i] 3' 'a;read 1' | fold --no-kernel | gives 'a;read 4'
    says 'has no tags' fold --no-kernel user
}

@test "a recording folds alike with and without times" {
    waits
    needs_kernel
    record "${WALL_EVENTS[@]}" ./waits lock
    for options in '' --off-cpu --wall '--wall --no-kernel --tid'; do
        read -ra words <<<"$options"
        fold -q "${words[@]}" perf.data >plain
        [ -s plain ]
        fold -q "${words[@]}" --timed perf.data | fold | diff - plain
        fold -q "${words[@]}" --slice 7 perf.data | fold | diff - plain
    done
}

# bats test_tags=alone
@test "a spike is found at its time, and by its time of day" {
    phases
    record -k mono -e cpu-clock -F 999 -g ./phases spike
    read -r start end first_date last_date <printed
    fold --timed --header perf.data >timed
    origin=$(sed -n '1s/.* start=\([0-9.]*\).*/\1/p' timed)
    # A busy machine may take the CPU away for a part of it.
    echo "$origin $start $end $(seconds_of spike <timed)" |
        awk '{ print; exit $1 + $4 < $2 - 0.00001 || $1 + $5 > $3 + 0.00001 || $5 - $4 < 0.1 }'
    fold --time "$(date -d "@$first_date" +%T.%N),$(date -d "@$last_date" +%T.%N)" perf.data >chosen
    lacks ';steady;' chosen
    grep ';spike;' chosen | total | gives "$(grep ';spike;' timed | total)"
}

# The running time in the file `wall` is that of the clock's samples as perf reads them, to a microsecond each.
keeps_samples() {
    perf script -G -F event,period -i perf.data | awk -v running="$(grep -vF '[off-cpu]' wall | total)" '
        /cpu-clock/ { samples++; time += $1 / 1000 }
        END { print samples, time, running; exit !samples || (running - time) ^ 2 > samples ^ 2 }'
}

# bats test_tags=alone
@test "wall: 30 ms of work and 70 ms of sleep, from perf and from stackrec" {
    phases
    needs_kernel
    record "${WALL_EVENTS[@]}" ./phases
    fold --wall perf.data >wall
    keeps_samples
    grep -F '[off-cpu]' wall | grep -F ';rest;' | total | awk '{ exit $1 < 665000 }'
    keeps_time wall
    command -v stackrec >/dev/null || skip "stackrec is not built"
    stackrec --wall -- sh -c './phases >printed' >perf.data
    fold --wall < <(cat perf.data) >wall
    keeps_samples
    keeps_time wall
}

@test "off-cpu: a process that never runs is said to be blocked" {
    needs_kernel
    sleep 30 3>&- &
    sleep 0.2
    record -e context-switches -c 1 -g --switch-events -p $! -- sleep 0.1
    kill $!
    says '1 thread is absent, being blocked or hung' fold --off-cpu perf.data
}

@test "off-cpu: a wait from before the recording gets a note" {
    needs_kernel
    mkfifo wake
    { read -r <wake && exec sleep 30; } 3>&- &
    sleep 0.2
    record -e context-switches -c 1 -g --switch-events -p $! -- sh -c '{ echo; sleep 0.1; } >wake'
    kill $!
    says '1 thread was already waiting' fold --off-cpu perf.data
}

@test "foldtop names the code that waited, and the code that woke it" {
    lines '# flamekit event=off-cpu unit=us' 'app;main;get;pthread_mutex_lock;futex_wait;entry_SYSCALL_64;futex;schedule;--;wake;entry_SYSCALL_64;__lll_unlock;put;worker;app 3000' \
        'app;main;load;read;sys_read_[k];schedule_[k] 600' 'app;main;load;read;asm_exc_page_fault;schedule 400' >waits
    foldtop waits | sed -n 3,4p | gives ' 75.00%       3 ms  main > get > pthread_mutex_lock, woken by worker > put > __lll_unlock' \
        ' 25.00%       1 ms  main > load > read'
    sed 1d waits | foldtop | holds ' 25.00%      1,000  main > load > read'
    lines 'app;main;read;schedule 1' 'app;main;parse 1' | foldtop >table
    lacks 'longest waits' table
    runs_and_waits | fold --wall | foldtop >table
    holds ' 92.59%      25 ms  app > main > read' <table
    lacks Warning table
}

# bats test_tags=slow
@test "the off-CPU recipes find a service's lock, sleep and disk wait beside its idle pool" {
    subject waiting-service cc -O2 -g -pthread "$ROOT/tests/programs/service.c"
    needs_kernel sched:sched_waking
    needs_buffers 512
    record -e sched:sched_switch -e sched:sched_waking --call-graph dwarf --switch-events -m 512 ./waiting-service
    fold --wakeup --ignore wait_for_job --header perf.data | foldtop >table
    grep -E 'main > look_up > .*mutex_lock.*, woken by .* > refresh_cache > ' table
    grep -E 'main > back_off > usleep' table
    [ "$(stat -f -c %T .)" = tmpfs ] || grep -E 'main > write_journal > .*fsync' table
}
