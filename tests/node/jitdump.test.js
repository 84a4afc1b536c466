// JIT code named from made jitdumps.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const { run, save } = require("./support");
const { elf, join, numbers, USER, SAMPLE } = require("./writers");
const { MAIN, fold, app, check } = require("./made");

const MONOTONIC = 1, CODE = 0x5000;

/** Saves the dump of process 10. Each record is made by a function of the writers below. */
function saveDump(records, { bigEndian = false, flags = 0, mark = 0 } = {}) {
  const { u32, u64 } = numbers(bigEndian);
  const record = (kind, time, ...body) => join(u32(kind, join(body).length + 16), u64(time), body);
  const string = (text) => Buffer.from(`${text}\0`, "latin1");
  const writers = {
    load: (time, start, id, name) => record(0, time, u32(10, 10), u64(start, start, 0x100, id), string(name), Buffer.alloc(0x100)),
    move: (time, from, to, id) => record(1, time, u32(10, 10), u64(to, from, to, 0x100, id)),
    lines: (time, start, ...lines) => record(2, time, u64(start, lines.length), lines.map(([offset, line, file]) => [u64(start + offset), u32(line, 0), string(file)])),
    // The function's description counts from the end of its code. An unused table follows it.
    unwinding: (time, ...rules) => record(4, time, u64(68, 20, 0),
      u32(20, 0), Buffer.from("017a5200017810011b0c070890010000", "hex"), u32(20, 28, -0x100 - 32, 0x100), Buffer.from([0, ...rules]), Buffer.alloc(27 - rules.length)),
    other: (time) => record(4, time, Buffer.alloc(3)),
  };
  const bytes = join(u32(0x4a695444, 1, 40, 62, mark, 10), u64(0, flags), records(writers));
  save("root/jit-10.dump", bytes);
  if (process.env.FLAMEKIT_DUMP_SEEDS) fs.writeFileSync(`${process.env.FLAMEKIT_DUMP_SEEDS}/made-${bytes.length}`, bytes);
  return bytes;
}

const runtime = (event = { clock: MONOTONIC }) => app({ events: [event] }).mmap(10, 0x5000, 0x1000, 0, "//anon").mmap(10, 0x9000, 0x1000, 0, "/jit-10.dump");

// The fuzzer folds this recording with each dump that it makes up.
if (process.env.FLAMEKIT_WORK) {
  const recording = runtime();
  for (const second of [1, 3, 5, 7]) recording.at(second * 1e9).sample(10, [USER, CODE + 0x10, CODE + 0x110, MAIN]);
  fs.writeFileSync(`${process.env.FLAMEKIT_WORK}/samples.data`, recording.file());
}

test("jitdump: an address has the name that it had at the time, in either byte order", () => {
  for (const bigEndian of [false, true]) {
    saveDump(({ load, move, other }) => [load(2e9, CODE, 1, "first"), other(2e9), load(4e9, CODE, 2, "second"), move(6e9, CODE + 0x400, CODE, 1)], { bigEndian });
    const recording = runtime();
    for (const second of [1.5, 3, 3.5, 5, 7]) recording.at(second * 1e9).sample(10, [USER, CODE + 8, CODE + 16, MAIN]);
    const [unknown, first, second] = ["[perf-10.map]", "first", "second"].map((name) => `app;main;${name}_[j];${name}_[j]`);
    check(recording, ["--jit", "--flamechart"], [`${unknown} 1`, `${first} 2`, `${second} 1`, `${first} 1`]);
  }
});

test("jitdump: a child keeps the code that it was forked with, and exec drops it", () => {
  saveDump(({ load }) => [load(2e9, MAIN, 1, "first"), load(4e9, MAIN, 2, "second")]);
  const recording = runtime().at(3e9).fork(11, 10).at(5e9).sample(11, [USER, MAIN]).sample(10, [USER, MAIN]);
  recording.side(3, 1 << 13, 11, recording.u32(11, 11), Buffer.from("exec\0\0\0\0")).sample(11, [USER, MAIN]);
  check(recording, ["--pid"], ["app-10;second 1", "app-11;first 1", "exec-11;main 1"]);
});

test("jitdump: source lines, with and without the size of an ELF header", () => {
  for (const [shift, mark] of [[0, 0], [64, 0], [64, 0xdeadbeef]]) {
    saveDump(({ load, lines }) => [lines(2e9, CODE, [shift, 7, "/src/a.js"], [shift + 0x10, 8, "\xff"]), load(2e9, CODE, 1, "f"), load(2e9, CODE + 0x100, 2, "bare")], { mark });
    const recording = runtime().at(3e9).sample(10, [USER, CODE + 0x10, CODE + 0x10, CODE + 0x110]);
    check(recording, ["--srcline"], ["app;bare;f:a.js:7;f:a.js:8 1"]);
  }
});

