// Flight recordings in the shapes that a short run of the JDK does not give.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const zlib = require("node:zlib");
const { test } = require("node:test");
const { chunk, fields, SAMPLE, TYPES } = require("./jfr_writer");
const { root, run } = require("./support");
const { join } = require("./writers");

const BIG = 2n ** 63n + 5n;
const [MAIN, POOL, VIRTUAL] = [1, 2, 3], [JAVA, MIXED, CUT] = [1, BIG, 3], [DEFAULT, SLEEPING] = [0, 1];
const SYMBOLS = ["app/Shop$Cart", "run", "add", "libc.so.6", "write", "ksys_write", "app.Shop$$Lambda$7+0x00007f01/4711", "[[B"];
const pools = {
  "java.lang.String": [[9, fields(4, "pool 😀".split("").map((unit) => unit.charCodeAt(0)))]],
  "java.lang.Thread": [[MAIN, "os", 11, fields(5, [109, Buffer.from([0xe4])]), 1], [POOL, "os", 12, fields(2, 9), 2], [VIRTUAL, 0, 0, 1, 3]],
  "jdk.types.ThreadState": [[DEFAULT, "STATE_DEFAULT"], [SLEEPING, "STATE_SLEEPING"]],
  "jdk.types.FrameType": ["Interpreted", "Inlined", "Native", "Kernel"].map((name, key) => [key, name]),
  "jdk.types.Symbol": SYMBOLS.map((name, key) => [key, name]),
  "java.lang.Class": [[1, 0], [2, 3], [3, 6], [4, 7]],
  "jdk.types.Method": [[1, 1, 1], [2, 1, 2], [3, 2, 4], [4, 0, 5], [BIG, 3, 1]],
  "jdk.types.StackTrace": [
    [JAVA, 0, [fields(1, 7, 0)]],
    [MIXED, 0, [fields(4, 0, 3), fields(3, 0, 2), fields(2, 30, 1), fields(1, 8, 0), fields(BIG, 2 ** 32 - 1, 0)]],
    [CUT, 1, [fields(2, 31, 0)]],
  ],
  "jdk.JVMInformation": [],
};
/** TIME is in milliseconds from the chunk's start. */
const cpu = (time, thread, stack, state = DEFAULT) => ["jdk.ExecutionSample", 5000 + time, thread, stack, state];
const made = (events, more) => chunk({ events, pools, ...more });
const fold = (input, ...options) => run("stackfold", options, input);
const list = (input) => fold(input, "--list").lines.slice(1).map((line) => line.trim().replace(/ +/g, " "));
const RUN = "mä;app.Shop$Cart.run";
const JDK = { isJdk: true, types: {
  "jdk.ThreadStart": "startTime:long thread:*java.lang.Thread",
  "jdk.ThreadAllocationStatistics": "startTime:long allocated:long thread:*java.lang.Thread",
} };
const allocation = (time, thread, weight) => ["jdk.ObjectAllocationSample", 5000 + time, thread, JAVA, 4, weight];
const allocated = (time, thread, bytes) => ["jdk.ThreadAllocationStatistics", 5000 + time, bytes, thread];
const started = (thread) => ["jdk.ThreadStart", 5000, thread];
const one = made([cpu(0, MAIN, JAVA)]);

