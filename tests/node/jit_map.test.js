// JIT code named from made perf maps, which have no times.
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { root, save, scratch, seeded } = require("./support");
const { USER } = require("./writers");
const { MAIN, fold, app, check } = require("./made");

const CODE = 0x10000, UNKNOWN = "[perf-10.map]";
const slot = (number) => CODE + number * 0x100;
const line = (start, name, size = 0x100) => `${start.toString(16)} ${size.toString(16)} ${name}\n`;
const saveMap = (...lines) => save("root/tmp/perf-10.map", lines.flat().join(""));
const runtime = () => app().mmap(10, CODE, 0x100000, 0, "//anon");

/** Functions that each have memory of their own, so that a sample in one tells the time. */
const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const marks = (from, to) => range(from, to).map((i) => line(slot(i), "mark"));
const pass = (recording, from, to) => range(from, to).reduce((done, i) => done.sample(10, [USER, slot(i)]), recording);

test("JIT map: an address has the name of its time, and none while that is in doubt", () => {
  saveMap(line(CODE, "first"), marks(1, 40), line(CODE, "second"), marks(40, 80), line(CODE, "third"), marks(80, 90));
  const recording = runtime();
  for (const [from, to] of [[1, 5], [5, 40], [40, 45], [45, 90]]) pass(recording, from, to).sample(10, [USER, CODE + 8, MAIN]);
  check(recording, ["--flamechart", "--focus", "main"], ["first", UNKNOWN, "second", "third"].map((name) => `app;main;${name} 1`));
  assert.match(fold(recording.file()).err, /note: .* 1.1% of the weight passes through addresses that the JIT used for several/);
});

test("JIT map: code is gone once a part of it is overwritten", () => {
  saveMap(line(CODE, "old", 0x200), line(CODE, "front"), marks(2, 3), line(slot(1), "back"));
  check(pass(runtime(), 2, 3).sample(10, [USER, slot(1)]), [], ["app;back 1", "app;mark 1"]);
});

test("JIT map: the same name twice leaves no doubt, and a choice that no sample settles does", () => {
  saveMap(line(CODE, "same"), line(CODE, "same"), line(slot(1), "a"), line(slot(1), "b"), line(slot(1), "a"));
  check(runtime().sample(10, [USER, slot(1), CODE + 8]), [], [`app;same;${UNKNOWN} 1`]);
});

/** Sixteen callers are replaced again and again. Each stack ends in a mark that says which ran. */
function churn() {
  const random = seeded(5), recording = runtime(), held = range(0, 16), lines = held.map((i) => line(slot(i), `f${i}`)), truth = [];
  for (let i = 16; i < 3000; i++) {
    if (i % 20 === 0) lines.push(line(slot(i / 20 % 16), `f${held[i / 20 % 16] = i}`));
    lines.push(line(slot(i), "mark"));
    const caller = Math.floor(random() * 16);
    for (let repeat = 0; repeat < 6; repeat++) {
      recording.sample(10, [USER, repeat % 2 ? MAIN : slot(i), slot(caller) + 8, MAIN]);
      truth.push(`f${held[caller]}`);
    }
  }
  return { recording, lines, truth };
}

function judge(stacks, truth) {
  const names = stacks.map((stack) => stack.split(";")[2]);
  assert.equal(names.length, truth.length);
  assert.deepEqual(names.filter((name, i) => name !== truth[i] && name !== UNKNOWN), []);
  assert.ok(names.filter((name) => name === UNKNOWN).length < truth.length / 20);
}

const { recording, lines, truth } = churn();

test("JIT map: no name is wrong, with any number of workers", () => {
  saveMap(lines);
  const expected = fold(recording.file(), "--flamechart", "--workers", "1").lines;
  judge(expected, truth);
  check(recording, ["--flamechart", "--workers", "5"], expected);
  // This keeps each address as a location of its own.
  check(recording, ["--flamechart", "--stitch"], expected);
});

test("JIT map: it may still grow while a recording comes down a pipe", async () => {
  const map = saveMap(lines.slice(0, 16)), bytes = recording.pipe(), tail = bytes.length - 100;
  const stackfold = path.join(process.env.FLAMEKIT_BIN ?? path.join(root, "bin"), "stackfold");
  const child = spawn(stackfold, ["-q", "--flamechart", "--symfs", path.join(scratch, "root")]), output = [];
  child.stdout.on("data", (part) => output.push(part));
  await new Promise((taken) => child.stdin.write(bytes.subarray(0, tail), taken));
  fs.appendFileSync(map, lines.slice(16).join(""));
  child.stdin.end(bytes.subarray(tail));
  assert.deepEqual(await once(child, "close"), [0, null]);
  judge(String(Buffer.concat(output)).trim().split("\n"), truth);
});
