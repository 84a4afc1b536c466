#!/usr/bin/env bats
# Thread dumps of a JVM.
# shellcheck disable=SC2016,SC2154
load helpers
load dumps

TILL='java.lang.Thread.run;com.shop.Till.add'

@test "jstack: every thread with frames is a sample, and the notes count the rest" {
    says '2 of 5 samples are of waiting threads' stackfold --header "$DUMPS/jstack.txt"
    holds 'left out 1 thread with no Java frames' <err
    gives '# flamekit event=threads unit=samples samples=5 total=5' \
        'carrier;jdk.internal.vm.Continuation.run;jdk.internal.vm.Continuation.enter;com.shop.Queue.serve 1' \
        'door;com.shop.Door.open;java.net.PlainSocketImpl.socketAccept 1' \
        'night_porter;com.shop.Porter.doze;java.lang.Thread.sleepNanos0 1' "till;$TILL 2" <out
    reads_everywhere "$DUMPS/jstack.txt" 5
}

@test "jstack: labels, names, ids, lines and modules" {
    cp "$DUMPS/jstack.txt" in
    stackfold --label state in | cut -d ';' -f 1,2 |
        gives 'state=CARRYING;carrier' 'state=RUNNABLE;door' 'state=RUNNABLE;till' 'state=TIMED_WAITING;night_porter'
    refuses 'leave out --label=state' foldtop --label state --by comm in
    foldtop --label state=RUNNABLE --by comm --to tsv in | holds till
    stackfold --label activity=running in | cut -d ';' -f 1 | gives carrier till
    stackfold --comms till --include-tid in | gives "till-7;$TILL 1" "till-8;$TILL 1"
    stackfold --comms till --tid in | gives "till-4100/4107;$TILL 1" "till-?/4110;$TILL 1"
    stackfold --pids 4109 in | cut -d ';' -f 1 | gives carrier
    stackfold --comms till --no-include-tname --shorten-pkgs in | gives 'j.l.Thread.run;c.s.Till.add 2'
    stackfold --comms till --{no-,}include-tname --{,no-}shorten-pkgs --{,no-}include-tid in | gives "till;$TILL 2"
    stackfold --pids 4107 --srcline --dso in | gives 'till;java.base`java.lang.Thread.run:Thread.java:1474;com.shop.Till.add:Till.java:12 1'
}

@test "jstack: a dump's time is its samples' time" {
    cp "$DUMPS/jstack.txt" in
    stackfold --timed --comms till in | gives "@0.000000;till;$TILL 1" "@7.000000;till;$TILL 1"
    TZ=EST5 stackfold --time 10:00:05, in | total | gives 2
    TZ=EST5 stackfold --timed --header in | same_as env TZ=UTC stackfold --timed --header in
    flame --timeline in | titles | holds 'all (5 samples'
    sed 's/10:00:07/09:59:00/' in >unordered
    stackfold --strict --timed --comms till --include-tid unordered | gives "@0.000000;till-8;$TILL 1" "@60.000000;till-7;$TILL 1"
    stackfold --time +0,+1 --label activity=waiting unordered | cut -d ';' -f 1 | gives door
    grep -v ^2024 in | refuses 'needs timestamps' stackfold --timed
}

# activity HEADING_END LINE...: of a RUNNABLE thread with those lines.
activity() {
    lines "\"t\" #1 $1" '   java.lang.Thread.State: RUNNABLE' "${@:2}" | stackfold --label activity | cut -d ';' -f 1 | cut -d = -f 2
}

@test "jstack: a thread that the JVM calls RUNNABLE may be waiting" {
    idle='cpu=40.00ms elapsed=9.00s tid=0x1 runnable' busy='cpu=8000,00ms elapsed=9,00s tid=0x1 runnable'
    for method in sun.nio.ch.{SocketDispatcher.read0,DatagramChannelImpl.receive0,Net.connect0,EPoll.wait,FileDispatcherImpl.lock0} \
        java.net.Inet6AddressImpl.lookupAllHostAddr java.lang.ProcessHandleImpl.waitForProcessExit0 io.netty.channel.epoll.Native.epollWait; do
        activity "$busy" $'\tat '"$method(Native Method)" | gives waiting
    done
    for method in java.io.FileInputStream.readBytes sun.nio.ch.FileDispatcherImpl.write0; do
        activity "$idle" $'\tat '"$method(Native Method)" | gives waiting
        activity "$busy" $'\tat '"$method(Native Method)" | gives running
    done
    for frame in {java.util.zip.Inflater.inflateBytesBytes,jdk.internal.misc.Unsafe.unpark}'(Native Method)' 'a.Queue.poll(Queue.java:3)'; do
        activity "$idle" $'\tat '"$frame" | gives running
    done
    activity "$idle" $'\tat A.f(A.java:1)' $'\t- waiting on the Class initialization monitor for B' | gives waiting
    activity 'tid=0x1 nid=0x2 in Object.wait() [0x3]' $'\tat A.f(A.java:1)' | gives waiting
}

