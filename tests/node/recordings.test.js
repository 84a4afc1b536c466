// Recordings that are joined, long, or cut to several ranges of time.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { gzipSync } = require("node:zlib");
const { save } = require("./support");
const { elf, join, USER } = require("./writers");
const { BASE, MAIN, WORK, LEAF, buildId, fold, app, check } = require("./made");

test("recordings: joined with cat, they are summed in any form", () => {
  const first = app().sample(10, [USER, MAIN], { period: 3 });
  const second = app({ bigEndian: true }).comm(10, "other").sample(10, [USER, WORK], { period: 4 });
  for (const forms of ["file file file", "pipe pipe pipe", "file pipe file", "pipe file pipe"]) {
    const bytes = join(forms.split(" ").map((form, i) => (i % 2 ? second : first)[form]()));
    for (const done of [fold(bytes, "--strict"), fold(gzipSync(bytes), "--strict"), fold("", "--strict", save("joined", bytes))])
      assert.deepEqual(done.lines, ["app;main 6", "other;work 4"], `${forms}: ${done.err}`);
  }
});

test("recordings: other bytes after the end are a warning", () => {
  const done = fold(join(app().sample(10, [USER, MAIN]).file(), Buffer.from("app;main 5\n")));
  assert.deepEqual(done.lines, ["app;main 1"]);
  assert.match(done.err, /warning: .*skipped 11 bytes after the recording's end/);
});

test("recordings: several --time ranges keep their union, and an overlap counts once", () => {
  const recording = app();
  [MAIN, WORK, LEAF, MAIN].forEach((address, i) => recording.at((2 + i) * 1e9).sample(10, [USER, address]));
  check(recording, ["--time", "4.5,", "--time", "+0,+0.5"], ["app;main 2"]);
  check(recording, ["--time", "3,4", "--time", "3.5,4.5"], ["app;leaf 1", "app;work 1"]);

  const waits = app({ events: [{ name: "context-switches" }] }).at(2e9).sample(10, [USER, MAIN]).side(14, 1 << 13, 10).at(9e9).side(14, 0, 10);
  check(waits, ["--off-cpu", "--time", "3,5", "--time", "4,6", "--time", "8,20"], ["app;main 4000000"]);
});

test("recordings: maps at descending addresses", () => {
  const recording = app();
  for (let i = 30000; i > 0; i--) recording.mmap(10, BASE + i * 0x1000, 0x1000, 0, i === 777 ? "/lib/app" : "/lib/absent");
  check(recording.sample(10, [USER, WORK + 777 * 0x1000, WORK + 778 * 0x1000, MAIN]), [], ["app;main;[absent];work 1"]);
});

test("recordings: on any machine, a container's file is told from the host's by where its code lies", () => {
  const ran = (size, major) => app().mmap2(10, BASE, size, 0, "/lib/app", { major, minor: 50, inode: 1 }).buildId("/lib/app", buildId).sample(10, [USER, MAIN]).file();
  assert.deepEqual(fold(ran(0x1000, 0)).lines, ["app;main 1"]);
  assert.deepEqual(fold(ran(0x3000, 8)).lines, ["app;main 1"]);
  const done = fold(ran(0x3000, 0));
  assert.deepEqual(done.lines, ["app;[app] 1"]);
  assert.match(done.err, /no names from \/lib\/app \(another file ran/);
  const own = save("image/app", elf([{ name: "contained", start: 0x100, size: 0x100 }], { buildId: Buffer.alloc(20, 8) }));
  assert.deepEqual(fold(ran(0x3000, 0), "--binary", own).lines, ["app;contained 1"]);
});