test("jitdump: a function whose file name is garbled has no lines, and the others keep theirs", () => {
  for (const garbled of ["\x045A\x11", "5A\0\0\xf0#"]) {
    saveDump(({ load, lines }) => [
      lines(2e9, CODE, [64, 7, "/src/a.js\0\0\0"]), load(2e9, CODE, 1, "f"),
      lines(2e9, CODE + 0x100, [0, 3, garbled]), load(2e9, CODE + 0x100, 2, "g"),
    ], { mark: 0xdeadbeef });
    check(runtime().at(3e9).sample(10, [USER, CODE + 0x10, CODE + 0x150]), ["--srcline"], ["app;g;f:a.js:7 1"]);
  }
});

test("jitdump: ticks are converted with the recording's scale", () => {
  saveDump(({ load }) => [load(1e9, CODE, 1, "first"), load(3e9, CODE, 2, "second")], { flags: 1 });
  const recording = runtime({});
  recording.add(79, 0, recording.u64(4, 8, 2e9)).at(3.4e9).sample(10, [USER, CODE]).at(3.6e9).sample(10, [USER, CODE]);
  check(recording, [], ["app;first 1", "app;second 1"]);
});

test("jitdump: one on another clock gives no names, and says what to do", () => {
  saveDump(({ load }) => [load(1, CODE, 1, "first")]);
  const done = fold(runtime({}).sample(10, [USER, CODE]).file());
  assert.deepEqual(done.lines, ["app;[perf-10.map] 1"]);
  assert.match(done.err, /jit-10.dump has another clock.*perf record -k mono/);
});

test("jitdump: a cut keeps the whole records before it", () => {
  const whole = saveDump(({ load }) => [load(2e9, CODE, 1, "first"), load(2e9, CODE + 0x100, 2, "second")]);
  const recording = runtime().at(3e9).sample(10, [USER, CODE + 0x100, CODE]).file(), firstEnd = 40 + 56 + 6 + 0x100;
  for (const size of [0, 39, 40, 55, 100, firstEnd - 1, firstEnd, firstEnd + 17, whole.length - 1]) {
    save("root/jit-10.dump", whole.subarray(0, size));
    assert.deepEqual(fold(recording).lines, [`app;${size < firstEnd ? "[perf-10.map]" : "first"};[perf-10.map] 1`], `at ${size}`);
  }
});

/** A sample in code with no frame pointer that has moved the stack pointer, called from other code. */
function dwarfSample() {
  const recording = runtime({ clock: MONOTONIC, fields: SAMPLE.CHAIN | SAMPLE.REGS | SAMPLE.STACK, registers: 7 << 6 });
  const stack = [0, CODE + 0x110, 0, 0];
  return recording.at(3e9).sample(10, [], { rest: recording.u64(2, 0, 0x9000, CODE + 8, 32, ...stack, 32) });
}

test("jitdump: its unwinding records lead to the callers, and hold for one load each", () => {
  const MOVED_BY_8 = [0x44, 0x0e, 16], OUTERMOST = [0x07, 16];
  saveDump(({ load, unwinding }) => [unwinding(1, ...MOVED_BY_8), load(1, CODE, 1, "callee"), unwinding(1, ...OUTERMOST), load(1, CODE + 0x100, 2, "caller")]);
  check(dwarfSample(), [], ["app;caller;callee 1"]);
  assert.equal(fold(dwarfSample().file()).err, "");

  saveDump(({ load, unwinding }) => [unwinding(1, ...MOVED_BY_8), load(1, CODE + 0x100, 2, "caller"), load(1, CODE, 1, "callee")]);
  const done = fold(dwarfSample().file());
  assert.deepEqual(done.lines, ["app;callee 1"]);
  assert.match(done.err, /note: .*100.0% of the samples have stacks that end early/);
});

test("jitdump: the files of `perf inject --jit` are known, though it makes up their generation", () => {
  const file = save("jitted-10-1.so", elf([{ name: "compiled", start: 0x100, size: 0x100 }])), { dev, ino } = fs.statSync(file);
  const identity = { major: dev >> 8 & 0xfff, minor: dev & 0xff | dev >> 12 & 0xfff00, inode: ino, generation: 1 };
  const recording = app().mmap2(10, CODE, 0x100, 0x100, file, identity).sample(10, [USER, CODE + 8]);
  assert.deepEqual(run("stackfold", [], recording.file()).lines, ["app;compiled 1"]);
});
