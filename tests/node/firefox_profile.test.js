// The Firefox Profiler's JSON: made files of each layout, and what samply and Firefox write.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { gzipSync } = require("node:zlib");
const { findFirefox, makeProfile } = require("./firefox");
const { fold, buildId } = require("./made");
const { root, run, save, scratch, succeed } = require("./support");

const GECKO = fs.readFileSync(path.join(root, "testdata/firefox.json"), "utf8");
const APP = { path: "/lib/app", debugName: "app", breakpadId: `${"AB".repeat(16)}0`, codeId: buildId.toString("hex") };
const read = (profile, ...args) => fold(JSON.stringify(profile), ...args);
const lines = (profile, ...args) => read(profile, "--strict", ...args).lines;
const sum = (folded, part = "") => folded.filter((line) => line.includes(part)).reduce((total, line) => total + Number(line.split(" ").at(-1)), 0);

function refuses(done, message) {
  assert.equal(done.status, 2);
  assert.match(done.err, message);
}

/** One thread in the layout of VERSION. Stack N is the frames up to N. A frame is a name, an address in APP, or an object. */
function processed(version, frames, samples, library = APP) {
  frames = frames.map((frame) => (typeof frame === "number" ? { name: `0x${frame.toString(16)}`, address: frame } : frame.name ? frame : { name: frame }));
  const each = (get) => frames.map(get), file = each((frame) => (frame.file ? frames.length : null));
  const tables = {
    stackTable: { frame: each((_, i) => i), ...(version < 66 ? { prefix: each((_, i) => (i ? i - 1 : null)) } : { prefixOffset: each((_, i) => (i ? 1 : 0)) }) },
    frameTable: {
      func: each((_, i) => i), address: each((frame) => frame.address ?? -1), inlineDepth: each((frame) => frame.depth ?? 0), line: each((frame) => frame.line ?? null),
      ...(version >= 70 && { lib: each((frame) => (frame.address ? 0 : -1)) }),
    },
    funcTable: { name: each((_, i) => i), resource: each((frame) => (frame.address ? 0 : -1)), ...(version < 58 ? { fileName: file } : { source: file.map((at) => at && 0) }) },
    resourceTable: version < 70 ? { lib: [0] } : {},
  };
  const strings = { stringArray: [...each((frame) => frame.name), "src/a.c"] }, libs = { libs: [library] };
  return {
    meta: { version: 24, preprocessedProfileVersion: version, interval: 1, sampleUnits: { time: "ms", threadCPUDelta: "µs" } },
    ...(version >= 41 && libs),
    threads: [{ name: "app", pid: "5.1", tid: "6.1", samples, ...(version < 41 && libs), ...(version < 56 && strings), ...(version < 60 && tables) }],
    shared: { ...(version >= 56 && strings), ...(version >= 58 && { sources: { filename: [frames.length] } }), ...(version >= 60 && tables) },
  };
}

test("firefox: Gecko's form, with its keys in any order and as DevTools saved it", () => {
  const expected = ["DOM_Worker;(anonymous app.js:1:1);run app.js 1", "DOM_Worker;(anonymous app.js:1:1);run lib.js 1",
    "Parent_Process;XRE_main;Paint 2", "Parent_Process;XRE_main;PollWrapper 2"];
  const reversed = JSON.parse(GECKO, (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value));
  for (const bytes of [GECKO, gzipSync(GECKO), JSON.stringify(reversed), `{"label":"","profile":${GECKO}}`]) assert.deepEqual(fold(bytes, "--strict").lines, expected);
  assert.match(fold(GECKO).err, /left out 1 sample with no stack[^]*33% of the samples are of waiting threads/);
  assert.deepEqual(fold(GECKO, "--event", "cpu").lines, ["DOM_Worker;(anonymous app.js:1:1);run lib.js 500", "Parent_Process;XRE_main;Paint 900"]);
});

test("firefox: a sub-process's times count from its own start", () => {
  assert.deepEqual(fold(GECKO, "--time", "+0.0905,+0.0915").lines, ["DOM_Worker;(anonymous app.js:1:1);run app.js 1"]);
});

