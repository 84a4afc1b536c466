#!/usr/bin/env bats
# --pids, --cpus, --comms and --label.
load helpers

# sample COMM PID/TID CPU FUNCTION
sample() {
    printf '%s %s [%03d] 1.000000: 1 cycles:\n\t1000 %s+0x1 (/app)\n\n' "$@"
}

threads() {
    sample app 10/10 0 main
    sample 'GC Thread' 10/11 2 sweep
    sample pool-7 20/21 3 work
}

@test "selection: --label says so when the input has no labels" {
    says "the input has no labels" fold --label state < <(threads)
    gives 'GC_Thread;sweep 1' 'app;main 1' 'pool-7;work 1' <out
    says "no samples are left; check --label" fold --label state=idle < <(threads)
    refuses "takes KEY or KEY=VALUE" fold --label =idle < <(threads)
}

@test "selection: a pid keeps its threads, and a tid only itself" {
    threads | fold --pids 10 | gives 'GC_Thread;sweep 1' 'app;main 1'
    threads | fold --pids '11 21' | gives 'GC_Thread;sweep 1' 'pool-7;work 1'
    threads | fold --pids 11 --pids 20-29 | gives 'GC_Thread;sweep 1' 'pool-7;work 1'
    says 'use perf script -F +pid' fold --pids 10 < <(threads | sed 's| [0-9]*/| |')
}

@test "selection: CPUs and commands, and all three at once" {
    threads | fold --cpus 0,3-4 | gives 'app;main 1' 'pool-7;work 1'
    threads | fold --comms '^GC Thread$' | gives 'GC_Thread;sweep 1'
    threads | fold --comms '^GC_T' --comms pool --cpus 1-2 --pids 10 | gives 'GC_Thread;sweep 1'
    threads | foldtop --comms '^app$' --to tsv | cut -f 6 | gives name main app
}

@test "selection: folded text has commands, and ids if it was made with --tid" {
    threads | fold --tid >ids
    fold --pids 10 --comms 'Thread$' ids | gives 'GC_Thread-10/11;sweep 1'
    threads | fold >plain
    fold --comms '^pool-7$' plain | gives 'pool-7;work 1'
    refuses 'make the folded text with --tid' fold --pids 7 plain
    refuses 'give it the recording' fold --cpus 0 plain
}

@test "selection: what matches nothing is named, and bad lists are refused" {
    threads >text
    says '--pids 30,40-41 matches no sample' fold --pids 10,30,40-41 text
    says "--comms 'nginx' matches no name" fold --comms nginx --comms app text
    says 'no samples are left' fold --cpus 9 text
    for list in '' 3-1 x 1- -1; do refuses 'takes numbers and ranges' fold --cpus="$list" text; done
    refuses 'not an extended regular expression' fold --comms '(' text
}

@test "selection: a recording agrees with perf script" {
    demo
    # With build ids, perf names the vDSO's functions only from its cache, which the tests do not fill.
    record --no-buildid -g --sample-cpu sh -c './demo 0.1 & echo $! && ./demo 0.1 && wait'
    pid=$(grep -xE '[0-9]+' printed | head -n 1)
    fold -q --as-recorded --no-inline --pids "$pid" perf.data >ours
    perf script --no-inline --pid "$pid" | fold >theirs
    agree 99 ours theirs
    cpu=$(perf script -F cpu -G | tr -dc '0-9\n' | awk 'NR == 1 { print $1 + 0 }')
    perf script -i perf.data --cpu "$cpu" | fold | total >theirs
    fold -q --cpus "$cpu" perf.data | total | same_as cat theirs
    record -g ./demo 0.05
    refuses '--sample-cpu' fold --cpus 0 perf.data
}
