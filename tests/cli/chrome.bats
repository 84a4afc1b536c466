#!/usr/bin/env bats
# Chrome's trace events. tests/node/chrome.test.js has those that Chromium itself writes.
load helpers

PAGE=$ROOT/testdata/json/page.trace

# trace CODE: the JSON of the JavaScript, which has these makers of events and the events of page.trace.
trace() {
    node -e "const page = JSON.parse(fs.readFileSync('$PAGE')).traceEvents;
        const X = (name, ts, dur, more) => ({ ph: 'X', name, ts, dur, pid: 1, tid: 1, ...more });
        const B = (name, ts) => X(name, ts, undefined, { ph: 'B' }), E = (name, ts) => X(name, ts, undefined, { ph: 'E' });
        console.log(JSON.stringify($1, null, ${2:-0}))"
}

@test "chrome: samples are the default, and spans another event" {
    says 'kept the event v8-cpu and left out spans' fold --header "$PAGE"
    gives '# flamekit event=v8-cpu unit=us samples=6 total=6000' 'Main;main 1000' 'Main;main;parse 5000' <out
    says '1 async span left out' fold --header --event spans "$PAGE"
    gives '# flamekit event=spans unit=us total=9000' 'Main;Task 3000' 'Main;Task;Call 5999.5' 'Main;Task;Call;Source a.h 0.5' <out
    fold -q --samples "$PAGE" | gives 'Main;main 3' 'Main;main;parse 3'
    refuses 'spans have times but no samples' fold --samples --event spans "$PAGE"
}

@test "chrome: both events count time from the same start, and a range cuts spans" {
    fold -q --time +0.0015,+0.0035 "$PAGE" | gives 'Main;main;parse 2000'
    fold -q --event spans --time +0.006,+0.0085 "$PAGE" | gives 'Main;Task 1500' 'Main;Task;Call 1000'
    fold -q --event spans --timed "$PAGE" | fold | same_as fold -q --event spans "$PAGE"
}

@test "chrome: each sample has its own line" {
    fold -q --srcline "$PAGE" | gives 'Main;main:app.js:1;parse:app.js:11 2000' 'Main;main:app.js:1;parse:app.js:12 3000' \
        'Main;main:app.js:2 1000'
}

@test "chrome: neither the order of events nor their layout matters" {
    for event in v8-cpu spans; do
        trace 'page.reverse()' 2 | fold -q --event $event | same_as fold -q --event $event "$PAGE"
    done
}

@test "chrome: profiles are told apart by process and id, and a thread's time counts once" {
    trace '[...page, ...page.map((e) => ({ ...e, pid: 8 }))]' >two.json
    fold -q --tid two.json | gives 'Main-7/7;main 1000' 'Main-7/7;main;parse 5000' 'Main-8/7;main 1000' 'Main-8/7;main;parse 5000'
    trace '[...page, ...page.filter((e) => e.id).map((e) => ({ ...e, id: 2 }))]' >twice.json
    says 'another profile has the same thread at the same time' fold twice.json
    gives 'Main;main 1000' 'Main;main;parse 5000' <out
}

@test "chrome: threads of one tid in two processes are two lanes" {
    trace '[X("a", 0, 1000), X("b", 500, 1000, { pid: 2 })]' | fold --to speedscope |
        node -p 'JSON.parse(fs.readFileSync(0)).profiles.length' | gives 2
}

@test "chrome: a CpuProfile event is read as the same .cpuprofile is" {
    for file in "$ROOT"/testdata/json/{app,legacy}.cpuprofile; do
        trace "[{ ph: 'I', name: 'CpuProfile', ts: 5, tid: 'v8', args: { data: { cpuProfile: $(<"$file") } } }]" |
            fold -q | same_as fold -q "$file"
    done
}

@test "chrome: nodes of a lost chunk are unknown" {
    trace 'page.filter((e) => e.ts != 6000)' >lost.json
    says '2 nodes missing' fold lost.json
    gives 'Main;[unknown] 2000' <out
}

@test "chrome: a bare array may lack its bracket, but a cut event is damage" {
    echo '[{"ph":"X","name":"a","ts":0,"dur":5},' >open.json
    fold open.json 2>&1 | gives 'trace;a 5'
    echo '{"ph":"X","name":"b","ts":9,"dur":1' >>open.json
    says 'the JSON is cut off' fold open.json
    gives 'trace;a 5' <out
}