test("firefox: every layout of the processed form gives the same stacks", () => {
  for (const version of [24, 38, 41, 49, 56, 58, 60, 66, 70]) {
    const times = version < 50 ? { time: [5, 6, 8] } : { timeDeltas: [5, 1, 2] };
    const profile = processed(version, [0x110, { name: "outer", file: true, line: 3 }, { name: "inner", depth: 1, file: true, line: 9 }], { stack: [2, 0, 2], weight: null, ...times });
    assert.deepEqual(lines(profile), ["app;main 1", "app;main;outer;inner 2"], `version ${version}`);
    assert.deepEqual(lines(profile, "--no-inline", "--tid"), ["app-5/6;main 1", "app-5/6;main;outer 2"]);
    assert.deepEqual(lines(profile, "--time", "+0.0025,", "--srcline", "--all"), ["app;main;outer:a.c:3;inner:a.c:9_[i] 1"]);
  }
});

test("firefox: a return address belongs to its call, and is moved only once", () => {
  const samples = { stack: [0, 1], time: [0, 1] };
  assert.deepEqual(lines(processed(37, [0x200, 0x300], samples)), ["app;main;leaf 1", "app;work 1"]);
  assert.deepEqual(lines(processed(38, [0x200, 0x300], samples)), ["app;work 1", "app;work;leaf 1"]);
  const gecko = JSON.parse(GECKO);
  gecko.libs = [{ ...APP, start: 0x9000, end: 0x9800, offset: 0x100 }, { ...APP, path: "/lib/absent", codeId: "11", start: 0x1000, end: 0x2000, offset: 0 }];
  gecko.threads[0].stringTable = ["0x1010", "0x9100", "0x9200", "0x9800"];
  assert.deepEqual(read({ ...gecko, processes: [] }).lines, ["Parent_Process;[absent];main;[unknown] 2", "Parent_Process;[absent];main;leaf 2"]);
});

