// foldtop --annotate --asm, on made recordings of programs whose instructions are known.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { run, save, scratch, succeed } = require("./support");
const { Recording, join, numbers, USER } = require("./writers");

const BASE = 0x7f0000, ROOT = path.join(scratch, "root");
const { u32, u64 } = numbers(false);

/** Links the sources, by file name, into the library /NAME under ROOT. Its addresses equal its offsets. */
function build(name, sources, { arch = "x86_64", flags = [] } = {}) {
  const file = save(`root/${name}`, "");
  succeed("clang", [`--target=${arch}-linux-gnu`, "-fuse-ld=lld", "-nostdlib", "-shared", "-fPIC", "-Wl,--build-id,-z,separate-code,-z,max-page-size=4096,-Ttext=0x1000",
    ...flags, ...Object.entries(sources).map(([source, text]) => save(source, text)), "-o", file]);
  return file;
}

const define = (name, body) => `.type ${name},%function\n${name}:\n${body.replaceAll("; ", "\n")}\n.size ${name},.-${name}\n`;

/** Each sample is its weight and then its addresses in the file, the leaf first. */
function record(name, ...samples) {
  const recording = new Recording().comm(10, "app").mmap(10, BASE, 0x8000, 0, `/${name}`);
  for (const [period, ...chain] of samples) recording.sample(10, [USER, ...chain.map((address) => BASE + address)], { period });
  return recording;
}

const annotate = (recording, pattern, ...args) => run("foldtop", ["-q", "--as-recorded", "--symfs", ROOT, "--annotate", pattern, "--asm", ...args], recording.file());
const rows = (recording, pattern, ...args) => annotate(recording, pattern, "--to", "tsv", ...args).lines.slice(1).map((line) => line.split("\t"));
const brief = (...args) => rows(...args).map(([, address, weight, , , text]) => `${address} ${weight} ${text}`);
const listing = (...args) => annotate(...args).lines.map((line) => line.trim().replace(/ +/g, " "));

const loop = () => build("loop", { "loop.s": define("spin", "xor %eax,%eax; 1: call step; dec %rdi; jne 1b; ret") + define("step", "incq (%rsi); ret") });

test("asm: every instruction has its weight, and a call that of its callee as children", () => {
  loop();
  const recording = record("loop", [5, 0x1007], [1, 0x100a], [4, 0x100d, 0x1007]);
  assert.deepEqual(annotate(recording, "^spin$", "--to", "tsv").lines, [
    "function\taddress\tweight\tpercent\tline\tinstruction",
    "spin\t1000\t0\t0.00\t\txor %eax,%eax",
    "spin\t1002\t0\t0.00\t\tcall 100d <step>",
    "spin\t1007\t5\t50.00\t\tdec %rdi",
    "spin\t100a\t1\t10.00\t\tjne 1002 <+0x2>",
    "spin\t100c\t0\t0.00\t\tret",
  ]);
  assert.deepEqual(listing(recording, "^spin$").slice(-7), [
    "spin at 1000 in loop: 60.00% self, 100.00% with children", "Self Children",
    "1000 xor %eax,%eax", "40.00% ,> 1002 call 100d <step>", "50.00% *| 1007 dec %rdi", "10.00% ` 100a jne 1002 <+0x2>", "100c ret",
  ]);
  assert.deepEqual(JSON.parse(annotate(recording, "step", "--to", "json").out).functions[0],
    { function: "step", address: "100d", weight: 4, percent: 40, line: "", instruction: "incq (%rsi)" });
  assert.ok(annotate(recording, "step", "--to", "markdown").lines.includes("| step | 100d | 4 | 40.00% | incq (%rsi) |"));
  assert.equal(listing(recording, "spin|step").filter((line) => line.includes("just after")).length, 1);
});

test("asm: recordings of one file add up", () => {
  loop();
  const file = save("first.data", record("loop", [2, 0x100d]).file());
  assert.deepEqual(brief(record("loop", [3, 0x100d]), "step", file, "-"), ["100d 5 incq (%rsi)", "1010 0 ret"]);
});

test("asm: cold stretches are folded, and a jump that only rejoins is no loop", () => {
  build("cold", { "cold.s": define("f", ".fill 20,1,0x90; je 2f; 1: ret; 2: jmp 1b") });
  assert.deepEqual(listing(record("cold", [1, 0x1017]), "^f$").slice(-5),
    ["... 19 instructions", "1013 nop", "1014 je 1017 <+0x17>", "> 1016 ret", "100.00% *> 1017 jmp 1016 <+0x16>"]);
});

test("asm: aarch64 on any machine", () => {
  build("arm", { "arm.s": define("f", "mov x0, #0x10000; 1: bl g; .inst 0xffffffff; tbnz w0, #3, 1b; ret") + define("g", "mov w0, #-1; ret") }, { arch: "aarch64" });
  assert.deepEqual(brief(record("arm", [3, 0x100c], [1, 0x1014]), "^[fg]$"), [
    "1000 0 mov x0, #0x10000", "1004 0 bl 1014 <g>", "1008 0 .byte 0xff,0xff,0xff,0xff", "100c 3 tbnz w0, #3, 1004 <+0x4>", "1010 0 ret",
    "1014 1 mov w0, #0xffffffff", "1018 0 ret",
  ]);
});

