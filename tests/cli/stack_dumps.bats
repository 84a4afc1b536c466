#!/usr/bin/env bats
# The dumps of eu-stack, ThreadInfo.toString, Go, faulthandler and py-spy.
# shellcheck disable=SC2016,SC2154
load helpers
load dumps

@test "eu-stack: names, libraries, lines, ids and inlined calls" {
    cp "$DUMPS/eu-stack.txt" in
    stackfold --no-comm in | gives '[libc.so.6];render 1' 'main;shop::wait;shop::doze;pause 1'
    stackfold --tid --all --srcline --dso --pids 4100 --focus pause in |
        gives '[unknown]-4100/4100;shop`main:main.cpp:7;shop`shop::wait:till.cpp:12;shop`shop::doze:till.h:3_[i];libc.so.6`pause 1'
    reads_everywhere in 2
    sed '/^#2/d' in >gap
    says 'frames are missing' stackfold --no-comm gap
    gives '[libc.so.6];render 1' <out
}

@test "eu-stack: a real process, whole and with too few frames" {
    command -v eu-stack >/dev/null || skip "elfutils is not installed"
    export DEBUGINFOD_URLS=
    resting
    hold ./resting
    eu-stack -v -b -l -p "$pid" >whole || true
    eu-stack -n 1 -p "$pid" >short 2>&1 || true
    release
    grep -q '^#0' whole || skip "ptrace is not allowed"
    stackfold --strict whole | total | gives "$(grep -c '^TID' whole)"
    stackfold whole | holds ';main;'
    says 'stacks lack frames' stackfold --no-comm short
    cut -d ';' -f 1 out | sort -u | gives '[cut off]'
}

@test "ThreadInfo: states, modules, and the mark where it stops" {
    cp "$DUMPS/thread-info.txt" in
    says '1 of 2 stacks lack frames' stackfold --label state --dso in
    gives 'state=BLOCKED;porter;[cut off];shop.Porter.watch;shop.Porter.doze 1' \
        'state=RUNNABLE;main;java.base`java.lang.Thread.run;shop.Till$$Lambda$2/0x0000000800000c28.run;shop.Till.add 1' <out
    lacks 'other text' err
    reads_everywhere in 2
}

# bats test_tags=slow
@test "ThreadInfo: what the JDK prints" {
    needs_jdk
    java "$ROOT/tests/programs/Described.java" >in
    stackfold --strict --label state=BLOCKED in | sed 's/;.*;/;/' | gives 'blocked;Described.enter 1'
    stackfold --comms deep in | awk -F ';' '{ print $2, NF - 2 }' | gives '[cut off] 8'
}

@test "goroutines: a traceback has states, inlined calls and gaps, and no creators" {
    cp "$DUMPS/goroutines.txt" in
    says '1 of 3 samples are of waiting threads' stackfold --label activity=running --all in
    gives '[unknown] 1' 'main.main;main.(*till).add_[i] 1' <out
    lacks 'other text' err
    stackfold --label 'state=chan receive' --srcline in |
        gives 'main.serve.func1:main.go:34;[cut off];example.com/shop/door.Wait[...]:door.go:18 1'
    reads_everywhere in 3
    sed -e '5a 12:00:01 the door is open' -e '7a \    till_test.go:9: it is shut' in >logged
    says 'passed over 2 lines of other text, from line 6' stackfold --strict logged
    same_as stackfold in <out
    sed 5d in >gap
    says 'a frame is cut off' stackfold gap
    total <out | gives 2
}

@test "goroutines: the text of debug=1 is pprof's legacy form, and is refused" {
    refuses 'legacy pprof text' stackfold < <(lines 'goroutine profile: total 4' '4 @ 0x43a1b6 0x4b1f30' $'#\t0x4b1f2f\tmain.wait+0x4f\t/a.go:21')
}

# bats test_tags=slow
@test "goroutines: what Go prints on a panic, on SIGQUIT and in its profiles" {
    command -v go >/dev/null || skip "go is not installed"
    go build -o dumper "$ROOT/tests/programs/goroutines.go"
    for way in panic quit debug=2; do
        GOTRACEBACK=all ./dumper "$way" >in 2>&1 || true
        stackfold --strict in >out
        grep -F 'main.main.func1.1;main.(*shop).wait' out | total | gives 3
        grep -F '[cut off];main.descend' out | total | gives 1
        total <out | gives "$(grep -c '^goroutine [1-9]' in)"
    done
}

@test "faulthandler: names are unescaped, and namesakes stay apart" {
    cp "$DUMPS/faulthandler.txt" in
    says 'left out 1 thread with no Python frames' stackfold in
    gives '[unknown];<module>;zähle 1' 'porter;_bootstrap;run threading.py;run door.py 1' <out
    lacks 'other text' err
    stackfold --srcline --no-comm --focus zähle in | gives '<module>;zähle:till.py:12 1'
    reads_everywhere in 2
    lines '' 'Traceback (most recent call last):' '  File "a.py", line 1, in <module>' | cat in - |
        stackfold --strict | same_as stackfold in
}

@test "faulthandler: what Python prints, to its limits on frames and threads" {
    command -v python3 >/dev/null || skip "python3 is not installed"
    cat >deep.py <<'END'
import faulthandler, sys, threading
def descend(depth):
    return descend(depth - 1) if depth else faulthandler.dump_traceback()
for _ in range(int(sys.argv[1])):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
descend(2)
descend(150)
END
    python3 deep.py 0 2>in
    stackfold --strict --no-comm in | awk -F ';' '{ print $1, NF }' | gives '<module> 4' '[cut off] 101'
    python3 deep.py 110 2>in
    says 'stops at 100 threads' stackfold in
}

@test "py-spy: states, ids, locals and native frames" {
    cp "$DUMPS/py-spy.txt" in
    stackfold --tid in | gives \
        'MainThread-4100/4100;<module>;save models.py in shop/door;save models.py in shop/till 1' \
        'porter-4100/4101;[libc.so.6];watch;shop::doze;clock_nanosleep 1'
    stackfold --label activity=waiting --srcline --no-comm in |
        gives '[libc.so.6];watch;shop::doze:doze.cpp:4;clock_nanosleep 1'
    reads_everywhere in 2
}
