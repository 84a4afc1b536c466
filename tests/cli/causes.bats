#!/usr/bin/env bats
# foldtop --explain on recordings of real programs, each with one planted cause.
# bats file_tags=slow
load helpers

# Frame pointers may skip the true caller, or lose all callers inside libc. No other may be stated.
UNSURE='or a function that it calls.'
LOST='@(broken-stacks :*|*no function of the program.*)'

causes() {
    needs_perf
    subject causes cc -O2 -g -fno-omit-frame-pointer -pthread "$ROOT/tests/programs/causes.c"
}

# sample fp|dwarf COMMAND...: leaves perf.data, and script.folded by way of perf script.
# Lost samples would be the first finding, so it records again if a busy machine lost any.
sample() {
    for _ in 1 2 3; do
        perf record -q -N --no-buildid --no-bpf-event -e cpu-clock -F "${RATE:-5000}" --call-graph "$1" \
            -o perf.data "${@:2}" >printed
        [[ $(perf report --stats -i perf.data 2>&1) == *LOST* ]] || break
    done
    perf script --no-inline -i perf.data 2>script.err | fold -q >script.folded
}

# explains FILE PATTERN: the first finding, as `kind function: text evidence`, matches the whole pattern,
# and every finding's next command runs.
explains() {
    local next
    foldtop -q --explain --to json "$1" >findings.json
    # shellcheck disable=SC2016 # It is JavaScript.
    node -e 'const { findings } = require("./findings.json"), [first] = findings;
        console.log(`${first.kind} ${first.function ?? ""}: ${first.text} ${first.evidence}`);
        for (const { next } of findings) console.log(next)' >findings
    # shellcheck disable=SC2053 # It is a pattern.
    [[ $(head -n 1 findings) == $2 ]] || { echo "$1: expected \"$2\" in: $(<findings.json)" && false; }
    while read -r next; do
        bash -o pipefail -c "$next" </dev/null >next.out
    done < <(tail -n +2 findings)
}

both_explain() {
    explains perf.data "$1"
    explains script.folded "${2:-$1}"
}

# finds CAUSE PATTERN [WITH -g [FOR THE TEXT OF THAT [FOR THE TEXT WITH DWARF]]]
finds() {
    echo "$1"
    sample dwarf ./causes "$1"
    both_explain "$2" "${5:-}"
    sample fp ./causes "$1"
    both_explain "${3:-$2}" "${4:-}"
}

@test "causes: a hot function, recursion, a spread helper, and none" {
    causes
    finds checksum 'hot-function checksum: *'
    finds plain_recursion 'recursion fib: *'
    finds mutual_recursion 'recursion parse_value: *'
    finds deep_recursion 'recursion descend: *'
    finds flat 'flat step*'
    # The text has no inlined frames, and no caller of a function that has no frame.
    finds inlined_helper 'spread mix: *' '' 'flat *' 'flat *'
    finds called_helper 'spread hash: *' '' 'hot-function hash: *It runs under: all_steps*'
}

@test "causes: library calls" {
    causes
    finds append_row 'library-call append_row: *copying*' '' "library-call worker: *copying*$UNSURE*"
    finds find_key 'library-call find_key: *comparing*' '' "library-call worker: *comparing*$UNSURE*"
    finds make_nodes 'library-call make_nodes: *allocating*' "$LOST" "$LOST"
    finds format_row 'library-call format_row: *formatting*' "$LOST" "$LOST"
    finds add_to_total 'lock-contention add_to_total: *' '' "lock-contention worker: *$UNSURE*"
}

@test "causes: the kernel" {
    needs_kernel
    causes
    finds log_bytes 'system-call log_bytes: *The call is write.*' '' "system-call worker: *$UNSURE*"
    finds check_file 'system-call check_file: *The call is *access*' '' "system-call worker: *$UNSURE*"
    finds touch_pages 'page-faults touch_pages: *'
    finds take_mutex 'lock-contention take_mutex: *' "$LOST" "$LOST"
}

@test "causes: recordings that cannot be trusted" {
    causes
    sample dwarf ./causes big_frame
    both_explain 'broken-stacks : *'
    sample fp ./causes checksum 1
    both_explain 'few-samples : *'
    strip causes -o stripped
    sample fp ./stripped checksum
    both_explain 'unknown-symbols stripped: *'
    subject frameless cc -O2 -g -fomit-frame-pointer -pthread "$ROOT/tests/programs/causes.c"
    sample fp ./frameless checksum
    both_explain 'broken-stacks : *'
}

@test "causes: the collectors of V8, Go and the JVM" {
    needs_perf
    command -v go >/dev/null || skip "go is not installed"
    command -v javac >/dev/null || skip "javac is not installed"
    RATE=2000 sample fp node --expose-gc -e \
        'const kept = Array.from({ length: 1e5 }, () => ({})); for (let i = 0; i < 60; i++) gc(), kept.pop()'
    both_explain 'runtime v8::internal::*garbage collection*'
    lines 'package main' 'import "runtime"' 'var kept [100000]*[4]*int' 'func main() {' \
        'for i := range kept { kept[i] = new([4]*int) }' 'for i := 0; i < 100; i++ { runtime.GC() } }' >garbage.go
    GOCACHE=$BATS_RUN_TMPDIR/go-cache go build garbage.go
    # With more threads, runtime.GC spins in the scheduler whenever a busy machine holds one of them up.
    GOMAXPROCS=1 sample fp ./garbage
    both_explain 'runtime runtime.*garbage collection*'
    lines 'class Garbage { public static void main(String[] arguments) {' 'int[][] kept = new int[200000][4];' \
        'for (int i = 0; i < 30; i++) { System.gc(); kept[i][0]++; } } }' >Garbage.java
    javac Garbage.java
    RATE=2000 sample fp java -XX:+UseSerialGC -XX:+PreserveFramePointer Garbage
    both_explain 'runtime *garbage collection*'
}
