const assert = require("node:assert/strict");
const { test } = require("node:test");
const { gunzipSync, gzipSync } = require("node:zlib");
const { run, save, succeed } = require("./support");
const { Recording, elf, join, text, KERNEL, USER, DEFERRED, SAMPLE } = require("./writers");
const { BASE, TEXT, MAIN, WORK, LEAF, buildId, fold, app, check } = require("./made");

test("perf.data: both byte orders, any attr size, and gzip", () => {
  for (const options of [{}, { bigEndian: true }, { attrSize: 96 }, { attrSize: 200, bigEndian: true }]) {
    const recording = app(options).sample(10, [KERNEL, TEXT + 0x210n, USER, WORK, MAIN], { period: 5 });
    check(recording, ["--tag", "--tid"], ["app-10/10;main_[.];work_[.];sys_read_[k] 5"]);
    assert.deepEqual(fold(gzipSync(recording.file())).lines, ["app;main;work;sys_read 5"]);
  }
});

test("perf.data: records are ordered by time across a round's end", () => {
  const recording = app().at(2e9 + 50).sample(10, [USER, MAIN]).add(68, 0).at(2e9).comm(10, "renamed").at(2e9 - 5).sample(10, [USER, WORK]).add(68, 0).add(99, 0, Buffer.alloc(16));
  check(recording, ["--flamechart"], ["app;work 1", "renamed;main 1"]);
  check(recording, ["--time", "2,", "--no-comm"], ["main 1"]);
});

test("perf.data: forks inherit, and a new map splits an old one", () => {
  const recording = app().fork(11, 10).fork(12, 10, 1 << 13).mmap(10, BASE + 0x200, 0x100, 0, "/lib/absent");
  for (const tid of [10, 11, 12, 13, 0]) recording.sample(tid, [USER, LEAF, WORK, MAIN]);
  const unknown = "[unknown];[unknown];[unknown] 1";
  check(recording, ["--pid"], [`:13-13;${unknown}`, "app-10;main;[absent];leaf 1", "app-11;main;work;leaf 1", `app-12;${unknown}`, `swapper-0;${unknown}`]);
  assert.match(fold(recording.file()).err, /no names from \/lib\/absent \(not found, in 20.0%\)/);
});

