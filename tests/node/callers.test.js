// The caller that a walk of frame pointers skips, in made recordings of real compilers' code.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { root, save, scratch, run, succeed } = require("./support");
const { Recording, KERNEL, USER, DEFERRED } = require("./writers");

const SOURCE = path.join(root, "tests/programs/callers.c");
const FLAGS = ["-O2", "-g", "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer", "-fPIC"];
const BASES = { app: 0x10000000, "libcallers.so": 0x20000000 };
// It makes a file large, and its DWARF small beside its code.
const PADDING = save("padding.s", '.text\n.zero 17000000\n.section .note.GNU-stack,"",@progbits\n');

/** Builds the program and its library. In both, a function's address is its offset in the file. */
function build(machine, name, [compiler, ...flags]) {
  const folder = path.join(scratch, name.replace(/\W+/g, "-")), functions = new Map();
  succeed("mkdir", [folder]);
  succeed(compiler, [...FLAGS, ...flags, "-DLIBRARY", "-shared", SOURCE, "-o", `${folder}/libcallers.so`]);
  succeed(compiler, [...FLAGS, ...flags, "-pie", SOURCE, "-L", folder, "-lcallers", "-o", `${folder}/app`]);
  for (const [file, base] of Object.entries(BASES).reverse())
    for (const [, label, code] of succeed(`${machine}-linux-gnu-objdump`, ["-d", "--no-show-raw-insn", `${folder}/${file}`]).out.matchAll(/^\w+ <(.*)>:\n((?:.+\n)+)/gm))
      functions.set(label, [...code.matchAll(/^ *(\w+):\t(.*)/gm)].map(([, at, text]) => ({ at: base + parseInt(at, 16), text })));
  return {
    folder,
    has: (label) => functions.has(label),
    inside: (label, step = 1) => functions.get(label)[step].at,
    /** The return address of the call to CALLED, or of the indirect call. */
    after(caller, called) {
      const code = functions.get(caller), call = called ? new RegExp(`^(call|bl)\\s.*<${called}>`) : /^(call +\*|blr)/;
      const at = code.findIndex(({ text }) => call.test(text));
      assert.ok(at >= 0, `${caller} calls ${called}`);
      return code[at + 1].at;
    },
    recording() {
      const recording = new Recording({ arch: machine }).comm(10, "app");
      for (const [file, base] of Object.entries(BASES)) recording.mmap(10, base, 0x2000000, 0, `/${file}`);
      return recording;
    },
  };
}

