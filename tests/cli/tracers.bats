#!/usr/bin/env bats
# The text of BCC, bpftrace, DTrace and SystemTap.
# shellcheck disable=SC2016
load helpers

COUNTS=$ROOT/testdata/counts

# counts NAME OPTION...: folds a file of testdata/counts, which must have no damage.
counts() {
    fold --strict "${@:2}" "$COUNTS/$1.txt"
}

# dtrace_stack COUNT FRAME...
dtrace_stack() {
    printf '              %s\n' "${@:2}"
    printf ' %16d\n\n' "$1"
}

@test "BCC's modules, offsets and addresses are not part of a name" {
    counts bcc-module --header --kernel | gives '# flamekit unit=samples samples=16 total=16' 'brewd;[libc.so.6];main;grind_beans 11' \
        'brewd;[libc.so.6];main;pour_water;entry_SYSCALL_64_after_hwframe_[k];do_syscall_64_[k];kettle_fill_[k] 5'
    counts bcc-verbose | gives 'ovend;main;[unknown];[libnap.so.1];entry_SYSCALL_64_after_hwframe;park_task 1200' \
        'ovend;main;doze;entry_SYSCALL_64_after_hwframe;nap_timer;park_task 250000'
    lines '    -[View draw]' '    [unknown] [a (deleted)]' '    -                a (1)' '        2' | fold | gives 'a;[a];-[View draw] 2'
}

@test "stackcount, offwaketime and wakeuptime have the order of their folded output" {
    counts stackcount --header --pid | gives '# flamekit unit=events total=43' 'kworker/0:1-7;-;ret_from_fork;send 2' \
        'post_office-81;main;-;do_syscall_64;send 41'
    counts offwaketime --header --kernel | gives '# flamekit event=off-cpu unit=us total=1500' \
        'sleeper;main;read;do_syscall_64_[k];schedule_[k];--;try_to_wake_up_[k];do_syscall_64_[k];write;main;bell_ringer 1500'
    counts wakeuptime | gives 'kworker/1:0;kthread;[unknown];pollwake;pool_2 900' 'kworker/1:0;kthread;sh 15'
}

@test "bpftrace's styles of stack, and keys with commas" {
    counts bpftrace-debuginfo --all | gives 'main;knead 9' 'main;knead;season_[i];pinch_salt_[i] 9'
    counts bpftrace-flush-left | gives '[unknown];main;fill_basket 7' 'main;walk_row;pick_apple 32'
    counts bpftrace-perf-inlined | gives 'main;rehearse 8' 'main;rehearse;tune_all;tune_string 6'
    counts bpftrace-raw --addrs | holds '[unknown <7f8e2c229d90>];[unknown <401190>];[unknown <401136>] 17'
    counts bpftrace-comma | gives 'tilld;Drawer<int,_char>::open() 40' 'tilld;Ledger::close() 2' 'tilld;Ledger::post(int,_long) 15'
    lines '@[(sd-pam, 7]: 1' | fold | gives '(sd-pam;7 1'
    lines '@[' '    f+4@/x@1/c++/a.c:3' ']: 1' | fold --srcline | gives 'f:a.c:3 1'
}

@test "DTrace's keys before and after a stack, and SystemTap" {
    counts dtrace-key-last | gives 'deck_hand;deckhand`main;deckhand`do_chores;deckhand`scrub 27' 'skipper;skipper`main;libsail.so.1`hoist 9'
    counts dtrace-keys | gives '501;a`main;a`f 3' '502;a`main 14' '504;a`g 36' 'deck_hand;503;a`main;unix`sys_syscall;zfs`z 25'
    counts systemtap | gives 'boot_last;idle_round;rest_core 2404' 'system_call_fastpath;file_pull;reel_wind 37'
    lines ' 0x4005d0 [a+0x5d0/0x1000]' ' 0x400400 : main+0x1/0x9 [/bin/a] (inexact)' ' 0x12' $'\t3' | fold | gives '[unknown];main;[a] 3'
}

@test "Rust's names in DTrace's text, and a name that only starts with L" {
    { dtrace_stack 1 'a`_$LT$a..B$GT$::f::h0123456789abcdef (.llvm.12)+0x1' && dtrace_stack 2 'a`_$LT$a..B$GT$::f::hfedcba9876543210.llvm.3'; } |
        fold | gives 'a`<a::B>::f 3'
    dtrace_stack 1 'LazyCompile:~./a/b.js c.js:1' 'Lib/x.F' 'La/B;::f' 'a`main' | fold | gives 'a`main;a/B:::f;Lib/x.F;LazyCompile:~./a/b.js c.js:1 1'
}

@test "a count has a unit only if the text shows one" {
    counts dtrace-keys --header | holds '# flamekit unit=samples samples=78 total=78'
    counts dtrace --header | holds '# flamekit total=19203'
    counts bpftrace-comma --header | holds '# flamekit event=@ total=57'
    counts bpftrace-comma --list | awk 'NR == 2 { print $1, $2, $3, $4 }' | gives '- 57 - @'
    counts bpftrace-comma --samples --header | holds '# flamekit event=@ unit=samples samples=57 total=57'
    counts bpftrace-comma --to pprof | fold --header | holds '# flamekit event=@ total=57'
    refuses 'cannot mix us' fold "$COUNTS"/{offcputime,dtrace}.txt
}

@test "what a tracer's reader cannot place is reported" {
    { dtrace_stack 1 'a`f' && lines 'stray'; } | says 'line 4: this line is part of no stack' fold
    { dtrace_stack -1 'a`g' && dtrace_stack 1 'a`f'; } | says 'not a count' fold
    gives 'a`f 1' <out
    lines '@[' '    f+1' '[...]' '    g+1' ']: 1' '@[x]: 2' | says 'line 3: other text interrupts a stack' fold
    gives 'x 2' <out
    lines '@[x]: 2' '@[' '    f+1' ']:' '[1]  3 |@@@|' | says 'not a count' fold
    lines 'Lost 3 events' '@[x]: 2' | says 'lost data' fold
    lines '  f' '  g' '' '  h' '  i' '    2' '' | says 'a count is missing' fold
    lines $'\t80 bytes in 5 allocations from stack' $'\t\tmain+0x6d [a]' | refuses memleak fold
    lines 'PID  TID  COMM  FUNC  -' '1  1  a  f' '        4005d0 f+0x1 [a]' | refuses stackcount fold
}

@test "every layout reads the same as Windows or an editor saves it" {
    for file in "$COUNTS"/*.txt; do
        fold -q --header "$file" >expected
        for change in 'sed s/$/\r/' 'sed 1s/^/\xef\xbb\xbf/' 'iconv -t UTF-16' 'sed s/\s*$//' expand 'unexpand -a' 'sed G' 'sed 1i$\x20sudo\x20./trace'; do
            echo "$file: $change"
            (set -f && $change) <"$file" | fold -q --strict --header | same_as cat expected
        done
        printf %s "$(<"$file")" | fold -q --header 2>/dev/null | same_as cat expected
    done
}

@test "a class descriptor that its agent cut off is still Java's" {
    dtrace_stack 1 'Lorg/shop/VeryLongNa' 'a`main' | fold | gives 'a`main;org/shop/VeryLongNa 1'
}

@test "tracers: --samples does not pass microseconds off as samples" {
    lines 'Tracing off-CPU time (us) of all threads by user + kernel stack for 5 secs.' '' '    schedule' '    read' \
        '    -                app (7)' '        900' >waits
    fold waits | gives 'app;read;schedule 900'
    refuses 'leave out --samples' fold --samples waits
}
