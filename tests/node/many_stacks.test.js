// Recordings with so many distinct stacks that fold keeps them in a stack log.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { save, seeded } = require("./support");
const { join, USER } = require("./writers");
const { BASE, app, fold } = require("./made");

const ABSENT = 0x900000, GONE = 0xa00000;
const CODE = [["main", BASE + 0x100], ["work", BASE + 0x200], ["leaf", BASE + 0x300]];
const NAMELESS = [["[absent]", ABSENT], ["[gone]", GONE]];

/** A recording of three threads, and each sample's names and period. A stack goes on from a part of its thread's last one. */
function make(seed, count) {
  const random = seeded(seed), below = (limit) => Math.floor(random() * limit);
  const recording = app().mmap(10, ABSENT, 0x1000, 0, "/lib/absent").mmap(10, GONE, 0x1000, 0, "/lib/gone").fork(11, 10).fork(74, 10).comm(74, "app2");
  const threads = [{ tid: 10, comm: "app" }, { tid: 11, comm: "app" }, { tid: 74, comm: "app2" }].map((thread) => ({ ...thread, frames: [] }));
  const samples = Array.from({ length: count }, () => {
    const { tid, comm, frames } = threads[below(3)], period = 1 + below(9);
    frames.length = Math.max(0, Math.min(frames.length, 12) - below(5));
    for (let added = below(50) ? 1 + below(4) : 0; added; added--) {
      const [name, start] = below(40) ? CODE[below(3)] : NAMELESS[below(2)];
      frames.push({ name, address: start + 1 + below(0xf0) });
    }
    recording.sample(tid, [USER, ...frames.map(({ address }) => address).reverse()], { period });
    return { comm, names: frames.map(({ name }) => name), period };
  });
  return { recording, samples };
}

const total = (samples) => samples.reduce((sum, { period }) => sum + period, 0);

function folded(samples, spell = ({ comm, names }) => [comm, ...names].join(";")) {
  const sums = new Map();
  for (const sample of samples) sums.set(spell(sample), (sums.get(spell(sample)) ?? 0) + sample.period);
  return [...sums.keys()].sort().map((stack) => `${stack} ${sums.get(stack)}`);
}

const many = make(1, 24000), few = make(2, 50);
const file = many.recording.file();

test("many stacks: each weight is on its stack, in order, with any number of workers", () => {
  for (const workers of ["1", "2", "5"]) assert.deepEqual(fold(file, "--workers", workers).lines, folded(many.samples));
});

test("many stacks: one that is left with no frame is [unknown]", () => {
  assert.ok(many.samples.some(({ names }) => !names.length));
  assert.deepEqual(fold(file, "--no-comm").lines, folded(many.samples, ({ names }) => names.join(";") || "[unknown]"));
});

test("many stacks: a file with no names gets the weight of the stacks that pass through it", () => {
  const { err } = fold(file);
  for (const name of ["absent", "gone"]) {
    const share = (100 * total(many.samples.filter(({ names }) => names.includes(`[${name}]`)))) / total(many.samples);
    assert.ok(err.includes(`/lib/${name} (not found, in ${share.toFixed(1)}%)`), err);
  }
});

test("many stacks: joined recordings add up, and so does the header", () => {
  for (const parts of [[many], [many, few], [few, many], [many, many]]) {
    const samples = parts.flatMap((part) => part.samples);
    const joined = save("joined.data", join(parts.map((part) => (part === many ? file : part.recording.file()))));
    const [header, ...lines] = fold("", "--header", joined).lines;
    assert.deepEqual(lines, folded(samples));
    assert.match(header, new RegExp(`samples=${samples.length}\\b.*total=${total(samples)}\\b`));
  }
});

test("many stacks: no weight is lost when they repeat for long enough to go back to a profile", () => {
  const recording = app(), times = 1400, depth = 3000;
  recording.records = [...many.recording.records];
  for (const leaf of [0x110, 0x210]) recording.sample(10, [USER, ...Array(depth).fill(BASE + leaf)], { period: 3 }).add(68, 0);
  const repeated = recording.records.splice(-4);
  for (let i = 0; i < times; i++) recording.records.push(...repeated);
  const deep = (name) => ({ comm: "app", names: Array(depth).fill(name), period: 3 * times });
  const samples = [...many.samples, deep("main"), deep("work")];
  const [header, ...lines] = fold(recording.pipe(), "--header").lines;
  assert.deepEqual(lines, folded(samples));
  assert.match(header, new RegExp(`samples=${many.samples.length + 2 * times}\\b.*total=${total(samples)}\\b`));
});

test("many stacks: filters and several inputs see all of them", () => {
  const path = save("many.data", file);
  assert.deepEqual(fold("", path, path).lines, folded([...many.samples, ...many.samples]));
  assert.deepEqual(fold(file, "--focus", "gone").lines, folded(many.samples.filter(({ names }) => names.includes("[gone]"))));
});
