// slow: records with the JDK, and compares with what its own `jfr print` reads.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const { root, scratch, run, succeed } = require("./support");

const skip = run("jfr", ["version"]).status !== 0 && "java is not installed";
const nanoseconds = (span) => Math.round(Number(span.match(/^PT([\d.]+)S$/)[1]) * 1e9);
const EVENTS = {
  cpu: { "jdk.ExecutionSample": () => 1 },
  alloc: { "jdk.ObjectAllocationSample": (values) => values.weight },
  "alloc-tlab": { "jdk.ObjectAllocationInNewTLAB": (values) => values.tlabSize, "jdk.ObjectAllocationOutsideTLAB": (values) => values.allocationSize },
  lock: { "jdk.JavaMonitorEnter": (values) => nanoseconds(values.duration) },
  park: { "jdk.ThreadPark": (values) => nanoseconds(values.duration) },
};

/** Two runs in one file, the later one first. */
function record() {
  succeed("javac", ["-d", ".", `${root}/tests/programs/Busy.java`]);
  const settings = "settings=profile,jdk.ObjectAllocationInNewTLAB#enabled=true,jdk.ObjectAllocationOutsideTLAB#enabled=true";
  for (const name of ["early", "late"]) succeed("java", [`-XX:StartFlightRecording=filename=${name}.jfr,${settings}`, "Busy"]);
  fs.writeFileSync(`${scratch}/both.jfr`, Buffer.concat(["late", "early"].map((name) => fs.readFileSync(`${scratch}/${name}.jfr`))));
  const types = Object.values(EVENTS).flatMap(Object.keys).join();
  return ["early", "late"].flatMap((name) =>
    JSON.parse(succeed("jfr", ["-J-Dfile.encoding=UTF-8", "-J-Dstdout.encoding=UTF-8", "print", "--json", "--stack-depth", "64", "--events", types, `${name}.jfr`]).out).recording.events);
}

const functionOf = ({ method }) => `${method.type.name.replaceAll("/", ".").replace(/[+.](0x\w+).*/, "/$1")}.${method.name}`;
const framesOf = (values) => values.stackTrace?.frames ?? [];

function stackOf(values) {
  const thread = values.sampledThread ?? values.eventThread;
  return [(thread?.javaName || thread?.osName || "[unknown]").replaceAll(" ", "_"), ...framesOf(values).map(functionOf).reverse()].join(";");
}

const pairsOf = ({ lines }) => lines.map((line) => line.split(/ (?=\d+$)/)).map(([stack, weight]) => [stack, Number(weight)]);

function sum(pairs) {
  const sums = new Map();
  for (const [key, weight] of pairs) sums.set(key, (sums.get(key) ?? 0) + weight);
  return sums;
}

test("JFR: every stack, the top ten and the times equal those of jfr print", { skip }, () => {
  const printed = record();
  for (const [event, weighers] of Object.entries(EVENTS)) {
    // Only in the threads that Busy starts does every sample of allocations lie within the recording.
    const isCompared = ([stack]) => event !== "alloc" || /^(cruncher|allocator|locker)/.test(stack);
    const samples = printed.filter(({ type }) => weighers[type]).map(({ type, values }) => [stackOf(values), weighers[type](values)]).filter(isCompared);
    const ours = sum(pairsOf(succeed("stackfold", ["--strict", "--event", event, "both.jfr"])).filter(isCompared));
    // The JDK turns ticks into nanoseconds in floating point.
    const slack = event === "lock" || event === "park" ? 2 * samples.length : 0;
    assert.ok(samples.length, event);
    assert.deepEqual([...ours.keys()].sort(), [...sum(samples).keys()].sort());
    for (const [stack, weight] of sum(samples)) assert.ok(Math.abs(ours.get(stack) - weight) <= slack, `${event}: ${stack}`);
  }

  const cpu = printed.filter(({ type }) => EVENTS.cpu[type]).map(({ values }) => values);
  const selves = sum(cpu.map((values) => [functionOf(framesOf(values)[0]), 1]));
  const [heading, ...rows] = succeed("foldtop", ["--to", "tsv", "--limit", "10", "both.jfr"]).lines.map((line) => line.split("\t"));
  const top = rows.map((row) => [row[heading.indexOf("name")], Number(row[heading.indexOf("self")])]).filter(([, self]) => self);
  assert.deepEqual(top.map(([, self]) => self), [...selves.values()].sort((a, b) => b - a).slice(0, 10));
  for (const [name, self] of top) assert.equal(selves.get(name), self, name);

  const dates = cpu.map((values) => Date.parse(values.startTime)).sort((a, b) => a - b);
  const timed = succeed("stackfold", ["--timed", "both.jfr"]);
  assert.equal(timed.lines.length, dates.length);
  timed.lines.forEach((line, i) => assert.ok(Math.abs(parseFloat(line.slice(1)) * 1000 - (dates[i] - dates[0])) < 1.5, line));
  assert.match(timed.err, new RegExp(` ${cpu.filter((values) => values.stackTrace.truncated).length} of ${cpu.length} stacks are truncated`));
  assert.match(succeed("stackfold", ["--time", "+9999,", "both.jfr"]).err, new RegExp(`all ${cpu.length} samples are outside`));
  assert.match(succeed("stackfold", ["--srcline", "--comms", "é中", "both.jfr"]).out, /;Busy\.crunch:Busy\.java:1[01] /);
});

