// A small made program and kernel, and the helpers for folding made recordings of them.
const assert = require("node:assert/strict");
const path = require("node:path");
const { run, save, scratch } = require("./support");
const { Recording, elf } = require("./writers");

const BASE = 0x7f0000, TEXT = 0xffffffff81000000n;
const MAIN = BASE + 0x110, WORK = BASE + 0x210, LEAF = BASE + 0x310;
const buildId = Buffer.alloc(20, 7);
save("root/lib/app", elf([
  { name: "main", start: 0x100, size: 0x100 },
  { name: "work", start: 0x200, size: 0x100 },
  { name: "leaf", start: 0x300, size: 0x100 },
], { buildId }));
const kallsyms = save("kallsyms", [
  "ffffffff81000000 T _text", "ffffffff81000100 T schedule", "ffffffff81000200 t sys_read", "ffffffff81000300 T _etext",
  "ffffffffc0001000 t nat_in\t[nf_nat]", "ffffffffc0001080 t nat_out\t[nf_nat]", "",
].join("\n"));

const fold = (bytes, ...args) => run("stackfold", ["--symfs", path.join(scratch, "root"), "--kallsyms", kallsyms, ...args], bytes);
const app = (options) => new Recording(options).mmap(-1, TEXT, 0x1000, TEXT, "[kernel.kallsyms]_text").comm(10, "app").mmap(10, BASE, 0x1000, 0, "/lib/app");

/** Checks the recording as a file and as a pipe. */
function check(recording, args, expected) {
  for (const bytes of [recording.file(), recording.pipe()]) {
    const done = fold(bytes, "--strict", ...args);
    assert.deepEqual(done.lines, expected, done.err);
  }
}

module.exports = { BASE, TEXT, MAIN, WORK, LEAF, buildId, fold, app, check };