test("asm: what Capstone does not know or gets wrong, and data, spoil no later instruction", () => {
  build("wide", { "wide.s": define("f", "vptestnmb %ymm17,%ymm17,%k0; vpxorq (%rdi,%rdx),%ymm17,%ymm17; jmp 1f; .byte 6,0xb8; 1: movq %rdi,%xmm0; ret") });
  const [unknown, misread, ...rest] = brief(record("wide", [1, 0x1000], [2, 0x1011]), "^f$");
  assert.match(unknown, /^1000 1 (\.byte 0x62,0xb2,0x76,0x20,0x26,0xc1|vptestnmb %ymm17,%ymm17,%k0)$/);
  assert.match(misread, /^1006 0 (\.byte 0x62,|vpxorq \(%rdi,%rdx\))/);
  assert.deepEqual(rest, ["100d 0 jmp 1011 <+0x11>", "100f 0 .byte 0x06,0xb8", "1011 2 movq %rdi,%xmm0", "1016 0 ret"]);
});

test("asm: calls through the PLT and the GOT, and jumps to a cold part, are named", () => {
  build("calls", { "calls.s": define("f", "call puts@PLT; call *exit@GOTPCREL(%rip); jmp f.cold+1") + define("f.cold", "nop; ud2") });
  assert.deepEqual(brief(record("calls", [1, 0x1000]), "^f$").map((row) => row.match(/<.*>/)[0]), ["<puts@plt>", "<exit>", "<f.cold+0x1>"]);
});

test("asm: functions of one name are listed apart", () => {
  build("twins", { "a.s": define("f", "nop; nop; nop; ret"), "b.s": define("f", "ud2") });
  const recording = record("twins", [1, 0x1003], [3, 0x1004]);
  assert.deepEqual(listing(recording, "^f$").filter((line) => line.startsWith("f at")),
    ["f at 1004 in twins: 75.00% self, 75.00% with children", "f at 1000 in twins: 25.00% self, 25.00% with children"]);
  assert.deepEqual(brief(recording, "^f$", "--limit", "1"), ["1004 3 ud2"]);
});

test("asm: lines and inlined functions, from a separate debug file too", () => {
  const file = build("lines", { "lines.c": 'static inline void inner(void) {\n  __asm__ volatile("pause");\n}\nvoid outer(void) {\n  __asm__ volatile("cld");\n  inner();\n}\n' }, { flags: ["-g", "-O2"] });
  const recording = record("lines", [1, 0x1000], [3, 0x1001]);
  const expected = [["outer", "1000", "1", "25.00", "lines.c:5", "cld"], ["outer", "1001", "3", "75.00", "lines.c:2", "pause"], ["outer", "1003", "0", "0.00", "lines.c:7", "ret"]];
  assert.deepEqual(rows(recording, "outer|inner"), expected);
  assert.deepEqual(rows(recording, "inner"), [["inner", ...expected[1].slice(1)]]);
  assert.deepEqual(listing(recording, "outer").slice(-4, -2), ['lines.c:2 (inner, from lines.c:6) __asm__ volatile("pause");', "75.00% * 1001 pause"]);
  succeed("llvm-objcopy", ["--only-keep-debug", file, `${file}.debug`]);
  succeed("llvm-objcopy", ["--strip-all", `--add-gnu-debuglink=${file}.debug`, file]);
  assert.deepEqual(rows(recording, "outer"), expected);
});

test("asm: JIT code comes from the jitdump, each compilation on its own", () => {
  const entry = (kind, time, ...body) => join(u32(kind, join(body).length + 16), u64(time), body);
  const load = (time, start, name, hex) => entry(0, time, u32(10, 10), u64(start, start, hex.length / 2, time), Buffer.from(`${name}\0`), Buffer.from(hex, "hex"));
  save("root/jit-10.dump", join(u32(0x4a695444, 1, 40, 62, 0, 10), u64(0, 0), load(1e9, 0x5100, "stub", "c3"),
    entry(2, 2e9, u64(0x5000, 1, 0x5000), u32(7, 0), Buffer.from("a.js\0")), load(2e9, 0x5000, "hot", "e8fb000000c3"), load(4e9, 0x5000, "hot", "90c3")));
  const recording = new Recording({ events: [{ clock: 1 }] }).comm(10, "app").mmap(10, 0x5000, 0x1000, 0, "//anon").mmap(10, 0x9000, 0x1000, 0, "/jit-10.dump");
  recording.at(3e9).sample(10, [USER, 0x5005], { period: 3 }).at(5e9).sample(10, [USER, 0x5000]);
  assert.deepEqual(brief(recording, "hot"), ["5000 0 call 5100 <stub>", "5005 3 ret", "5000 1 nop", "5001 0 ret"]);
  assert.equal(rows(recording, "hot")[1][4], "a.js:7");
});

test("asm: a changed file, an input with no addresses and a name that is absent are refused", () => {
  const refuses = (done, message) => {
    assert.equal(done.status, 2);
    assert.match(done.err, message);
  };
  loop();
  refuses(annotate(record("loop", [1, 0x1000]).buildId("/loop", Buffer.alloc(20, 1)), "spin"), /\/loop has changed since the recording/);
  refuses(annotate(record("loop", [1, 0x1000]), "absent"), /matches no function/);
  refuses(run("foldtop", ["--annotate", "f", "--asm"], "main;f:a.c:3 1\n"), /--asm needs its addresses.*perf\.data/);
  refuses(run("foldtop", ["--asm"], "f 1\n"), /--asm is for --annotate/);
});
