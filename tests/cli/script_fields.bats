#!/usr/bin/env bats
# bats file_tags=slow
load helpers

# same_with BASE EXTRA...: perf script's text folds to the same stacks with each extra argument.
same_with() {
    local extra
    perf script -i perf.data --no-inline -F "$1" | fold -q --strict --srcline >plain
    [ -s plain ]
    for extra in "${@:2}"; do
        echo "-F $1 with $extra"
        if [[ $extra == --* ]]; then
            perf script -i perf.data --no-inline -F "$1" "$extra"
        else
            perf script -i perf.data --no-inline -F "$1,$extra"
        fi | fold -q --strict --srcline | diff plain -
    done
}

@test "perf script: records and fields that say nothing of stacks change nothing" {
    demo
    needs_kernel
    for stacks in -g --no-bpf-event; do
        record --no-buildid --no-bpf-event --namespaces -d --phys-data --data-page-size --code-page-size \
            --user-regs=sp -e page-faults:u -c 10 "$stacks" ./demo 0.01
        for base in comm,tid,time,period,event,ip,sym,dso comm,ip,sym ip,sym; do
            same_with $base --show-namespace-events data_page_size phys_addr,data_page_size,code_page_size
        done
    done
    same_with comm,ip,sym --show-task-events phys_addr uregs,phys_addr addr data_src
    same_with comm,tid,time,ip,sym,dso,srcline phys_addr,code_page_size
    same_with comm,period data_page_size
}

@test "perf script: a period counts whichever fields stand beside it" {
    demo
    for stacks in -g --no-bpf-event; do
        record --no-buildid --no-bpf-event --sample-cpu -P -e cpu-clock:u -c 900000 "$stacks" ./demo 0.02
        samples=$(perf script -i perf.data -G -F tid | wc -l)
        for fields in period {comm,tid,'comm,tid','comm,cpu','comm,time','comm,event',event},period; do
            perf script -i perf.data --no-inline -F "$fields,ip,sym" | fold --strict | total | gives $((samples * 900000))
        done
    done
}

@test "perf script: a metric is no event" {
    demo
    record --no-buildid --no-bpf-event -e '{cpu-clock,page-faults}:S' -c 100000 -g ./demo 0.02
    perf script -i perf.data --no-inline -F +metric >text
    holds $'\tmetric: ' <text
    perf script -i perf.data --no-inline | fold --list | same_as fold --strict --list text
}

@test "perf script: the bytes of a change to kernel code are no damage" {
    lines 'app     7 [000]     1.000000: PERF_RECORD_TEXT_POKE ffffffff81000010 f+0x10 old len 2 new len 2' \
        '            Old bytes: 66 90' '            New bytes: eb 05' \
        'app     7 [000]     1.000001:          5 cycles: ' $'\t            1000 main+0x1 (/app)' '' |
        fold --strict | gives 'app;main 5'
}
