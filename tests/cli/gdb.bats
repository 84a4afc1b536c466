#!/usr/bin/env bats
# gdb's backtraces.
# shellcheck disable=SC2016,SC2154
load helpers
load dumps

# crash PROGRAM COMMAND...: runs the program until it aborts, and then gdb's commands.
crash() {
    local command commands=()
    for command in "${@:2}"; do commands+=(-ex "$command"); done
    gdb -nx -batch -ex 'handle SIGFPE nostop' -ex run "${commands[@]}" "./$1" 2>&1
}

stuck() {
    needs_gdb
    subject stuck g++ -O0 -g -pthread "$ROOT/tests/programs/stuck.cpp"
}

TASK='Task<void (*)(int)>'
CALLS="work;$TASK::operator<;$TASK::operator<($TASK const&) const::{lambda(long)#1}::operator();$TASK::operator();(anonymous namespace)::hidden"

@test "gdb: threads, libraries, lines and inlined calls" {
    cp "$DUMPS/gdb.txt" in
    stackfold --header in 2>&1 | gives '# flamekit event=threads unit=samples samples=2 total=2' \
        'deck_hand;start_thread;hoist;coil;[libsail.so.1];read 1' 'ship;main;steer;poll 1'
    stackfold --pids 71 --tid --all --srcline --addrs in |
        gives 'deck_hand-?/71;start_thread;hoist:sail.c:21;coil:rope.c:8_[i];[libsail.so.1 <7f0000002030>];read 1'
    stackfold --comms ship --dso in | gives 'ship;main;steer;libc.so.6`poll 1'
    sed 's/0x[0-9a-f]* in //' in | stackfold --all | holds 'ship;main;steer;poll 1'
    reads_everywhere in 2
}

@test "gdb: bare frames are not the comments of folded text" {
    grep '^#' "$DUMPS/gdb.txt" >bare
    reads_everywhere bare 2
    lines '(gdb) #0  main () at a.c:3' '(gdb) #0  main () at a.c:4' | stackfold --no-comm | gives 'main 2'
    lines '#0  a comment (of ours)' 'a;b 1' | stackfold | gives 'a;b 1'
}

@test "gdb: damage costs only the stack that it touches" {
    grep -v coil "$DUMPS/gdb.txt" | says 'line 7: frames are missing' stackfold
    gives 'ship;main;steer;poll 1' <out
    sed 's/turns=3.*/tur/' "$DUMPS/gdb.txt" | says 'line 7: a frame is cut off' stackfold
    gives 'ship;main;steer;poll 1' <out
    sed '/coil/i warning: no such file' "$DUMPS/gdb.txt" | says 'passed over 1 line of other text, from line 7' stackfold --strict
    stackfold "$DUMPS/gdb.txt" | same_as cat out
    sed '/start_thread/a Backtrace stopped: corrupt stack?' "$DUMPS/gdb.txt" | says 'short of the root in 1 of 2' stackfold
    seq -f '#%g  0x10 in f ()' 0 100000 | refuses 100,000 stackfold
}

