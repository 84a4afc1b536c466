#!/usr/bin/env bats
# --off-cpu, --wakeup and --weight.
load helpers

COMMAND='perf record -e context-switches -c 1 -g --switch-events'

# switch COMM TID TIME STATE NEXT [FRAME]...
switch() {
    event "$1" "$2" "$3" "sched:sched_switch: prev_comm=$1 prev_pid=$(($2 ? $2 + ${SHIFT:-0} : 0)) prev_prio=120 prev_state=$4 ==> next_comm=x next_pid=$5 next_prio=120" "${@:6}"
}

whole_system() {
    switch a 10 1.000000 S 20 read main
    switch b 20 1.100000 R+ 0 spin main
    switch swapper 0 1.150000 R 20 idle
    event b 20 1.590000 'sched:sched_waking: comm=a pid=10 prio=120 target_cpu=000' unlock work main
    switch b 20 1.600000 X 10 exit main
    switch a 10 1.700000 D 0 sync main
    switch swapper 0 2.000000 R 30 idle
}

same_from_text() {
    perf script --no-inline --show-switch-events --show-task-events 2>/dev/null | fold -q "$@" >text
    fold -q --as-recorded --no-inline "$@" perf.data >direct
    agree 99 direct text
}

@test "off-cpu: sched_switch gives waits, without idle and dead threads" {
    says '1 wait was still open at the end' fold --off-cpu --strict --header < <(whole_system)
    gives '# flamekit event=off-cpu unit=us samples=3 total=950000' 'a;main;read 600000' 'a;main;sync 300000' 'b;main;spin 50000' <out
    whole_system | fold --blocked-only --no-comm | gives 'main;read 600000' 'main;sync 300000'
    whole_system | fold --off-cpu --event off-cpu | total | gives 950000
    whole_system | fold --off-cpu --time +0.5,+0.8 | gives 'a;main;read 100000' 'a;main;sync 100000'
    whole_system | fold --wakeup | gives 'a;main;read;--;unlock;work;main;b 600000' 'a;main;sync 300000' 'b;main;spin 50000'
}

@test "off-cpu: the plugin's form of the payloads" {
    whole_system | sed -E 's/prev_comm=(.*) prev_pid=(.*) prev_prio=120 prev_state=(.*) ==> next_comm=x next_pid=(.*) next.*/w:1 \1:\2 [120] \3 ==> x:\4 [120]/
        s/comm=a pid=10 .*/a:10 [120] CPU:000/' | fold --wakeup --blocked-only |
        gives 'a;main;read;--;unlock;work;main;b 600000' 'a;main;sync 300000'
}

@test "off-cpu: a wakeup between switch records" {
    fold --wakeup --strict "$ROOT/testdata/sched.perf" | gives 'app;want_lock;schedule;--;try_to_wake_up;hold_lock;app 300000'
}

@test "off-cpu: ids in a pid namespace" {
    { SHIFT=500 switch a 1 1.000000 S 0 read && switch swapper 0 1.250000 R 501 idle; } | fold --off-cpu | gives 'a;read 250000'
}

@test "off-cpu: switch records, a missing sample, and a thread id that is used again" {
    {
        event a 10 1.000000 '1 context-switches: ' read
        event a 10 1.000010 'PERF_RECORD_SWITCH OUT        '
        event a 10 1.000510 'PERF_RECORD_SWITCH IN         '
        event a 10 1.100000 '1 context-switches: ' spin
        event a 10 1.100000 'PERF_RECORD_SWITCH_CPU_WIDE OUT preempt  next pid/tid: 0/0'
        event a 10 1.100030 'PERF_RECORD_SWITCH_CPU_WIDE IN           prev pid/tid: 0/0'
        event a 10 1.200000 'PERF_RECORD_SWITCH OUT        '
        event a 10 1.200007 'PERF_RECORD_SWITCH IN         '
        event a 10 1.300000 'PERF_RECORD_EXIT(10:10):(9:9)'
        event a 10 1.300001 '1 context-switches: ' exit
        event a 10 1.300002 'PERF_RECORD_SWITCH OUT        '
        event p 9 5.000000 'PERF_RECORD_FORK(10:10):(9:9)'
        event p 10 5.000001 'PERF_RECORD_SWITCH IN         '
    } >in
    says '1 wait had no sample' fold --off-cpu in
    gives 'a 7' 'a;read 500' 'a;spin 30' <out
    fold --blocked-only in | gives 'a 7' 'a;read 500'
    grep -v PERF_RECORD in | refuses --show-switch-events fold --off-cpu
}

