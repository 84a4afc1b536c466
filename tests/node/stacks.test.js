// Stacks that need hardware or a perf that the machine running the tests may lack.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { save } = require("./support");
const { elf, KERNEL, USER, SAMPLE } = require("./writers");
const { BASE, TEXT, MAIN, WORK, LEAF, fold, app, check } = require("./made");

save("root/lib/arm", elf([
  { name: "main", start: 0x100, size: 0x100 },
  { name: "work", start: 0x200, size: 0x100, cfi: [0x0e, 32, 0x80 | 29, 4, 0x80 | 30, 3] },
  { name: "leaf", start: 0x300, size: 0x100, cfi: [0] },
], { machine: 183 }));

const arm = (event) => app({ arch: "aarch64", events: [event] }).mmap(10, BASE, 0x1000, 0, "/lib/arm");

test("stacks: on arm64 the link register gives the caller of a leaf with no frame", () => {
  const signed = BigInt(WORK) | (0x2an << 48n);
  for (const [chain, link, expected] of [
    [[USER, LEAF, MAIN], signed, "main;work;leaf"],
    [[KERNEL, TEXT + 0x110n, USER, LEAF, MAIN], WORK, "main;work;leaf;schedule"],
    [[USER, LEAF, WORK, MAIN], WORK, "main;work;leaf"],
    [[USER, LEAF], WORK, "work;leaf"],
    [[USER, LEAF, MAIN], 0, "main;leaf"],
    // The register is stale in a function that has saved it, and of no use in one with no rules.
    [[USER, WORK, MAIN], LEAF, "main;work"],
    [[USER, MAIN], LEAF, "main"],
  ]) {
    const recording = arm({ fields: SAMPLE.CHAIN | SAMPLE.REGS, registers: 1n << 30n });
    check(recording.sample(10, chain, { rest: recording.u64(2, link) }), [], [`app;${expected} 1`]);
  }
});

test("stacks: chains that reach the kernel's limit get a note with its remedy", () => {
  const chain = (depth) => [KERNEL, TEXT + 0x110n, USER, ...Array(depth - 1).fill(WORK)];
  for (const [limit, depths, note] of [
    [0, [127, 127, 126, 3], /note: .*50\.0% of the samples have stacks that reach the limit of 127 frames.*kernel\.perf_event_max_stack/],
    [0, [126, 3], /^$/],
    [0, [127, 131], /^$/],
    [20, [20, 19, 19, 3], /25\.0% .* limit of 20 frames.*a higher max-stack/],
    [200, [127, 3], /^$/],
  ]) {
    const recording = app(), attr = recording.attr(recording.events[0]);
    attr.writeUInt16LE(limit, 108); // sample_max_stack
    recording.attr = () => attr;
    for (const depth of depths) recording.sample(10, chain(depth));
    assert.match(fold(recording.file()).err, note);
  }
});

test("stacks: an LBR leaf is the sampled address, not its function's first byte", () => {
  const recording = app({ events: [{ fields: SAMPLE.CHAIN | SAMPLE.BRANCHES, branchType: 1 << 11 }] }).mmap(10, 0x1000, 0x1000, 0, "/lib/absent");
  recording.sample(10, [USER, 0x1234], { rest: recording.u64(1, MAIN, 0x1200, 0) });
  check(recording, ["--addrs"], ["app;main;[absent <234>] 1"]);
});

test("stacks: samples of --off-cpu may have the pid and tid either way round", () => {
  const recording = app({ events: [{ name: "offcpu-time", fields: SAMPLE.CHAIN | SAMPLE.RAW }] }).thread(10, 12);
  for (const ids of [[10, 12], [12, 10]]) recording.sample(0, [], { rest: [recording.u32(52, ...ids), recording.u64(9e6, 2, USER, WORK, 0), recording.u32(0)] });
  check(recording, ["--off-cpu", "--tid"], ["app-10/12;work 18000"]);
});

test("stacks: a process keeps its maps while a thread lives, and for a while after", () => {
  const recording = app().fork(11, 10).thread(11, 12).exit(11).fork(13, 10).exit(13).sample(13, [USER, WORK]);
  for (let pid = 100; pid < 1200; pid++) recording.fork(pid, 10).exit(pid);
  recording.add(9, 2, recording.u64(1, 0), recording.u32(11, 12), recording.u64(recording.time++, 1, 2, USER, MAIN)).sample(13, [USER, WORK]);
  check(recording, ["--pid"], ["app-11;main 1", "app-13;[unknown] 1", "app-13;work 1"]);
});

test("stacks: equal callers are reused only from a process with the same maps", () => {
  // 74 and 10 have the same low bits, so they take turns in one place of the decoder's table.
  const recording = app().fork(11, 10).fork(74, 10).mmap(74, BASE + 0x200, 0x100, 0x300, "/lib/app");
  const expected = new Map(), workIs = { 10: "work", 11: "work", 74: "leaf" };
  let seed = 1, path = [];
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let i = 0; i < 6000; i++) {
    if (i === 3100) {
      recording.mmap(11, BASE + 0x200, 0x100, 0x100, "/lib/app");
      workIs[11] = "main";
    }
    path = path.slice(0, Math.max(0, path.length - below(4)));
    for (let more = Math.max(below(4), path.length ? 0 : 1); more > 0; more--) path.push([MAIN, WORK, LEAF][below(3)]);
    const pid = [10, 10, 11, 74][below(4)], inKernel = !below(5), chain = [...path].reverse();
    if (!below(9)) chain.splice(below(chain.length), 0, USER);
    recording.sample(pid, [...(inKernel ? [KERNEL, TEXT + 0x110n] : []), USER, ...chain]);
    const names = path.map((address) => ({ [MAIN]: "main", [WORK]: workIs[pid], [LEAF]: "leaf" })[address]);
    const stack = ["app", ...names, ...(inKernel ? ["schedule"] : [])].join(";");
    expected.set(stack, (expected.get(stack) ?? 0) + 1);
  }
  check(recording, [], [...expected.keys()].sort().map((stack) => `${stack} ${expected.get(stack)}`));
});
