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
    needs_perf
    perf script --no-inline -i - <recording | fold --samples >theirs
    fold --no-inline --samples recording >ours
    agree 99 theirs ours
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
    ends_with 125 'either -p PID or -- COMMAND' stackrec -p 1 -- true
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
        titles <$frequency.svg | holds count_primes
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
    ends_with 125 "another user's process" as_nobody "$public/stackrec" -p $$
}

@test "stackrec: where the kernel allows nothing" {
    needs_stackrec
    subject forbid cc "$ROOT/tests/programs/forbid.c"
    ends_with 125 kernel.perf_event_paranoid ./forbid stackrec -- touch ran
    holds 'allows perf_event_open' <err
    [ ! -e ran ]
}