@test "gdb: a cut in or after a Thread line, or before thread 1, is a warning" {
    heading=$(grep '^Thread 1' "$DUMPS/gdb.txt")
    for size in 3 7 8 20 ${#heading}; do
        { head -n 10 "$DUMPS/gdb.txt" && printf %s "${heading:0:size}"; } | refuses 'line 11: ' stackfold --strict
    done
    head -n 11 "$DUMPS/gdb.txt" | refuses 'has no backtrace' stackfold --strict
    sed 's/^Thread 2/Thread 3/; s/^Thread 1/Thread 2/' "$DUMPS/gdb.txt" >chosen
    stackfold --strict chosen | total | gives 2
    head -n 12 chosen | says 'cut off before thread 1' stackfold
    cut -d ';' -f 1 out | gives deck_hand
}

@test "gdb: the frames of a frame filter" {
    lines '#0  0x00007f00000010 in pause () at /lib/libc.so.6' '#1  0x00000000401100 in doze (n=1) at a.c:4' \
        '    #2  0x00000000401200 in elided () at a.c:6' '#3  0x00007f00000020 in  () at /lib/libc.so.6' \
        '#4  0x00000000401300 in  ()' | stackfold --strict --no-comm --srcline |
        gives '[unknown];[libc.so.6];elided:a.c:6;doze:a.c:4;pause 1'
}

# bats test_tags=slow
@test "gdb: a frame filter that changes nothing gives the same stacks" {
    stuck
    gdb -nx -batch -ex 'python 1' 2>/dev/null || skip "gdb has no Python"
    lines 'class Same:' '    name, priority, enabled = "same", 1, True' '    def filter(self, frames): return frames' \
        'gdb.frame_filters["same"] = Same()' >same.py
    crash stuck 'gcore core' >/dev/null
    dump() { gdb -nx -batch -iex 'set debug-file-directory /dev/null' "$@" -ex 'thread apply all bt' stuck core 2>&1; }
    dump | stackfold --strict --srcline --dso >expected
    dump -x same.py >filtered
    holds ' () at /' <filtered
    stackfold --strict --srcline --dso filtered | same_as cat expected
}

# bats test_tags=slow
@test "gdb: C++ with and without debug information, and a signal handler" {
    stuck
    strip -g -o bare stuck
    crash stuck 'thread apply all bt' >full.txt
    crash bare 'thread apply all bt' >bare.txt
    stackfold --strict --all full.txt | holds ";$CALLS;rest_[i];"
    stackfold --strict bare.txt | holds ";$CALLS;"
    for dump in full.txt bare.txt; do
        stackfold $dump | grep -c '^[a-z]*;main;.*;<signal handler called>;on_signal;.*abort' | gives 1
        stackfold --no-comm $dump | tr ';' '\n' | wc -l | gives "$(grep -c '^#' $dump)"
    done
    stackfold --srcline full.txt | holds "hidden:stuck.cpp:$(grep -n '^    rest();' "$ROOT/tests/programs/stuck.cpp" | cut -d : -f 1);"
    stackfold --as-printed bare.txt | holds 'my "pool" 1;'
}

# bats test_tags=slow
@test "gdb: a core file, locals, wrapped lines and a terminal give the same stacks" {
    stuck
    crash stuck 'thread apply all bt' 'gcore core' | stackfold --strict --no-comm --srcline >expected
    same() { stackfold --strict --no-comm --srcline | same_as cat expected; }
    for command in 'thread apply all bt' 'thread apply all bt full'; do
        gdb -nx -batch -ex "$command" stuck core 2>&1 | same
    done
    gdb -nx -batch -ex 'thread 2' -ex bt -ex 'thread 1' -ex bt stuck core 2>&1 | same
    lines 'set width 60' 'thread 2' bt 'thread 1' 'bt full' | gdb -nx stuck core 2>&1 | same
    TERM=xterm in_terminal "gdb -nx -q -iex 'set height 0' -iex 'set width 70' -ex 'thread 2' -ex bt -ex 'thread 1' -ex bt -ex quit stuck core" >screen
    grep -q '^    .*at ' screen
    same <screen
}

# bats test_tags=slow,recipe
@test "gdb: a running C program, dumped again and again" {
    needs_gdb
    resting
    hold ./resting
    for _ in 1 2; do
        date && echo '$ gdb -p 7'
        gdb -nx -batch -p "$pid" -ex 'thread apply all bt' 2>&1
    done >dumps
    gdb -nx -batch -iex 'set debug-file-directory /dev/null' -p "$pid" -ex 'thread apply all bt' >plain 2>&1
    recipe 'With gdb'
    release
    holds ';await_job;doze;' <printed
    titles <threads.svg | holds 'await_job (3 samples, 50'
    reads_everywhere dumps 4
    stackfold --all dumps | grep -c '^resting;.*;await_job;doze_\[i\];.*pause.* 2$' | gives 1
    stackfold --pids "$pid" dumps | grep -c '^resting;main;.*read.* 2$' | gives 1
    stackfold --dso plain | holds ';doze;libc.so.6`pause 1'
}