test("JFR: frames have tags, libraries and lines, and threads have ids", () => {
  const input = made([["jdk.JVMInformation", 10], cpu(0, POOL, MIXED)]);
  assert.deepEqual(input, fs.readFileSync(`${root}/testdata/made.jfr`));
  assert.deepEqual(fold(input, "--tag", "--dso", "--srcline", "--tid").out.split(";"), [
    "pool_😀-10/12", "[java]`app.Shop$$Lambda$7/0x00007f01.run_[j]", "[java]`app.Shop$Cart.run:Shop.java:8_[j]",
    "[java]`app.Shop$Cart.add:Shop.java:30_[i]", "libc.so.6`write_[.]", "[kernel.kallsyms]`ksys_write_[k] 1\n"]);
  assert.deepEqual(fold(zlib.gzipSync(input), "--no-inline", "--no-kernel", "--stable-names").lines, ["pool_😀;app.Shop$$Lambda.run;app.Shop$Cart.run;write 1"]);
  assert.match(run("foldtop", ["--by", "line"], input).out, /100\.00% .*Shop\.java:30/);
  assert.match(fold(made([cpu(0, MAIN, MIXED)], { isJdk: true }), "--tag").out, /;libc\.so.6\.write_\[\.\];/);
  const surrogates = { "java.lang.Thread": [[MAIN, fields(3, 6, Buffer.from("eda0bdedb880", "hex")), 11, 0, 0]] };
  assert.match(fold(made([cpu(0, MAIN, JAVA)], { pools: { ...pools, ...surrogates } })).out, /^😀;/);
  const three = made([["jdk.JVMInformation", 10], cpu(0, MAIN, JAVA), cpu(0, POOL, JAVA), cpu(0, VIRTUAL, JAVA)]);
  assert.deepEqual(fold(three, "--pids", "11").lines, [`${RUN} 1`]);
  assert.deepEqual(fold(three, "--pids", "10", "--comms", "virtual", "--tid").lines, ["[virtual]-10/?;app.Shop$Cart.run 1"]);
});

test("JFR: events have their units, and the two kinds of allocation never add up", () => {
  const events = [
    ["jdk.ThreadPark", 5000, MAIN, JAVA, 3], ["jdk.JavaMonitorEnter", 5000, MAIN, JAVA, 4],
    ["jdk.ObjectAllocationInNewTLAB", 5000, MAIN, JAVA, 16, 1000], ["jdk.ObjectAllocationInNewTLAB", 5000, MAIN, JAVA, 16, 0],
    ["profiler.WallClockSample", 5000, MAIN, JAVA, 3, 20], cpu(0, MAIN, JAVA), cpu(1, MAIN, JAVA, SLEEPING)];
  assert.deepEqual(list(made(events)), ["1 1 samples cpu", "4 4 samples wall", "2 1016 bytes alloc", "2 7000000 ns lock"]);
  assert.deepEqual(fold(made(events), "--event", "wall", "--timed").lines, ["000", "001", "010", "020"].map((ms) => `@0.${ms}000;${RUN} 1`));
  assert.deepEqual(fold(made(events), "--event", "wall", "--label", "state=SLEEPING").lines, [`${RUN} 1`]);
  const jdk = made([...events.slice(0, 4), started(MAIN), allocation(0, MAIN, 900)], { ...JDK, ticksPerSecond: 2e9 / 10000 });
  assert.deepEqual(list(jdk), ["1 900 bytes alloc", "2 1016 bytes alloc-tlab", "1 20000 ns lock", "1 15000 ns park"]);
  assert.deepEqual(fold(jdk, "--event", "alloc", "--label", "class", "--timed").lines, [`@0.000000;class=byte[][];${RUN} 900`]);
  assert.match(fold(join(jdk, one), "--header").out, /event=cpu unit=samples samples=1 /);
});

test("JFR: I/O never becomes the default, ends of streams weigh nothing, and limits are told", () => {
  const types = { "jdk.SocketRead": `${SAMPLE} duration:long bytesRead:long`, "jdk.ActiveSetting": "id:long name:java.lang.String value:java.lang.String" };
  const id = 20 + Object.keys({ ...TYPES, "jdk.types.Module": "", ...types }).indexOf("jdk.SocketRead");
  const reads = [["jdk.SocketRead", 5000, MAIN, JAVA, 30, 400], ["jdk.SocketRead", 5030, MAIN, JAVA, 20, -1], ["jdk.ThreadPark", 5000, MAIN, JAVA, 3]];
  const limited = (threshold, throttle) =>
    made([...reads, ["jdk.ActiveSetting", id, "threshold", threshold], ["jdk.ActiveSetting", id, "throttle", throttle]], { isJdk: true, types });
  const input = limited("20 ms", "100/s");
  assert.deepEqual(list(input), ["1 3000000 ns park", "2 50000000 ns socket-read", "2 400 bytes socket-read-bytes"]);
  assert.deepEqual(fold(input).lines, [`${RUN} 3000000`]);
  assert.doesNotMatch(fold(input).err, /20 ms/);
  assert.deepEqual(fold(input, "--event", "socket-read", "--time", "+0.02,").lines, [`${RUN} 30000000`]);
  assert.match(fold(input, "--strict", "--event", "socket-read-bytes").err, /took 20 ms or more.*at most 100\/s/s);
  assert.doesNotMatch(fold(limited("0 ms", "off"), "--event", "socket-read").err, /for all/);
});