@test "off-cpu: a wait with no end is not guessed at" {
    says '1 wait had no end on record' fold --off-cpu < <(whole_system && switch a 10 3.000000 S 30 again)
    gives 'a;main;read 600000' 'b;main;spin 50000' <out
    { switch a 10 1.000000 S 0 read && switch a 10 2.000000 S 0 read; } | refuses "$COMMAND" fold --off-cpu
    { switch a 10 1.000000 S 0 read && switch a 11 1.001000 S 0 read; } | refuses "$COMMAND" fold --off-cpu
    { switch a 10 1.000000 S 11 read && switch a 11 1.001000 S 10 read && switch a 10 1.002000 S 0 read; } |
        says '1 wait may have ended unseen' fold --off-cpu
    { cat "$ROOT/testdata/sched.perf" && event app 10 1.500000 'PERF_RECORD_SWITCH IN'; } | says 'had no start' fold --off-cpu
}

@test "off-cpu: perf's own sums" {
    event a 10 18446744069.414584 '2500600 offcpu-time: ' read >sums
    { event a 10 1.000000 '250000 cycles: ' spin && cat sums; } | fold --off-cpu | gives 'a;read 2501'
    fold --off-cpu --event offcpu-time sums | gives 'a;read 2501'
}

@test "off-cpu: input that cannot tell gets the command to use" {
    refuses "$COMMAND" fold --off-cpu "$SCRIPT/period.perf"
    whole_system | grep -v waking | refuses '-e sched:sched_waking' fold --wakeup
    refuses 'this is folded input' fold --off-cpu <<<'a 1'
    refuses 'give one of them' fold --off-cpu --weight x <<<'a 1'
}

@test "weight: fields in text" {
    {
        event a 10 1.000000 'kmem:kmalloc: call_site=f+0x1 ptr=0xff bytes_req=24 bytes_alloc=32 node=-1' f
        event a 10 1.000001 $'syscalls:sys_enter_write: fd: 0x01, buf: 0x20 (no count: 0x7\nreally), count: 0x00000100' g
        event a 10 1.000002 'syscalls:sys_exit_read: 0x10' h
        event a 10 1.000003 'syscalls:sys_exit_read: 0xfffffffffffffff5' h
    } >in
    fold --header --weight bytes_alloc in | gives '# flamekit event=kmem:kmalloc unit=bytes samples=1 total=32' 'a;f 32'
    fold --weight count in | gives 'a;g 256'
    says '1 sample whose ret is negative' fold --weight ret in
    gives 'a;h 16' <out
    refuses 'kmem:kmalloc has ptr, bytes_req, bytes_alloc, node; syscalls:sys_enter_write has' fold --weight size in
    refuses 'field; syscalls:sys_exit_read has ret' fold --weight count --event syscalls:sys_exit_read in
}

# bats test_tags=alone
@test "live: sleeps of 600 and 200 ms" {
    waits
    needs_kernel sched:sched_switch
    for events in context-switches sched:sched_switch sched:sched_switch,context-switches; do
        record -e "$events" -c 1 -g --switch-events ./waits
        fold --off-cpu --strict perf.data >folded
        keeps_time folded
        same_from_text --off-cpu
    done
    record -e sched:sched_switch -g ./waits
    refuses "$COMMAND" fold --off-cpu perf.data
}

# bats test_tags=alone
@test "live: --blocked-only leaves out preemption" {
    waits
    needs_kernel
    cpu=$(taskset -cp $$ | sed 's/.*[ ,-]//')
    record -e context-switches -c 1 -g --switch-events taskset -c "$cpu" sh -c './waits >/dev/null & ./waits; wait'
    fold --off-cpu perf.data | grep ';spin' | total >preempted
    fold --blocked-only perf.data >folded
    (($(grep -c ';long_sleep;' folded) > 0))
    awk -v preempted="$(<preempted)" '/;spin/ { blocked += $NF } END { exit blocked * 10 >= preempted }' folded
}

# bats test_tags=alone
@test "live: who held the mutex" {
    waits
    needs_kernel sched:sched_waking
    record -e sched:sched_switch -e sched:sched_waking -g --switch-events ./waits lock
    fold --wakeup --strict perf.data | grep ';want_lock;.*;--;.*try_to_wake_up;.*;hold_lock;main;.*waits [0-9]*$' >folded
    keeps_time folded
    flame --color=chain folded | titles | holds hold_lock
    same_from_text --wakeup
}

# bats test_tags=slow
@test "live: bytes written and allocated" {
    waits
    needs_kernel syscalls:sys_enter_write
    record -e kmem:kmalloc,syscalls:sys_enter_write -g ./waits write
    fold --weight count perf.data | grep ';write_bytes;' | total | gives 12345
    same_from_text --weight count
    same_from_text --weight bytes_alloc
    refuses 'fd, buf, count' fold --weight bytes perf.data
    record -e syscalls:sys_enter_write -F 99 -g dd if=/dev/zero of=/dev/null bs=1 count=200000 status=none
    says 'record with -c 1' fold --weight count perf.data
}
