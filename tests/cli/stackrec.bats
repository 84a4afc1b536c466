#!/usr/bin/env bats
# bats file_tags=slow
load helpers

needs_stackrec() {
    [ -e "$BIN/stackrec" ] || skip "stackrec is not built; run make libperf"
    stackrec -q -o probe true 2>probe.txt || { holds 'does not allow' <probe.txt && skip "$(<probe.txt)"; }
    demo
}

samples() {
    fold -q --samples "$@" | total
}

build_id() {
    readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# runs PID NAME: waits until the process has become that program, and has loaded its libraries.
runs() {
    until [ "$(<"/proc/$1/comm")" = "$2" ] && grep -q 'r-xp.*/libc\.' "/proc/$1/maps"; do kill -0 "$1" && sleep 0.02; done
}

# agrees_with_perf PERCENT RECORDING [OPTION...]
agrees_with_perf() {
    needs_perf
    perf script --no-inline -i - <"$2" | fold --samples "${@:3}" >theirs
    fold --as-recorded --no-inline --samples "${@:3}" "$2" >ours
    agree "$1" theirs ours
}

# interrupts SECONDS PIPELINE: types Ctrl-C at its terminal, and prints the status of each of its commands.
# SIGINT is reset first, because a test that runs in the background ignores it.
interrupts() {
    { sleep "$1" && printf '\3'; } |
        env --default-signal=INT script -qec "exec bash -c 'trap : INT; $2; echo \${PIPESTATUS[*]} >&4'" /dev/null 4>&1 >shown
}

teardown() {
    [ -z "${public:-}" ] || rm -r "$public"
}

@test "stackrec: a command and its children, as perf script reads them" {
    needs_stackrec
    stackrec -F 2000 -- sh -c './demo 0.3 & ./demo 0.3; wait' >recording 2>err
    fold --strict --pid recording | grep ';main;count_primes' | cut -d';' -f1 | sort -u | wc -l | gives 2
    (($(samples recording) > 300))
    agrees_with_perf 99 recording
}

@test "stackrec: DWARF stacks, of a command and of a running process" {
    needs_stackrec
    subject frameless cc -O2 -g -fomit-frame-pointer "$ROOT/examples/demo.c"
    stackrec --strict --call-graph dwarf -- ./frameless 0.4 >started
    ./frameless 5 >/dev/null 3>&- &
    runs $! frameless
    stackrec --strict --call-graph dwarf,16001 -p $! -- sleep 0.4 >attached
    kill $!
    for recording in started attached; do
        fold --strict --samples $recording >folded
        (($(grep '^frameless;_start;.*;main;' folded | total) * 10 > $(total <folded) * 9))
        agrees_with_perf 90 $recording
    done
    perf evlist -v -i - <attached | holds 'sample_stack_user: 16008'
}

@test "stackrec: with -p, a command sets the duration" {
    needs_stackrec
    ./demo 60 >/dev/null 3>&- &
    runs $! demo
    ends_with 7 '' stackrec -p $! -- sh -c 'cp demo timer; ./timer 0.3; exit 7'
    fold --strict out | cut -d';' -f1 | sort -u | gives demo
    ends_with 127 'cannot run ./absent' stackrec -p $! -- ./absent
    kill $!
    # The process ends first, and the command is not waited for.
    ./demo 0.5 >/dev/null 3>&- &
    timeout 30 stackrec -p $! -- sleep 60 | fold --strict | holds count_primes
}

@test "stackrec: build ids, the clock, the host and the command line" {
    needs_stackrec
    needs_perf
    waits
    cp demo server
    ./server 60 >/dev/null 3>&- &
    runs $! server
    mv waits server
    day=$(date +%F)
    stackrec -p $! -- sh -c 'sleep 0.2' >recording
    kill $!
    perf script --header --show-mmap-events -F +tod -i - <recording >text
    grep -F '/server (deleted)' text | holds "<$(build_id demo)>"
    grep 'MMAP2.*/libc\.' text | holds "<$(build_id "$(grep -om1 '/.*/libc\..*' /proc/$$/maps)")>"
    vdso=$(grep -o '<[0-9a-f]\+>\]: r-xp \[vdso\]' text)
    holds "# hostname : $(uname -n)" <text
    holds "stackrec -p $! -- sh -c sleep 0.2" <text
    holds '# clockid: monotonic (1)' <text
    grep -qE "^server .* ($day|$(date +%F)) " text
    # A command line that is too long for a record is cut.
    stackrec -- true $(seq 2000) | perf script --header --show-mmap-events -i - >text
    grep '^# cmdline' text | grep -q ' true 1 2 3 .* 1\?[0-9]\{3\} \.\.\. *$'
    holds "$vdso" <text
    needs_kernel
    grep -F '[kernel.kallsyms]_text' text | holds "<$(perf buildid-list -k)>"
}

@test "stackrec: the build id of a file in another mount namespace" {
    needs_stackrec
    needs_perf
    unshare -rm true || skip "no mount namespace may be made here"
    waits
    mkdir app inside && cp waits app/server && cp demo inside/server
    unshare -rm sh -c "mount --bind inside app; exec '$PWD/app/server' 60" >/dev/null 3>&- &
    runs $! server
    stackrec -p $! -- true >recording
    kill $!
    perf script --show-mmap-events -i - <recording | grep 'MMAP2.*/app/server' | holds "<$(build_id demo)>"
}

# bats test_tags=alone
@test "stackrec: --wall records two events, and DWARF stacks serve waits too" {
    needs_stackrec
    needs_kernel
    waits
    for how in fp dwarf; do
        stackrec -q --strict --wall -F 499 --call-graph $how -- ./waits 2>printed >recording
        fold --strict --list recording >events
        holds cpu-clock <events
        holds context-switches <events
        fold --strict --off-cpu recording >folded
        keeps_time folded
        fold --strict --samples --event cpu-clock recording | holds ';spin;'
        agrees_with_perf 90 recording --event cpu-clock
        agrees_with_perf 90 recording --event context-switches
    done
    perf evlist -F -i - <recording | holds 'sample_freq=499'
    stackrec -q --off-cpu --call-graph dwarf -- ./waits 2>printed | fold --off-cpu --strict >folded
    keeps_time folded
    holds ';long_sleep;nap;' <folded
}

@test "stackrec: the command's output, input and status" {
    needs_stackrec
    ends_with 7 'said: hello' stackrec sh -c 'sed "s/^/said: /"; exit 7' <<<hello
    fold --strict --list out
    ends_with 137 '' stackrec -- sh -c "kill -KILL \$\$"
    stackrec -o kept -- sh -c 'echo said; ./demo 0.1; true' 2>&-
    ends_with 127 'cannot run ./absent' stackrec -o kept -- ./absent
    fold --strict kept | holds count_primes
    ends_with 126 'Permission denied' stackrec -- /dev/null
}

@test "stackrec: its own failures are 125" {
    needs_stackrec
    ends_with 125 'either -p PID or -- COMMAND' stackrec
    for how in lbr fp,8 'dwarf,' dwarf,0 dwarf,65529 dwarf,8k; do
        ends_with 125 "1 to 65528 bytes, not '$how'" stackrec --call-graph "$how" -- true
    done
    ends_with 125 'neither -e nor --off-cpu' stackrec --wall -e cpu-clock -- true
    ends_with 125 'neither -e nor --off-cpu' stackrec --wall --off-cpu -- true
    ends_with 125 'no process has the id 999999999' stackrec -p 999999999 -- touch ran
    [ ! -e ran ]
    ends_with 125 "not 'cache'" stackrec -e cache -- true
    ends_with 125 'neither -e nor -F' stackrec --off-cpu -F 9 -- true
    ends_with 125 'no process has the id 999999999' stackrec -p 999999999
    ends_with 125 'No space left' stackrec -o /dev/full -- true
    run -125 in_terminal 'stackrec -- true'
    holds 'is binary' <<<"$output"
}

@test "stackrec: all threads of a process, until it ends" {
    needs_stackrec
    words
    ./words 2 >/dev/null 3>&- &
    sleep 0.5
    threads=$(find "/proc/$!/task" -mindepth 1 -maxdepth 1 | wc -l)
    stackrec -p $! >recording
    fold --strict --tid recording >folded
    holds ';index_words' <folded
    ((threads > 1 && $(grep -o '^words-[0-9/]*' folded | sort -u | wc -l) >= threads - 1))
}

@test "stackrec: it ends with its reader, and an idle process lives on" {
    needs_stackrec
    sleep 120 3>&- &
    idle=$!
    runs "$idle" sleep
    timeout 60 stackrec -q -p "$idle" | { head -c 16 >start && sleep 0.3; } || echo "${PIPESTATUS[0]}" >status
    kill "$idle"
    gives 141 <status
}

# bats test_tags=alone
@test "stackrec: a process whose main thread has exited" {
    needs_stackrec
    waits
    ./waits orphan 3>&- &
    sleep 0.2
    stackrec -p $! | fold | holds ';spinner;'
}

@test "stackrec: a command that ignores signals holds up neither the result nor the user" {
    needs_stackrec
    stackrec -o recording -- sh -c 'trap "" INT TERM; exec ./demo 8' >/dev/null 2>&1 3>&- &
    sleep 0.5 && kill -INT $!
    until [ -e recording ]; do kill -0 $! && sleep 0.1; done
    kill -INT $!
    wait $! || echo $? >status
    gives 130 <status
    fold --strict recording | holds count_primes
}

@test "stackrec: a signal ends the recording whole, and the command with it" {
    needs_stackrec
    stackrec -o recording -- ./demo 60 2>/dev/null 3>&- &
    sleep 1 && kill -INT $!
    wait $! || echo $? >status
    gives 130 <status
    fold --strict recording | holds count_primes
}

@test "stackrec: Ctrl-C still gives the pipeline's graph" {
    needs_stackrec
    for frequency in 99 4000; do
        interrupts 2 "stackrec -F $frequency -- ./demo 60 | fold | flame -o $frequency.svg" | gives '130 0 0'
        titles <$frequency.svg | holds find_median
    done
}

@test "Ctrl-C ends a pipeline whose head it kills" {
    interrupts 1 'sleep 60 | fold | flame -o cpu.svg' | gives '130 130 130'
    find . -type f | gives ./shown
    run -1 grep -e fold -e flame shown
}

# bats test_tags=alone
@test "stackrec: page faults and off-CPU time" {
    needs_stackrec
    waits
    stackrec -e page-faults -- ./demo 0.1 | fold --list | holds page-faults
    needs_kernel
    stackrec -q --off-cpu -- ./waits 2>printed | fold --off-cpu --strict >folded
    keeps_time folded
}

@test "stackrec: lost samples are reported" {
    needs_stackrec
    # The reader sleeps while the pipe and then the kernel's buffers fill.
    stackrec -e page-faults -- sh -c 'for _ in 1 2 3 4 5 6 7 8 9; do sh -c "seq 100 | xargs -n 1 true"; done; touch done' 2>err |
        { until [ -e "done" ]; do sleep 0.1; done && cat >recording; }
    lost=$(sed -n 's/.*the kernel lost \([0-9]*\) samples.*/\1/p' err)
    says "the kernel lost $lost samples" fold recording
}

@test "stackrec: a user who is not root" {
    needs_stackrec
    paranoid=$(</proc/sys/kernel/perf_event_paranoid)
    ((paranoid == 2)) || skip "kernel.perf_event_paranoid is not 2"
    ((EUID == 0)) || skip "only root can become another user"
    public=$(mktemp -d /tmp/flamekit-XXXXXX)
    cp "$BIN/stackrec" demo "$ROOT/tests/cli/leaks.supp" "$public" && chmod 755 "$public"
    LSAN_OPTIONS=${LSAN_OPTIONS/$ROOT\/tests\/cli/$public}
    says 'recording user stacks only' as_nobody "$public/stackrec" -- "$public/demo" 0.2
    fold --kernel out >folded
    holds 'main;count_primes' <folded
    run -1 grep -F '_[k]' folded
    ends_with 125 'perf_event_paranoid is 2 and must be at most 1: run `sudo sysctl' as_nobody "$public/stackrec" --off-cpu -- true
    ends_with 125 'must be at most 1' as_nobody "$public/stackrec" --wall -- true
    # This user may lock less than the usual buffers for DWARF, and may not follow map_files.
    (ulimit -l 64 && as_nobody "$public/stackrec" -q --call-graph dwarf -- "$public/demo" 0.2) | fold | holds 'main;count_primes'
    setpriv --reuid 65534 --regid 65534 --clear-groups "$public/demo" 60 >/dev/null 3>&- &
    runs $! demo
    rm "$public/demo"
    as_nobody "$public/stackrec" -q -p $! -- true >recording
    kill $!
    perf script --show-mmap-events -i - <recording >text
    grep -F '/demo (deleted)' text | holds "<$(build_id demo)>"
    grep -q '<[0-9a-f]*>.*/libc\.' text
    ends_with 125 "another user's process" as_nobody "$public/stackrec" -p $$
}

@test "stackrec: where the kernel allows nothing" {
    needs_stackrec
    subject forbid cc "$ROOT/tests/programs/forbid.c"
    ends_with 125 kernel.perf_event_paranoid ./forbid stackrec -- touch ran
    holds 'allows perf_event_open' <err
    [ ! -e ran ]
}
