// Compiles the seeds of the targets elf and dwarf, and writes a recording with samples all over their code.
// usage: node tests/fuzz/binary_seeds.js elf|dwarf CORPUS WORK
const fs = require("node:fs");
const path = require("node:path");
const { compile, library, withMiniDebugInfo } = require("../node/binaries");
const { succeed } = require("../node/support");
const { Recording, SAMPLE } = require("../node/writers");

const [target, corpus, work] = process.argv.slice(2);
const BASE = 0x7f0000, STACK_POINTER = 0x7ffe0000, CODE_START = 0x200, CODE_END = 0x600;

// Without padding to whole pages, a library takes a few kilobytes.
const SMALL = "-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16";
const small = (name, compiler, ...flags) => library(name, compiler, SMALL, ...flags);

function withZstd(file) {
  succeed("objcopy", ["--compress-debug-sections=zstd", file]);
  return file;
}

/** A library that also holds the sections of its .dwp, so that one input can stand for both files. */
function withPackage(compiler, version) {
  const object = compile(`${compiler}-split.o`, compiler, version, "-gsplit-dwarf", "-fPIC", "-c"), file = object.slice(0, -2);
  succeed(compiler, ["-shared", "-nostdlib", SMALL, object, "-o", file]);
  succeed("llvm-dwp", [`${file}.dwo`, "-o", "package"]);
  for (const section of new Set(succeed("readelf", ["-SW", "package"]).out.match(/\.debug_\S+/g))) {
    succeed("llvm-objcopy", ["--dump-section", `${section}=section`, "package"]);
    succeed("llvm-objcopy", ["--add-section", `${section}=section`, file]);
  }
  return file;
}

const seeds = target === "elf"
  ? [
    small("symtab", "gcc"),
    small("dynsym", "gcc", "-s", "-Wl,-z,now"),
    small("frame-pointer", "gcc", "-O0"),
    ...(process.arch === "x64" ? [small("branch-tracking", "gcc", "-fcf-protection", "-Wl,-z,ibtplt")] : []),
    withMiniDebugInfo(small("debugdata", "gcc")),
  ]
  : [
    small("gcc-4", "gcc", "-gdwarf-4"),
    small("gcc-5", "gcc", "-gdwarf-5", "-ffunction-sections"),
    small("gcc-c++", "gcc", "-g", "-x", "c++"),
    small("gcc-compressed", "gcc", "-g", "-gz", "-fno-asynchronous-unwind-tables"),
    small("clang-5", "clang", "-gdwarf-5", "-ffunction-sections"),
    small("gcc-2", "gcc", "-gdwarf-2"),
    small("gcc-64", "gcc", "-g", "-gdwarf64", "-flto"),
    withZstd(small("gcc-zstd", "gcc", "-g")),
    withPackage("gcc", "-gdwarf-4"),
    withPackage("clang", "-gdwarf-5"),
  ];
fs.rmSync(path.join(work, "input.dwp"), { force: true });
fs.symlinkSync("input", path.join(work, "input.dwp"));
for (const seed of seeds) fs.copyFileSync(seed, path.join(corpus, path.basename(seed)));

// Each sample has x86-64's frame pointer, stack pointer and instruction pointer, and a stack to unwind.
const unwound = { name: "cycles", fields: SAMPLE.CHAIN | SAMPLE.REGS | SAMPLE.STACK, registers: 0b111 << 6 };
const recording = new Recording({ events: [unwound] }).comm(1, "app").mmap(1, BASE, 0x10000, 0, "/input"), { u64 } = recording;
for (let address = BASE + CODE_START; address < BASE + CODE_END; address += 7) {
  const stack = u64(Array.from({ length: 8 }, (_, i) => address + 16 * i));
  recording.sample(1, [], { rest: [u64(2, STACK_POINTER + 16, STACK_POINTER, address, stack.length), stack, u64(stack.length)] });
}
fs.writeFileSync(path.join(work, "samples.data"), recording.file());