test("perf.data: a graph names a missing file in its notes and findings, and not that file's folder", () => {
  const recording = app().mmap(10, BASE + 0x200, 0x100, 0, "/private/absent").sample(10, [USER, WORK, MAIN]);
  const { out, err } = succeed("flame", [], recording.file());
  assert.match(err, /\/private\/absent/);
  const packed = [...out.matchAll(/data-(?:names|findings)="(.*?)"/g)].map(([, text]) => String(gunzipSync(Buffer.from(text, "base64"))));
  assert.deepEqual([out, ...packed].map((text) => [/absent \(not found/.test(text), text.includes("/private")]), Array(3).fill([true, false]));
});

test("perf.data: a file with another build id gives no names", () => {
  check(app().buildId("/lib/app", buildId).sample(10, [USER, MAIN]), [], ["app;main 1"]);
  const done = fold(app().buildId("/lib/app", Buffer.alloc(20, 8)).sample(10, [USER, MAIN]).file(), "--addrs");
  assert.deepEqual(done.lines, ["app;[app <110>] 1"]);
  assert.match(done.err, /\/lib\/app \(another build ran, in 100.0%\)/);
});

test("perf.data: a large file is read early, and gives no names if a late build id is another", () => {
  save("root/lib/large", join(elf([{ name: "main", start: 0x100, size: 0x100 }], { buildId }), Buffer.alloc(9 << 20)));
  for (const [id, name] of [[buildId, "main"], [Buffer.alloc(20, 8), "[large]"]]) {
    const recording = app().mmap(10, BASE, 0x1000, 0, "/lib/large");
    for (let i = 0; i < 20000; i++) (i % 100 ? recording : recording.add(68, 0)).sample(10, [USER, MAIN]);
    recording.add(67, 2, recording.u32(-1), id, Buffer.alloc(4), text("/lib/large"));
    for (const workers of ["1", "3"]) assert.deepEqual(fold(recording.pipe(), "--workers", workers).lines, [`app;${name} 20000`]);
  }
});

test("perf.data: a path that is no regular file is not opened", () => {
  succeed("mkfifo", ["root/fifo"]);
  check(app().mmap(10, BASE, 0x1000, 0, "/fifo").sample(10, [USER, MAIN]), [], ["app;[fifo] 1"]);
});

test("perf.data: the best alias names a function", () => {
  const alias = (name, start, binding, size = 0x10) => ({ name, start, size, binding });
  save("root/lib/aliases", elf([
    alias("weak", 0x100, 2), alias("__local", 0x100, 0), alias("__more", 0x200, 1), alias("_fewer", 0x200, 1),
    alias("short", 0x300, 1), alias("the_longer", 0x300, 1), alias("unsized", 0x400, 1, 0), alias("next", 0x500, 1),
  ]));
  const chain = [0x510, 0x4f0, 0x300, 0x200, 0x100].map((offset) => BASE + offset);
  check(app().mmap(10, BASE, 0x1000, 0, "/lib/aliases").sample(10, [USER, ...chain]), [], ["app;__local;_fewer;the_longer;unsized;[aliases] 1"]);
});

test("perf.data: KASLR, modules and BPF programs", () => {
  const moved = TEXT + 0x5600000n, module = 0xffffffffc0770000n, bpf = 0xffffffffc0900000n;
  const chain = [KERNEL, bpf + 4n, module + 0x90n, moved + 0x110n];
  const recording = new Recording().comm(10, "app").mmap(-1, moved, 0x1000, moved, "[kernel.kallsyms]_text")
    .mmap(-1, module, 0x2000, 0, "/lib/modules/1/nf-nat.ko.xz").ksymbol(bpf, 0x40, "bpf_prog_1_run").sample(10, chain)
    .ksymbol(bpf, 0x40, "bpf_prog_1_run", 1).sample(10, chain);
  check(recording, ["--kernel"], ["app;schedule_[k];nat_out_[k];[unknown]_[k] 1", "app;schedule_[k];nat_out_[k];bpf_prog_1_run_[k] 1"]);
});

test("perf.data: this machine's kernel does not name another's addresses", () => {
  const done = run("stackfold", [], app().sample(10, [KERNEL, TEXT + 0x110n]).file());
  assert.deepEqual(done.lines, ["app;[[kernel.kallsyms]] 1"]);
});

test("perf.data: in a JIT map a later line wins once it has run, and a child keeps its parent's", () => {
  save("root/tmp/perf-10.map", "5000 88 old\n0x5080 0x10 La/B;::f->Lc/D;::g\n");
  const recording = app().mmap(10, 0x5000, 0x1000, 0, "//anon").fork(11, 10).sample(11, [USER, 0x508c, 0x5084, 0x5004]);
  check(recording, ["--jit"], ["app;old_[j];a/B:::f_[j];c/D:::g_[i];a/B:::f_[j];c/D:::g_[i] 1"]);
});

test("perf.data: hybrid CPUs are one event", () => {
  const recording = app({ events: [{ name: "cpu_atom/cycles/P" }, { name: "cpu_core/cycles/P" }, { name: "faults" }] });
  for (const event of [1, 2, 3]) recording.sample(10, [USER, MAIN], { event, period: 10 ** event });
  check(recording, ["--header"], ["# flamekit event=cycles:P unit=events samples=2 total=110", "app;main 110"]);
  check(recording, ["--event", "faults"], ["app;main 1000"]);
});

test("perf.data: a group's members weigh the change in their counters", () => {
  const layout = { fields: SAMPLE.CHAIN | SAMPLE.READ, readFormat: 4 | 8 | 16 };
  const recording = app({ events: [layout, { ...layout, name: "misses" }] })
    .sample(10, [USER, MAIN], { read: [2, 100, 1, 0, 7, 2, 0] }).sample(10, [USER, WORK], { read: [2, 250, 1, 0, 7, 2, 0] });
  check(recording, [], ["app;main 100", "app;work 150"]);
  check(recording, ["--event", "misses"], ["app;main 7"]);
});

test("perf.data: LBR call stacks", () => {
  const recording = app({ events: [{ fields: SAMPLE.CHAIN | SAMPLE.BRANCHES, branchType: (1 << 11) | (1 << 17) }] });
  recording.sample(10, [KERNEL, TEXT + 0x110n, USER, LEAF], { rest: recording.u64(2, 31, WORK, LEAF, 0, MAIN, WORK, 0) });
  check(recording, [], ["app;main;work;leaf;schedule 1"]);
});

test("perf.data: deferred call chains", () => {
  const recording = app().sample(10, [KERNEL, TEXT + 0x110n, DEFERRED, 77]).sample(10, [KERNEL, TEXT + 0x210n, DEFERRED, 77]);
  recording.side(22, 0, 10, recording.u64(77, 3, USER, WORK, MAIN)).sample(10, [KERNEL, TEXT + 0x110n, DEFERRED, 78]);
  check(recording, [], ["app;main;work;schedule 1", "app;main;work;sys_read 1", "app;schedule 1"]);
});

function armRecording(arch) {
  save("root/lib/arm", elf([
    { name: "_start", start: 0x100, size: 0x80, cfi: [0x07, 30] },
    { name: "no_cfi", start: 0x180, size: 0x80 },
    { name: "work", start: 0x200, size: 0x100, cfi: [0x0e, 32, 0x80 | 29, 4, 0x80 | 30, 3] },
    { name: "leaf", start: 0x300, size: 0x100, cfi: [0] },
  ], { machine: 183 }));
  const recording = app({ arch, events: [{ fields: SAMPLE.CHAIN | SAMPLE.REGS | SAMPLE.STACK, registers: 0xfn << 29n }] });
  const sp = 0x9000, signed = BigInt(BASE + 0x190) | (0x2an << 48n);
  // The call is the last instruction of `work`, so it returns to the first of `leaf`.
  const registers = [sp, BASE + 0x300, sp, LEAF], stack = [sp + 32, signed, 0, 0, 0, MAIN];
  return recording.mmap(10, BASE, 0x1000, 0, "/lib/arm")
    .sample(10, [KERNEL, TEXT + 0x110n], { rest: recording.u64(2, ...registers, 48, ...stack, 48) });
}

test("perf.data: aarch64 unwinding, with signed addresses and a frame without CFI", () => {
  check(armRecording("aarch64"), [], ["app;_start;no_cfi;work;leaf;schedule 1"]);
});

test("perf.data: another architecture's DWARF stacks keep their kernel part", () => {
  const done = fold(armRecording("ppc64le").file());
  assert.deepEqual(done.lines, ["app;schedule 1"]);
  assert.match(done.err, /warning: .*DWARF stacks can be unwound only for/);
});

test("perf.data: records straddle both kinds of compressed record", () => {
  const recording = app();
  for (let i = 0; i < 20000; i++) recording.sample(10, [USER, i % 2 ? WORK : LEAF, MAIN]);
  const packed = succeed("zstd", ["-c"], join(recording.records)).bytes;
  for (const type of [81, 83]) {
    recording.records = [];
    for (let at = 0; at < packed.length; at += 1001) {
      const part = packed.subarray(at, at + 1001);
      recording.add(type, 0, type === 81 ? part : [recording.u64(part.length), part, Buffer.alloc(7)]);
    }
    check(recording, [], ["app;main;leaf 10000", "app;main;work 10000"]);
  }
});

test("perf.data: a cut anywhere keeps each whole sample, and warns", () => {
  const recording = app().sample(10, [USER, MAIN]).sample(10, [USER, MAIN]);
  const sample = recording.records.at(-1), whole = recording.file(), end = whole.indexOf(sample) + sample.length;
  for (let size = 8; size < end + 16; size += 3) {
    const done = fold(whole.subarray(0, size));
    const samples = (size >= end) + (size >= end - sample.length);
    assert.equal(done.out, samples ? `app;main ${samples}\n` : "", `at ${size}`);
    assert.match(done.err, /cut off/);
    assert.ok(done.status === 0 || (done.status === 2 && !samples));
  }
});

test("perf.data: damage and loss are reported", () => {
  const recording = app().sample(10, [USER, MAIN]).add(9, 2, Buffer.alloc(16)).sample(10, [USER, MAIN]);
  recording.side(2, 0, 10, recording.u64(1, 42)).side(13, 0, 10, recording.u64(42));
  const done = fold(join(recording.pipe(), Buffer.from("[ perf record: Woken up ]\n")));
  assert.deepEqual(done.lines, ["app;main 2"]);
  for (const message of [/is not a record; kept the 2 samples/, /too short.*skipped 1 bad record/, /lost 42 samples/]) assert.match(done.err, message);
});

test("perf.data: off-CPU time, with a deferred chain and in perf's own sums", () => {
  const recording = app({ events: [{ name: "context-switches" }] }).at(2e9).sample(10, [KERNEL, TEXT + 0x110n, DEFERRED, 77]);
  recording.side(14, 1 << 13, 10).at(2e9 + 5e6).side(14, 0, 10).side(22, 0, 10, recording.u64(77, 2, USER, MAIN));
  recording.sample(10, [USER, WORK]).side(14, 3 << 13, 10).at(2e9 + 6e6).side(14, 0, 10);
  check(recording, ["--off-cpu"], ["app;main;schedule 5000", "app;work 1000"]);
  check(recording, ["--blocked-only"], ["app;main;schedule 5000"]);

  check(app({ events: [{ name: "offcpu-time" }] }).sample(10, [USER, MAIN], { period: 7e6 }), ["--off-cpu"], ["app;main 7000"]);
  const packed = app({ events: [{ name: "offcpu-time", fields: SAMPLE.CHAIN | SAMPLE.RAW }] });
  packed.sample(0, [], { rest: [packed.u32(52, 10, 10), packed.u64(9e6, 2, USER, WORK, 0), packed.u32(0)] });
  check(packed, ["--off-cpu"], ["app;work 9000"]);
});

test("perf.data: --weight reads a field in either byte order", () => {
  const format = [
    "name: get", "ID: 7", "format:", "\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;", "",
    "\tfield:const char *const * argv;\toffset:12;\tsize:8;\tsigned:0;", "\tfield:int got;\toffset:4;\tsize:4;\tsigned:1;",
    "\tfield:char name[4];\toffset:8;\tsize:4;\tsigned:0;", "", 'print fmt: "%d", REC->got', "",
  ].join("\n");
  for (const bigEndian of [false, true]) {
    const recording = app({ bigEndian, events: [{ name: "x:get", type: 2, config: 7, fields: SAMPLE.CHAIN | SAMPLE.RAW }] }).trace("x", format);
    for (const got of [300, -11, 5]) recording.sample(10, [USER, MAIN], { rest: recording.u32(12, 10, got, 0) });
    check(recording, ["--weight", "got"], ["app;main 305"]);
    assert.match(fold(recording.file(), "--weight", "name").err, /no such numeric field; x:get has got$/m);
  }
});

test("perf.data: an unfinished header whose records start at the header itself is read once", () => {
  const DATA_SECTION = 40, bytes = app().sample(10, [USER, MAIN]).file().fill(0, DATA_SECTION, DATA_SECTION + 16);
  const done = fold(bytes);
  assert.equal(done.out, "");
  assert.equal(done.err.match(/did not finish/g).length, 1);
});