test("JFR: a recording that starts late has only its own allocations", { skip }, () => {
  succeed("java", ["-Xmx64m", `${root}/tests/programs/History.java`, "one.jfr", "two.jfr"]);
  for (const name of ["one.jfr", "two.jfr"]) {
    const threads = sum(pairsOf(succeed("stackfold", ["--event", "alloc", name])).map(([stack, weight]) => [stack.split(";")[0], weight]));
    for (const thread of ["main", "young"]) assert.ok(Math.abs(threads.get(thread) - 100e6) < 10e6, `${name}: ${thread} ${threads.get(thread)}`);
  }
});

test("JFR: the recipe runs, and a cut file gives what was flushed", { skip }, () => {
  fs.copyFileSync(`${root}/tests/programs/Busy.java`, `${scratch}/Busy.java`);
  const [, recipe] = fs.readFileSync(`${root}/docs/recipes.md`, "utf8").match(/^## Java\n[^]*?```bash\n([^]*?)```/m);
  const { out } = succeed("bash", ["-eo", "pipefail", "-c", recipe]);
  for (const expected of [/ bytes +alloc\n/, /Busy\.contend/, /Busy\.java:1[01]\n/]) assert.match(out, expected);
  assert.match(fs.readFileSync(`${scratch}/java.svg`, "utf8"), /<title>Busy\.crunch \(\d+ samples/);
  assert.match(fs.readFileSync(`${scratch}/allocated.svg`, "utf8"), /<title>class=byte\[\] \([\d,]+ bytes/);

  const cut = succeed("stackfold", ["--event", "alloc"], fs.readFileSync(`${scratch}/app.jfr`).subarray(0, -1));
  const whole = new Set(succeed("stackfold", ["--event", "alloc", "app.jfr"]).lines.map((line) => line.replace(/\d+$/, "")));
  assert.match(cut.err, /warning: .*cut off/);
  assert.ok(cut.lines.length);
  for (const line of cut.lines) assert.ok(whole.has(line.replace(/\d+$/, "")), line);
});

test("JFR: I/O and throws equal those of jfr print, and the program's own amounts", { skip }, () => {
  const bytes = (values) => values.bytesRead ?? values.bytesWritten;
  const time = (values) => nanoseconds(values.duration);
  const calls = { "file-read": "FileRead", "file-write": "FileWrite", "file-force": "FileForce", "socket-read": "SocketRead", "socket-write": "SocketWrite" };
  const settings = Object.values(calls).map((type) => `jdk.${type}#threshold=0ms`);
  succeed("javac", ["-d", ".", `${root}/tests/programs/Transfers.java`]);
  succeed("java", [`-XX:StartFlightRecording=filename=io.jfr,jdk.JavaExceptionThrow#enabled=true,${settings}`, "Transfers"]);
  const printed = JSON.parse(succeed("jfr", ["print", "--json", "--stack-depth", "64", "--events", "File*,Socket*,JavaErrorThrow", "io.jfr"]).out).recording.events;
  const ours = (event) => sum(pairsOf(succeed("stackfold", ["--strict", "--event", event, "io.jfr"])));
  const cases = Object.entries(calls).flatMap(([event, type]) => [[event, type, time], ...(type === "FileForce" ? [] : [[`${event}-bytes`, type, bytes]])]);
  for (const [event, name, weigh] of [...cases, ["errors", "JavaErrorThrow", () => 1]]) {
    const samples = printed.filter(({ type }) => type === `jdk.${name}`).map(({ values }) => [stackOf(values), weigh(values)]);
    const folded = ours(event);
    assert.ok(samples.length, event);
    for (const stack of new Set([...folded.keys(), ...sum(samples).keys()]))
      assert.ok(Math.abs((folded.get(stack) ?? 0) - sum(samples).get(stack)) <= (weigh === time ? 2 * samples.length : 0), `${event}: ${stack}`);
  }
  const under = (event, pattern) => [...ours(event)].filter(([stack]) => pattern.test(stack)).reduce((total, [, weight]) => total + weight, 0);
  assert.equal(under("file-read-bytes", /drain/), 5000);
  assert.equal(under("socket-read-bytes", /drain/), 700);
  assert.equal(under("exceptions", /fail;java.lang.AssertionError/), 3);
  assert.equal(under("exceptions", /fail;java.lang.IllegalStateException/), 7);
});