test("JFR: a thread's first allocation sample holds nothing from before the recording", () => {
  const weights = (input) => fold(input, "--strict", "--timed").lines.map((line) => Number(line.split(" ")[1]));
  const samples = [allocation(20, MAIN, 30), allocation(10, MAIN, 4020)];
  for (const [events, expected] of [
    [[...samples, allocated(0, MAIN, 4000)], [20, 30]],
    [[...samples, allocated(0, MAIN, 9000), allocated(30, MAIN, 9055)], [25, 30]],
    [[...samples, allocated(0, MAIN, 9000), allocated(30, MAIN, 19000)], [4020, 30]],
    [samples, [30]],
    [[...samples, allocation(30, MAIN, 5000)], [4020, 30, 5000]],
    [[...samples, started(MAIN)], [4020, 30]],
    [[...samples, allocated(0, POOL, 4000)], [4020, 30]],
    [[allocation(0, VIRTUAL, 700)], [700]],
  ]) assert.deepEqual(weights(made(events, JDK)), expected);

  const first = made([...samples, allocated(0, MAIN, 4000)], { ...JDK, seconds: 5 });
  const next = (start) => made([allocated(0, MAIN, 8000), allocation(5, MAIN, 8007)], { ...JDK, start });
  assert.deepEqual(weights(join(first, next(1700000005))), [20, 30, 8007]);
  assert.deepEqual(weights(join(first, next(1700000060))), [20, 30, 7]);
  assert.deepEqual(list(first), ["2 50 bytes alloc"]);
  assert.match(fold(first).err, /left out 4000 bytes .* before the recording began/);
});

test("JFR: a live object or a malloc stands for the interval at which it was sampled", () => {
  const types = { "profiler.LiveObject": `${SAMPLE} allocationSize:long` };
  const live = (...more) => made([...[24, 600000].map((size) => ["profiler.LiveObject", 5000, MAIN, JAVA, size]), ...more], { types });
  assert.deepEqual(list(live(["jdk.ActiveSetting", "alloc", "0"])), [`2 ${524287 + 600000} bytes live`]);
  assert.deepEqual(fold(join(live(["jdk.ActiveSetting", "alloc", "1000"]), live())).lines, [`${RUN} ${2 * 601000}`]);
  assert.match(fold(live(...Array(1022).fill(["profiler.LiveObject", 5000, MAIN, JAVA, 8]))).err, /warning: .*only 1024 live objects/);
  const native = (interval) => made([["jdk.ActiveSetting", "nativemem", interval], ["profiler.Malloc", 5000, MAIN, JAVA, 24]],
    { types: { "profiler.Malloc": `${SAMPLE} size:long` } });
  assert.deepEqual(list(join(native("1000"), native("0"))), ["2 1024 bytes malloc"]);
});

const NATIVE = { types: { "profiler.Malloc": `${SAMPLE} address:long size:long`, "profiler.Free": `${SAMPLE} address:long` } };
const malloc = (time, thread, address, size) => ["profiler.Malloc", 5000 + time, thread, JAVA, address, size];
const free = (time, thread, address) => ["profiler.Free", 5000 + time, thread, 0, address];
const POOLED = "pool_😀;app.Shop$Cart.run";