@test "chrome: spans that overlap, lack an end or lack a start add no time" {
    trace '[X("a", 0, 10), X("b", 6, 7)]' >in.json
    says '1 span overlapped' fold in.json
    gives 'trace;a 6' 'trace;a;b 4' 'trace;b 3' <out
    trace '[E("z", 0), B("a", 1), X("b", 2, -1), X("c", 4, 4), X("far", 900, 1, { tid: 2 })]' >in.json
    says '2 spans with no end' fold in.json
    gives 'trace;a 1' 'trace;a;b 2' 'trace;a;b;c 4' 'trace;far 1' <out
    trace '[B("a", 0), E("none", 2), B("none", 2), B("b", 10), E("a", 10), E("b", 13)]' | fold | gives 'trace;a 10' 'trace;b 3'
    trace '[X("a", 0, 5), X("b", "soon", 1), X("c", 1, -7), X("d", 1e30, 1)]' >in.json
    says '3 events skipped' fold in.json
    gives 'trace;a 5' <out
}

@test "chrome: the writer's habit tells the outer of two spans with the same times" {
    local spans='[X("all", 0, 10), X("outer", 2, 3), X("inner", 2, 3)]'
    trace "$spans" | fold | gives 'trace;all 7' 'trace;all;outer;inner 3'
    trace "$spans.reverse()" | fold | gives 'trace;all 7' 'trace;all;outer;inner 3'
}

@test "chrome: clang's trace adds up to its compile time, without its totals" {
    command -v clang >/dev/null || skip 'needs clang'
    printf '#include <stdio.h>\nint main(void) { return puts("a"); }\n' >a.c
    clang -ftime-trace -ftime-trace-granularity=0 -c a.c
    holds '"Total ExecuteCompiler"' <a.json
    says 'summary spans left out' fold a.json
    holds ';ExecuteCompiler;Frontend' <out
    total <out | same_as node -p 'require("./a.json").traceEvents.find((e) => e.name == "ExecuteCompiler").dur'
}

@test "chrome: Bazel starts before 0, and its critical path repeats other spans" {
    trace '{ otherData: {}, traceEvents: [X("Launch Blaze", -300, 300), X("Linking a", 0, 50),
        X("action", 0, 50, { tid: 0, cat: "critical path component" }), X("CPU", 0, undefined, { ph: "C", args: { cpu: "1" } })] }' |
        fold -q --timed | grep -v '^#' | gives '@0.000000;trace;Launch Blaze 300' '@0.000300;trace;Linking a 50'
}

@test "chrome: PyTorch has exact decimals, words for ids, and a span of the whole recording" {
    cat >torch.json <<'END'
{ "schemaVersion": 1, "traceEvents": [
  { "ph": "X", "name": "nn/module.py(15): call;", "pid": 5, "tid": "5", "ts": 1712667379478076.001, "dur": 2.003, "args": { "name": [] } },
  { "ph": "X", "name": "aten::mm", "pid": 5, "tid": 5, "ts": 1712667379478076.002, "dur": 2.002 },
  { "ph": "X", "name": "gemm", "pid": 0, "tid": "stream 7", "ts": 1712667379478077, "dur": 1e1 },
  { "ph": "X", "cat": "Trace", "name": "PyTorch Profiler (0)", "pid": "Spans", "tid": "PyTorch Profiler", "ts": 1712667379478070, "dur": 99 },
  { "ph": "M", "name": "process_name", "pid": 5, "tid": 0, "args": { "name": "python" } }
] }
END
    fold -q torch.json | gives 'python;nn/module.py(15): call: 0.001' 'python;nn/module.py(15): call:;aten::mm 2.002' 'stream_7;gemm 10'
}

@test "chrome: a trace with no stacks, or past a limit, is refused with the cause" {
    trace '[X("a", 0, undefined, { ph: "b" })]' | refuses 'only async spans' fold
    trace '{ traceEvents: [], stackFrames: {}, samples: [] }' | refuses stackFrames fold
    trace '{ traceEvents: [] }' | refuses 'neither CPU samples nor spans' fold
    trace 'Array.from({ length: 100001 }, (_, i) => X("a", i, 1e6 - 2 * i))' | refuses 'limit of 100,000 frames' fold
    trace 'Array.from({ length: 6000 }, (_, i) => X("a", i, 1e4))' | refuses 'cross each other' fold
}