@test "jstack: a cut just after a thread's first lines is a warning, in an excerpt too" {
    for last in 11 12; do
        head -n $last "$DUMPS/jstack.txt" | refuses 'cut off' stackfold --strict
        sed -n "5,${last}p" "$DUMPS/jstack.txt" | refuses "ends before a thread's stack" stackfold --strict
    done
    { sed -n 5,10p "$DUMPS/jstack.txt" && printf '"night por'; } | refuses "ends before a thread's stack" stackfold --strict
}

@test "jstack: damage costs only the thread that it touches" {
    sed '/Porter.doze/i 12:00 INFO sold' "$DUMPS/jstack.txt" | says 'line 14: other text interrupts a stack' stackfold
    total <out | gives 4
    { head -n 13 "$DUMPS/jstack.txt" && cat "$DUMPS/jstack.txt"; } | says 'a dump is cut off' stackfold
    total <out | gives 6
    sed '/^"VM Thread/i sold' "$DUMPS/jstack.txt" | refuses 'part of no thread' stackfold --strict
    { head -n 10 "$DUMPS/jstack.txt" && seq -f 'sold item %g' 50; } | refuses 'most lines are bad' stackfold
}

@test "jstack: an excerpt, a heading with no ids, and a log around a dump" {
    lines '"main" - Thread t@1' '   java.lang.Thread.State: RUNNABLE' '        at A.f(A.java:3)' '        at A.main(A.java:9)' >in
    stackfold --strict in | gives 'main;A.main;A.f 1'
    { seq -f 'sold item %g' 200 && lines '"quoted' 'java.lang.Error' $'\tat A.fail(A.java:1)' && cat "$DUMPS/jstack.txt"; } >log
    says 'passed over 203 lines of other text, from line 1' stackfold --strict log
    reads_everywhere log 5
}

@test "jstack: too deep a stack is refused" {
    { head -n 6 "$DUMPS/jstack.txt" && seq -f '  at A.f(A.java:%g)' 100001 && echo; } | refuses 100,000 stackfold
}

# bats test_tags=slow,recipe
@test "jstack: real dumps of jstack, jcmd and SIGQUIT, with a shell's lines between them" {
    needs_jdk
    javac -d . "$ROOT/tests/programs/Stuck.java"
    hold java Stuck 1100
    until jstack -l -e "$pid" >one && grep -q 'Found 1 deadlock' one; do sleep 0.1; done
    jcmd "$pid" Thread.print >two
    recipe 'With jstack'
    kill -QUIT "$pid"
    until grep -q '^Heap' held.out; do sleep 0.05; done
    release
    holds Stuck.lockBoth:Stuck.java: <printed
    titles <running.svg | holds 'Stuck.spin (3 samples'
    titles <states.svg | holds 'state=BLOCKED (6 samples'
    { echo '$ jstack 7' && cat one && date && cat two && date +%s && cat held.out; } >dumps
    # The judge counts the state lines that a frame follows.
    grep -A 1 'Thread.State: ' dumps | grep -B 1 $'^\tat ' | awk '/State:/ { print "state=" $2 }' | sort >states
    reads_everywhere dumps "$(wc -l <states)"
    stackfold --label state dumps | awk -F '[; ]' '{ for (n = $NF; n--;) print $1 }' | sort | cmp - states
    says 'the JVM cut 3 stacks at 1024 frames' stackfold --stable-names dumps
    grep -c '^left_hand;java.lang.Thread.run;.*;Stuck.lockBoth 3$' out | gives 1
    stackfold --as-printed dumps | holds 'say "hi" #1: twice over;java.lang.Thread.run;'
    stackfold --label activity=running dumps | cut -d ';' -f 1 | sort -u | gives spinner
    stackfold --srcline --comms spinner dumps | holds "Stuck.spin:Stuck.java:$(grep -n 'while (!done)' "$ROOT/tests/programs/Stuck.java" | cut -d : -f 1) "
    stackfold --tid two | holds "main-$pid/"
    stackfold --timed dumps | total | gives "$(wc -l <states)"
}
