#!/usr/bin/env bats
# Work that is spread over threads or processes. These also run under ThreadSanitizer.
# bats file_tags=slow
load helpers

alike() {
    "$@" -q --workers 1 >alone
    "$@" -q --workers 4 | same_as cat alone
}

@test "workers: text, in every program" {
    awk 'BEGIN { srand(1); for (i = 0; i < 20000; i++) {
        printf "app %d %d.000000: %d cycles:\n", 1 + i % 3, i + 1, 1 + rand() * 9
        for (depth = 1 + rand() * 9; depth > 0; depth--) printf "\t%16x f%d+0x1 (/bin/app)\n", depth, rand() * 30
        print "" } }' >text
    alike fold --flamechart text
    alike fold --tid text
    mv alone folded
    fold --no-comm text >other
    alike flame folded
    alike foldtop folded
    alike difffold -n folded other
    alike difffold --report folded other
}

@test "workers: a page whose names differ only in hidden facts, with its findings" {
    awk 'BEGIN { srand(1); for (i = 0; i < 9000; i++) {
        printf "app 1 %d.000000: %d cycles:\n", i + 1, 1 + rand() * 9
        if (i % 2) print "\t1 memcpy+0x1 (/lib/libc.so.6)"
        for (depth = 3; depth > 0; depth--) printf "\t%x f%d+0x1 (/lib/lib%d.so)\n", depth, rand() * 20 ^ depth, rand() * 3
        print "" } }' >text
    for option in --colors=package --reverse --flamechart --timeline; do
        flame "$option" --workers 1 text >alone
        flame "$option" --workers 7 text | same_as cat alone
        holds 'data-findings=' <alone
    done
    flame text | fold | same_as fold text
}

@test "workers: recordings" {
    words
    record -F 5000 -g -z ./words 1
    alike fold --srcline perf.data
    perf script --no-inline >text
    alike fold --inline text
    perf record -q -F 500 --call-graph dwarf -o - ./words 1 >piped 2>/dev/null
    alike fold piped
}

@test "workers: off-CPU time" {
    needs_kernel sched:sched_waking
    needs_buffers 1024
    record -e sched:sched_switch,sched:sched_waking -g --switch-events -m 1024 sh -c 'seq 300 | xargs -n 1 true'
    alike fold --wakeup perf.data
}

@test "workers: recordings folded by GNU parallel merge to the result of one run" {
    [[ $(parallel --version 2>/dev/null) == *GNU* ]] || skip "GNU parallel is not installed"
    demo
    for host in a b c; do
        record -g ./demo 0.2
        mv perf.data "$host.data"
    done
    rm probe.data*
    HOME=$PWD parallel 'fold --header {} | zstd -q >{.}.folded.zst' ::: ./*.data
    fold --header ./*.folded.zst | same_as fold --header ./*.data
    fold --header {c,a,b}.folded.zst | same_as fold --header ./*.data
}
