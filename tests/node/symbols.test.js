// PLT slots, .gnu_debugdata and vmlinux, in what real compilers and linkers write.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { compile, library, withMiniDebugInfo } = require("./binaries");
const { run, save, scratch, succeed } = require("./support");
const { Recording, text, KERNEL, USER } = require("./writers");

const BASE = 0x7f0000000000n;

/** The name of each address of a library, whose addresses must equal its file offsets. */
function namesAt(file, addresses) {
  const recording = new Recording().mmap(1, BASE, 1 << 24, 0, file);
  addresses.forEach((address, i) => recording.comm(1, `${i}`).sample(1, [USER, BASE + address]));
  return succeed("stackfold", ["--flamechart"], recording.pipe()).lines.map((line) => line.slice(line.indexOf(";") + 1, -2));
}

const addressOf = (file, name) => BigInt(`0x${succeed("nm", [file]).out.match(new RegExp(`^(\\w+) . ${name}$`, "m"))[1]}`);

/** Every instruction that objdump puts under a label `NAME@plt`. */
function slotInstructions(objdump, file, section) {
  const { out } = succeed(objdump, ["-d", "--no-show-raw-insn", "-j", section, file]);
  return [...out.matchAll(/<(.*@plt)>:\n((?: .*\n)+)/g)].flatMap(([, name, code]) =>
    code.match(/^ +\w+/gm).map((address) => ({ name, address: BigInt(`0x${address.trim()}`) })));
}

const CALLED = ["imported_first@plt", "imported_second@plt"], POINTED_TO = ["imported_by_address@plt"];
for (const [kind, machine, flags, section, slots] of [
  ["lazy binding", "x86_64", ["-fcf-protection=none"], ".plt", CALLED],
  ["binding at load", "x86_64", ["-fcf-protection=none", "-Wl,-z,now"], ".plt", CALLED],
  [".plt.got", "x86_64", ["-fcf-protection=none"], ".plt.got", POINTED_TO],
  [".plt.sec", "x86_64", ["-fcf-protection", "-Wl,-z,ibtplt"], ".plt.sec", CALLED],
  [".plt.got with branch tracking", "x86_64", ["-fcf-protection", "-Wl,-z,ibtplt"], ".plt.got", POINTED_TO],
  ["lazy binding", "aarch64", [], ".plt", [...POINTED_TO, ...CALLED]],
]) {
  const tool = (name) => `${machine}-linux-gnu-${name}`;
  const skip = run(tool("gcc"), ["--version"]).status !== 0 && `${tool("gcc")} is not installed`;
  test(`PLT: ${kind} on ${machine} has objdump's names`, { skip }, () => {
    const file = library("plt.so", tool("gcc"), "-s", ...flags), expected = slotInstructions(tool("objdump"), file, section);
    assert.deepEqual([...new Set(expected.map(({ name }) => name))].sort(), slots);
    assert.deepEqual(namesAt(file, expected.map(({ address }) => address)), expected.map(({ name }) => name));
  });
}

test("PLT: the slot of a library's own IFUNC is named after that function", () => {
  const source = save("ifunc.c", `static int chosen(int number) { return number; }
    static void *choose(void) { return chosen; }
    __attribute__((visibility("hidden"), ifunc("choose"))) int imported_first(int);`);
  const file = library("ifunc.so", "gcc", "-fcf-protection=none", source);
  const addresses = slotInstructions("objdump", file, ".plt").filter(({ name }) => name.startsWith("*ABS*")).map(({ address }) => address);
  assert.deepEqual([...new Set(namesAt(file, addresses))], ["imported_first@plt"]);
});

test(".dynsym names the functions that were removed from .symtab", () => {
  const file = library("whole.so", "gcc", save("two.c", "int removed(int a) { return a * 3; } int kept(int a) { return a * 5; }"));
  succeed("objcopy", ["--strip-symbol=removed", file, "part.so"]);
  assert.doesNotMatch(succeed("nm", ["part.so"]).out, /removed/);
  for (const read of [file, path.join(scratch, "part.so")])
    assert.deepEqual(namesAt(read, [addressOf(file, "removed"), addressOf(file, "kept")]), ["removed", "kept"]);
});

test(".gnu_debugdata names the local functions of a stripped library, unless it is damaged", () => {
  const file = library("full.so", "gcc"), addresses = ["local", "exported"].map((name) => addressOf(file, name) + 1n);
  succeed("objcopy", ["--strip-all", file, "bare.so"]);
  assert.deepEqual(namesAt(path.join(scratch, "bare.so"), addresses), ["[bare.so]", "exported"]);
  assert.deepEqual(namesAt(withMiniDebugInfo(file), addresses), ["local", "exported"]);
  assert.deepEqual(namesAt(withMiniDebugInfo(file, (bytes) => bytes.subarray(0, 100)), addresses), ["[full.so-mini]", "exported"]);
});

const TEXT = 0xffffffff81000000n, KERNEL_ID = "07".repeat(20);

function vmlinux() {
  const script = save("kernel.lds", `SECTIONS { . = 0x${TEXT.toString(16)}; .text : { _text = .; . += 64; *(.text*) } .note.gnu.build-id : { *(.note.gnu.build-id) } }
    imported_first = _text + 4096; imported_second = _text + 4096; imported_by_address = _text + 4096;`);
  return compile("vmlinux", "gcc", "-fPIE", "-static", "-T", script, `-Wl,--build-id=0x${KERNEL_ID}`);
}

/** Folds one stack of a kernel that was loaded `shift` bytes from where it was linked. */
function foldKernel(file, place, shift, id) {
  const symfs = fs.mkdtempSync(path.join(scratch, "root-"));
  fs.cpSync(file, path.join(symfs, place));
  const recording = new Recording().mmap(-1, TEXT + shift, 0x1000, TEXT + shift, "[kernel.kallsyms]_text").comm(1, "app");
  recording.buildIds.push(recording.record(0, 1, recording.u32(-1), Buffer.from(id, "hex"), Buffer.alloc(4), text("[kernel.kallsyms]")));
  recording.sample(1, [KERNEL, ...["local", "exported"].map((name) => addressOf(file, name) + shift + 2n)]);
  return succeed("stackfold", ["--kernel", "--symfs", symfs], recording.file()).lines;
}

test("vmlinux names the kernel from each of its usual places, wherever the kernel was loaded", () => {
  const file = vmlinux();
  for (const place of ["usr/lib/debug/boot/vmlinux-0.1-made", "usr/lib/debug/lib/modules/0.1-made/vmlinux", "lib/modules/0.1-made/build/vmlinux", "boot/vmlinux-0.1-made"])
    for (const shift of [0n, 0x1e00000n]) assert.deepEqual(foldKernel(file, place, shift, KERNEL_ID), ["app;exported_[k];local_[k] 1"], place);
});

test("vmlinux of another build gives no names", () => {
  assert.deepEqual(foldKernel(vmlinux(), "boot/vmlinux-0.1-made", 0n, "08".repeat(20)), ["app;[[kernel.kallsyms]]_[k];[[kernel.kallsyms]]_[k] 1"]);
});