for (const [machine, name, command] of [
  ["x86_64", "gcc", ["x86_64-linux-gnu-gcc"]],
  ["x86_64", "gcc with branch tracking", ["x86_64-linux-gnu-gcc", "-fcf-protection", "-Wl,-z,ibtplt,--hash-style=sysv,--no-eh-frame-hdr"]],
  ["x86_64", "gcc with much that has no DWARF", ["x86_64-linux-gnu-gcc", PADDING]],
  ["x86_64", "clang", ["clang", "--target=x86_64-linux-gnu"]],
  ["aarch64", "gcc for aarch64", ["aarch64-linux-gnu-gcc"]],
  ["aarch64", "gcc for aarch64 with branch protection", ["aarch64-linux-gnu-gcc", "-mbranch-protection=standard", "-Wl,-z,pac-plt"]],
  ["aarch64", "clang for aarch64", ["clang", "--target=aarch64-linux-gnu"]],
]) {
  const skip = run(`${machine}-linux-gnu-gcc`, ["--version"]).status !== 0 && `${machine}-linux-gnu-gcc is not installed`;
  test(`skipped callers: code of ${name}`, { skip }, async (t) => {
    const { folder, has, inside, after, recording } = build(machine, name, command);
    const fold = (made, ...args) => run("stackfold", ["--symfs", folder, "--no-comm", ...args], made.file());
    const stack = (leaf, called, ...args) => fold(recording().sample(10, [USER, leaf, after("top", called)]), ...args).lines.join().replace(/ 1$/, "");

    await t.test("the owner of the frame is put back, through tail calls, the PLT and ifuncs", () => {
      for (const [leaf, called, expected] of [
        ["leaf", "plain", "plain;leaf"],
        ["leaf", "forwards", "plain;leaf"],
        ["leaf", "works_then_forwards", "plain;leaf"],
        ["other_leaf", "works_then_forwards", "works_then_forwards;other_leaf"],
        ["leaf", "has_cold_part", "has_cold_part;leaf"],
        ["rarely", "has_cold_part", "has_cold_part;rarely"],
        ["library_leaf", "in_library@plt", "in_library;library_leaf"],
        ["library_leaf", "forwards_to_library", "in_library;library_leaf"],
        ["library_leaf", "chosen@plt", "choice;library_leaf"],
        ["library_leaf", "inlines_one", "inlines_one;library_leaf"],
        ["library_leaf@plt", "inlines_one", "inlines_one;library_leaf@plt"],
      ])
        for (const args of [[], ["--no-inline"]]) assert.equal(stack(inside(leaf), called, ...args), `top;${expected}`);
      assert.equal(stack(inside("leaf"), "plain", "--as-recorded"), "top;leaf");
      if (name === "gcc") assert.ok(has("has_cold_part.cold"));
    });

    await t.test("nothing is put back on a guess", () => {
      for (const called of ["forwards_to_leaf", "shares_then_forwards", "works_then_jumps", undefined]) assert.equal(stack(inside("leaf"), called), "top;leaf");
      assert.equal(stack(inside("other_leaf"), "plain"), "top;other_leaf");
    });

    await t.test("a function that has its frame lacks no caller, but does before it has", () => {
      assert.equal(stack(after("plain", "leaf"), "plain"), "top;plain");
      assert.equal(stack(after("plain", "leaf"), "forwards"), "top;plain");
      assert.equal(stack(after("recurses", "recurses"), "recurses", "--no-inline"), "top;recurses");
      const early = recording().sample(10, [USER, inside("plain", 0), after("main", "top")]);
      assert.deepEqual(fold(early, "--no-inline").lines, ["main;top;plain 1"]);
    });

    await t.test("inlined calls and lines are those that all possible calls share", () => {
      assert.equal(stack(inside("leaf"), "inlines_one"), "top;inlines_one;inner;leaf");
      assert.equal(stack(inside("other_leaf"), "inlines_one"), "top;inlines_one;other_leaf");
      assert.equal(stack(inside("leaf"), "inlines_two"), "top;inlines_two;outer;leaf");
      const line = (text) => succeed("grep", ["-nF", text, SOURCE]).out.split(":")[0];
      assert.equal(stack(inside("leaf"), "plain", "--srcline").split(";")[1], `plain:callers.c:${line("return leaf(n) + 1")}`);
      assert.deepEqual(stack(inside("leaf"), "inlines_two", "--srcline").split(";").slice(1, 3), [`inlines_two:callers.c:${line("outer(n) + 1")}`, "outer"]);
    });

    await t.test("so it is under kernel frames, in a deferred chain, and after a shared root", () => {
      const user = [USER, inside("leaf"), after("top", "plain"), after("main", "top")], kernel = [KERNEL, 0xffffffff81000000n];
      const made = recording().sample(10, user).sample(10, [...kernel, ...user]).sample(10, [...kernel, DEFERRED, 7]);
      made.side(22, 2, 10, made.u64(7, user.length, ...user));
      assert.deepEqual(fold(made, "--no-kernel").lines, ["main;top;plain;leaf 3"]);
    });

    await t.test("a table by library counts a caller that is in a library of its own", () => {
      const made = recording().sample(10, [USER, inside("leaf"), after("top", "calls_back@plt")]);
      const table = (...args) => run("foldtop", ["--symfs", folder, "--by", "dso", ...args], made.file()).lines.join("\n");
      assert.match(table(), / 0\.00% +100\.00% .*libcallers\.so/);
      assert.doesNotMatch(table("--as-recorded"), /libcallers/);
    });

    await t.test("the samples that are left get a note from 5% on", () => {
      for (const [every, note] of [[4, /note: .*25% of the samples .* skip a caller that cannot be proved/], [25, /^$/]]) {
        const made = recording();
        for (let i = 0; i < 1000; i++) made.sample(10, [USER, inside("leaf"), after("top", i % every ? "plain" : undefined)]);
        assert.match(fold(made).err, note);
      }
    });
  });
}