test("JFR: native frees give what is held, in order of time across threads and chunks", () => {
  const input = join(made([malloc(0, MAIN, 16, 100), malloc(30, MAIN, 32, 7), malloc(10, POOL, 32, 900), cpu(0, MAIN, JAVA)], NATIVE),
    made([free(20, MAIN, 32), free(40, POOL, 64)], NATIVE));
  assert.deepEqual(fold(input, "--at", "peak").lines, [`${RUN} 100`, `${POOLED} 900`]);
  assert.deepEqual(fold(input, "--at", "end").lines, [`${RUN} 107`]);
  assert.deepEqual(fold(input, "--at", "end", "--time", "+0.005,+1").lines, [`${RUN} 7`]);
  assert.deepEqual(fold(input, "--event", "held", "--pids", "11").lines, [`${RUN} 107`]);
  assert.deepEqual(fold(input, "--event", "temporary").lines, [`${POOLED} 1`]);
  assert.deepEqual(fold(input, "--event", "held", "--timed").lines.slice(1),
    [`@0.000000;${RUN} 100`, `@0.010000;${POOLED} 900`, `@0.020000;${POOLED} -900`, `@0.030000;${RUN} 7`]);
  assert.match(fold(input, "--at", "end").err, /left out 1 free of a block that was not held/);
  assert.deepEqual(fold(input).lines, [`${RUN} 1`]);
  assert.deepEqual(fold(input, "--event", "malloc").lines, [`${RUN} 107`, `${POOLED} 900`]);
  assert.deepEqual(list(input).slice(1, 3), ["3 1007 bytes malloc", "- 1000 bytes held"]);
});

test("JFR: a sampled block is held at its interval, and without frees nothing is known to be held", () => {
  const events = [["jdk.ActiveSetting", "nativemem", "1000"], malloc(0, MAIN, 16, 24), malloc(1, POOL, 32, 5000)];
  const input = made([...events, free(2, MAIN, 32), free(3, MAIN, 64)], NATIVE);
  assert.deepEqual(fold(input, "--at", "end").lines, [`${RUN} 1000`]);
  assert.doesNotMatch(fold(input, "--at", "end").err, /not held/);
  assert.deepEqual(fold(input).lines, [`${RUN} 1000`, `${POOLED} 5000`]);
  assert.match(fold(input, "--event", "allocations").err, /no samples of the event/);
  assert.match(fold(made(events, NATIVE), "--at", "end").err, /--at needs a heap over time/);
  const process = (pid) => made([["jdk.JVMInformation", pid], ...events, free(2, MAIN, 32)], NATIVE);
  assert.match(fold(join(process(10), process(20)), "--at", "end").err, /several processes/);
});

test("JFR: a sleeping thread's samples count, and the main thread keeps its name", () => {
  const types = { "profiler.WallClockSleeping": `${SAMPLE} duration:long samplesCount:int` };
  const ended = { ...pools, "java.lang.Thread": [[MAIN, "java", 11, "DestroyJavaVM", 1]] };
  const input = made([["profiler.WallClockSleeping", 5000, MAIN, JAVA, 20, 3]], { types, pools: ended });
  assert.deepEqual(fold(input, "--timed").lines, ["000", "010", "020"].map((ms) => `@0.${ms}000;main;app.Shop$Cart.run 1`));
  assert.match(fold(made([cpu(0, MAIN, JAVA)], { isJdk: true, pools: ended })).out, /^DestroyJavaVM;/);
});

test("JFR: async-profiler's setting names the event of later chunks too", () => {
  const named = (name) => made([cpu(0, MAIN, JAVA), ["jdk.ActiveSetting", "event", name]]);
  assert.deepEqual(list(join(named("cache-misses"), one, named("itimer"))), ["2 2 samples cache-misses", "1 1 samples cpu"]);
});

test("JFR: times count from the earliest sample, in whichever chunk it is", () => {
  const input = join(
    made([cpu(500, MAIN, JAVA), cpu(0, MAIN, CUT)], { start: 1700000002 }),
    made([cpu(2000, MAIN, JAVA), cpu(-1000, MAIN, CUT)], { ticksPerSecond: 2000, firstId: 300 }));
  const ADD = "mä;app.Shop$Cart.add";
  for (const workers of ["1", "3"]) {
    assert.deepEqual(fold(input, "--timed", "--workers", workers).lines,
      [`@0.000000;${ADD} 1`, `@1.500000;${RUN} 1`, `@2.500000;${ADD} 1`, `@3.000000;${RUN} 1`]);
  }
  assert.deepEqual(fold(input, "--flamechart").lines.map((line) => line.slice(-5, -2)).sort(), ["add", "add", "run", "run"]);
  assert.deepEqual(fold(input, "--time", "+1,+2").lines, [`${RUN} 1`]);
  assert.deepEqual(fold(input, "--time", "22:13:21.5Z,22:13:22.2Z").lines, [`${ADD} 1`]);
  for (const view of ["--timeline", "--flamechart"]) assert.match(run("flame", [view], input).out, /Cart\.add/);
});

