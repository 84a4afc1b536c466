// Unwind rules from each place that holds them, and rules that would take gigabytes to follow.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { save, scratch, succeed } = require("./support");
const { Recording, SAMPLE } = require("./writers");

const BASE = 0x7f0000, CODE = 0x1000, STACK_POINTER = 0x7ffe0000;

/** The stack of one sample in `leaf`, whose rules end with EXTRA. Only the rules lead to its caller. */
function unwind({ section, flags }, extra) {
  const library = path.join(scratch, "rules.so");
  const define = (name, rules) => `.type ${name}, @function\n${name}:\n.cfi_startproc\n${rules}\n.fill 64, 1, 0x90\n.cfi_endproc\n.size ${name}, 64\n`;
  save("rules.s", `.cfi_sections ${section}\n${define("leaf", `.cfi_def_cfa_offset 16\n${extra}`)}${define("caller", ".cfi_undefined 16")}`);
  succeed("clang", ["--target=x86_64-linux-gnu", "-fuse-ld=lld", "-shared", "-nostdlib", "-Wl,-z,separate-code", ...flags, "rules.s", "-o", library]);
  const unwound = { name: "cycles", fields: SAMPLE.CHAIN | SAMPLE.REGS | SAMPLE.STACK, registers: 0b111 << 6 };
  const recording = new Recording({ events: [unwound] }).comm(1, "app").mmap(1, BASE, 0x10000, 0, library), { u64 } = recording;
  const stack = u64(0, BASE + CODE + 80, 0, 0);
  recording.sample(1, [], { rest: [u64(2, 0, STACK_POINTER, BASE + CODE + 8, stack.length), stack, u64(stack.length)] });
  return succeed("stackfold", [], recording.pipe()).out;
}

const places = {
  ".eh_frame": { section: ".eh_frame", flags: [] },
  ".eh_frame with no search table": { section: ".eh_frame", flags: ["-Wl,--no-eh-frame-hdr"] },
  "a compressed .debug_frame": { section: ".debug_frame", flags: ["-Wl,--compress-debug-sections=zlib"] },
};
for (const [name, place] of Object.entries(places)) {
  test(`call frames: rules in ${name} are followed unless they need too much memory`, () => {
    assert.equal(unwind(place, ".cfi_undefined 100\n.cfi_remember_state"), "app;caller;leaf 1\n");
    assert.equal(unwind(place, ".cfi_undefined 60000000"), "app;leaf 1\n");
    assert.equal(unwind(place, `.cfi_undefined 8000\n${".cfi_remember_state\n".repeat(1000)}`), "app;leaf 1\n");
  });
}