test("firefox: only the build that ran gives names, or else samply's .syms.json", () => {
  const profile = (library) => processed(49, [0x110, 0x210], { stack: [1], time: [0] }, library);
  const other = { ...APP, codeId: "99".repeat(20) };
  assert.match(read(profile(other)).err, /no names from \/lib\/app \(another build/);
  for (const library of [other, { ...APP, codeId: null }, { path: APP.path }]) assert.deepEqual(read(profile(library)).lines, ["app;[app];[app] 1"]);

  const symbols = (id) => JSON.stringify({
    string_table: ["UNKNOWN", "listed", "elsewhere"],
    data: [{ debug_name: "app", debug_id: id, symbol_table: [{ rva: 0x100, symbol: 1, frames: [{ function: 2 }, { function: 1 }] }], known_addresses: [[0x110, 0]] }],
  });
  const beside = (library, text) => {
    save("p.json.syms.json", text);
    return fold("", save("p.json.gz", gzipSync(JSON.stringify(profile(library)))));
  };
  const own = symbols("abababab-abab-abab-abab-abababababab");
  assert.deepEqual(beside(other, own).lines, ["app;listed;[app] 1"]);
  assert.deepEqual(beside(APP, own).lines, ["app;main;work 1"]);
  assert.deepEqual(beside(other, symbols("cbababab-abab-abab-abab-abababababab")).lines, ["app;[app];[app] 1"]);
  assert.match(beside(other, own.slice(0, -9)).err, /warning: .*p\.json\.syms\.json: the JSON is cut off; took no names/);
});

test("firefox: weights have the unit of their type", () => {
  const profile = (weightType, weight = [1.5, 2]) => processed(60, ["a", "b"], { stack: [0, 1], time: [0, 1.5], weight, weightType });
  assert.deepEqual(lines(profile("tracing-ms")), ["app;a 1500", "app;a;b 2000"]);
  assert.deepEqual(lines(profile("tracing-ms"), "--time", "+0.001,+0.002"), ["app;a 500", "app;a;b 500"]);
  assert.match(read(profile("bytes", [64, 0]), "--header").out, /bytes[^]*app;a 64\n$/);
  refuses(read(profile("bytes"), "--samples"), /does not say how many samples/);
  refuses(read(profile("joules")), /of the type `joules`/);
  refuses(read(profile("samples", [1, -1])), /negative weights/);
});

test("firefox: a wait of samply's fills its time, and is no CPU time", () => {
  const profile = processed(49, ["main", "sleep"], { stack: [0, 0, 1, 1], time: [0, 1, 2, 102], weight: [1, 1, 1, 100], threadCPUDelta: [700, 1000, 0, 0] });
  assert.deepEqual(lines(profile), ["app;main 2", "app;main;sleep 101"]);
  assert.deepEqual(lines(profile, "--time", "+0.0105,+0.0405"), ["app;main;sleep 30"]);
  assert.deepEqual(lines(profile, "--event", "cpu"), ["app;main 1000"]);
  profile.threads.push({ ...profile.threads[0], name: "CPU 0", processName: "CPU", pid: "0" });
  assert.equal(sum(lines(profile)), 103);
});

test("firefox: more CPU time than has passed is not offered", () => {
  const cycles = processed(49, ["main"], { stack: [0, 0, 0], time: [0, 1, 2], threadCPUDelta: [3000, 3000, 3000] });
  refuses(read(cycles, "--event", "cpu"), /samples/);
});

test("firefox: unknown versions and damage are refused by name", () => {
  const good = () => processed(70, ["a", "b"], { stack: [1], time: [0] });
  refuses(read({ meta: { preprocessedProfileVersion: 71 }, threads: [{ samples: { stack: ["new"] } }] }), /version 71 of the Firefox Profiler's processed format.* up to 70/);
  refuses(fold(GECKO.replace("34", "37")), /version 37 of Gecko's profile format.* up to 36/);
  refuses(fold(GECKO.replace("34", "4")), /version 4 of Gecko's profile format.* from 5/);
  refuses(fold(Buffer.from("\xdc\xdfJSLB\x01\0", "latin1")), /binary JsonSlabs form/);
  for (const [table, column, cells] of [["stackTable", "frame", [0, 2]], ["stackTable", "prefixOffset", [0, 2]], ["stackTable", "prefixOffset", [0]],
    ["samples", "stack", [2]], ["samples", "weight", [null]]]) {
    const profile = good();
    (profile.shared[table] ?? profile.threads[0][table])[column] = cells;
    refuses(read(profile), /the profile is damaged/);
  }
  const cut = fold(GECKO.slice(0, -60));
  assert.equal(sum(cut.lines), 4);
  assert.match(cut.err, /warning: .*cut off; kept what came before/);
});

/** `samply record` wants more of the kernel than perf does. Where it may not run, samply converts perf's recording. */
function recordWithSamply(program, output) {
  if (Number(fs.readFileSync("/proc/sys/kernel/perf_event_paranoid", "utf8")) <= 1) return succeed("samply", ["record", "-s", "-o", output, program]);
  const options = ["-q", "-N", "-e", "cpu-clock:u", "-F", "999", "--call-graph", "dwarf,2048", "--sample-cpu", "--switch-events", "-o", "split.data"];
  return run("perf", ["record", ...options, program]).status === 0 && succeed("samply", ["import", "-s", "-o", output, "split.data"]);
}

for (const linking of ["-pie", "-no-pie"])
  test(`firefox: samply shows the known split of a program linked with ${linking}`, { skip: run("samply", ["--version"]).status !== 0 && "samply is not installed" }, (t) => {
    const program = path.join(scratch, "split");
    succeed("cc", ["-O1", "-g", linking, "-Wl,--build-id", "-o", program, path.join(root, "tests/programs/split.c")]);
    if (!recordWithSamply(program, "split.json.gz")) return t.skip("perf may not record here");
    for (const event of ["samples", "cpu"]) {
      const folded = succeed("stackfold", ["--event", event, "split.json.gz"]).lines;
      const heavy = sum(folded, ";main;heavy;spin "), light = sum(folded, ";main;light;spin ");
      assert.ok(Math.abs(heavy / (heavy + light) - 0.75) < 0.05, folded.join("\n"));
      assert.ok(heavy + light > 0.9 * sum(folded), folded.join("\n"));
    }
  });

test("firefox: what Firefox writes has every sample, and the page's functions", { skip: !findFirefox() && "Firefox is not installed" }, () => {
  const page = save("page.html", `<script>function spin() { for (const end = Date.now() + 500; Date.now() < end;); }
    function outer() { spin(); } outer();</script>`);
  const output = path.join(scratch, "gecko.json"), profile = makeProfile();
  succeed("env", [`HOME=${profile}`, "MOZ_PROFILER_STARTUP=1", "MOZ_PROFILER_STARTUP_INTERVAL=10", `MOZ_PROFILER_SHUTDOWN=${output}`,
    findFirefox(), "--headless", "--no-remote", "--profile", profile, "--screenshot", path.join(scratch, "page.png"), `file://${page}`]);
  const count = (process) => process.threads.flatMap(({ samples }) => samples.data.filter((row) => row[samples.schema.stack] !== null)).length
    + process.processes.reduce((total, child) => total + count(child), 0);
  const folded = succeed("stackfold", [output]).lines;
  assert.equal(sum(folded), count(JSON.parse(fs.readFileSync(output, "utf8"))));
  assert.ok(folded.some((line) => /;outer\b.*;spin\b/.test(line)));
});