test("JFR: --time and --slice cut a wait at their bounds", () => {
  const input = made([["jdk.JavaMonitorEnter", 5000, MAIN, JAVA, 350], ["jdk.JavaMonitorEnter", 5050, POOL, JAVA, 1]]);
  assert.deepEqual(fold(input, "--time", "+0.3,+9").lines, [`${RUN} 50000000`]);
  assert.deepEqual(fold(input, "--slice", "100", "--comms", "^m").lines, [100, 100, 100, 50].map((ms, i) => `@0.${i}00000;${RUN} ${ms * 1e6}`));
});

test("JFR: truncated and missing stacks are noted", () => {
  const done = fold(made([cpu(0, MAIN, CUT), cpu(0, MAIN, 77), cpu(0, 77, JAVA)]), "--strict");
  assert.deepEqual(done.lines, ["[unknown];app.Shop$Cart.run 1", "mä 1", "mä;app.Shop$Cart.add 1"]);
  assert.match(done.err, /1 of 3 stacks are truncated.*stackdepth[^]*1 of 3 samples were recorded with no stack/);
});

test("JFR: what is whole in an unfinished or damaged file is kept, with a warning", () => {
  const open = join(made([cpu(0, MAIN, JAVA)], { isOpen: true }), Buffer.from([40, 33, 1]));
  const nameless = Buffer.from(one.subarray(0, -200)).fill(0, 16, 32);
  for (const [input, count, message] of [
    [open, 1, /unfinished; left out 3 bytes/], [join(open, one), 2, /left out 3 bytes/], [join(one, nameless), 1, /unfinished/],
    [join(nameless, one), 1, /unfinished/], [join(one, one.subarray(0, -1)), 1, /cut off/], [join(one, Buffer.alloc(5000, 7), one), 2, /no chunk starts here/],
    [made([["jdk.ExecutionSample", 1], cpu(0, MAIN, JAVA)]), 1, /shorter than its fields/],
    [made([["jdk.ThreadPark", 1, MAIN, JAVA, -1], cpu(0, MAIN, JAVA)]), 1, /negative/],
  ]) {
    const done = fold(input);
    assert.deepEqual(done.lines, [`${RUN} ${count}`]);
    assert.match(done.err, new RegExp(`warning: .*${message.source}`));
  }
  assert.match(fold(nameless).err, /before any names were written.*asprof stop/);
});

test("JFR: unknown types are skipped, and input past a limit is refused", () => {
  const types = { Inner: "a:double b:[]java.lang.String", Outer: "a:[]Inner b:[]long", Loop: "a:Loop" };
  const withPool = (more) => made([cpu(0, MAIN, JAVA)], { types, pools: { ...more, ...pools, ...more } });
  const outer = [1, [fields(Buffer.alloc(8, 255), ["x", "y"])], Array.from({ length: 66 }, (_, i) => 2n ** BigInt(i) - 1n)];
  assert.deepEqual(fold(withPool({ Outer: [outer] }), "--strict").lines, [`${RUN} 1`]);
  for (const [input, message] of [
    [withPool({ Loop: [[1, 0]] }), /stacks and names are damaged/],
    [withPool({ "jdk.types.StackTrace": [[JAVA, 0, Array(100001).fill(fields(1, 1, 0))]] }), /100,?000 frames/],
    [made([], { types: { Wide: "a:int ".repeat(4097) } }), /over 4,096 fields/],
    [Buffer.from(one).fill(0, 5, 6).fill(9, 7, 8), /version 0\.9 /],
  ]) {
    const done = fold(input);
    assert.equal(done.status, 2);
    assert.match(done.err, message);
  }
});
