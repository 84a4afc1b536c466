// Each form of DWARF that compilers and linkers write, at every address of a small library.
// slow: it builds the library some thirty times.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { root, run, scratch, succeed } = require("./support");
const { Recording, USER } = require("./writers");

const BASE = 0x550000000000, SOURCE = path.join(root, "tests/programs/inlined.cpp");
let builds = 0;

/** Returns the path of a new library, in a folder of its own with its objects. */
function build(compiler, ...flags) {
  const folder = path.join(scratch, `build-${builds++}`), library = path.join(folder, "lib.so");
  const common = ["-O2", "-g", "-fPIC", "-ffunction-sections", "-fno-exceptions", "-w", ...flags];
  fs.mkdirSync(folder);
  for (const part of [1, 2]) succeed(compiler, [...common, `-DPART=${part}`, "-c", SOURCE, "-o", `${folder}/${part}.o`]);
  succeed(compiler, [...common, "-shared", "-nostdlib", "-Wl,--gc-sections,--build-id", `${folder}/1.o`, `${folder}/2.o`, "-o", library]);
  return library;
}

const beside = (library, name) => path.join(path.dirname(library), name);

function addressesOf(library) {
  const functions = succeed("llvm-nm", ["-S", library]).out.matchAll(/^(\w+) (\w+) [tT] _Z/gm);
  return [...functions].flatMap(([, start, size]) => Array.from({ length: parseInt(size, 16) }, (_, i) => parseInt(start, 16) + i));
}

/** For each address its frames, outermost first, and what was said on stderr. */
function fold(library, ...args) {
  const [, address, offset] = /\.text +PROGBITS +(\w+) (\w+)/.exec(succeed("readelf", ["-SW", library]).out) ?? [];
  const recording = new Recording().mmap(1, BASE, 1 << 28, 0, library), shift = parseInt(offset, 16) - parseInt(address, 16);
  const addresses = addressesOf(library);
  addresses.forEach((at, i) => recording.comm(1, `${i}`).sample(1, [USER, BASE + at + shift]));
  const { lines, err } = succeed("stackfold", ["--flamechart", "--no-demangle", ...args], recording.pipe());
  assert.ok(lines.length > 0 && lines.length === addresses.length, `${lines.length} stacks for ${addresses.length} addresses`);
  return { stacks: lines.map((line) => line.slice(0, -2).split(";").slice(1)), err };
}

/** Every fact that the DWARF gives. Nothing may be noted as left out. */
function everything(library, ...args) {
  const { stacks, err } = fold(library, "--srcline", ...args);
  assert.doesNotMatch(err, /left out/);
  assert.ok(stacks.filter((frames) => frames.length > 2).length > 10);
  return stacks;
}

function assertEqualsTool(tool, library) {
  const addresses = addressesOf(library).map((address) => `0x${address.toString(16)}`), ours = everything(library);
  const answers = succeed(tool, ["-e", library, "-a", "-f", "-i", ...addresses]).out.split(/^0x.*\n/m).slice(1);
  assert.equal(answers.length, ours.length);
  answers.forEach((answer, i) => {
    const theirs = [...answer.matchAll(/(.*?)(?: inlined at .*)?\n.*?:(\d+).*\n/g)].reverse(), where = `${addresses[i]}: ${ours[i]}\n${answer}`;
    assert.equal(ours[i].length, theirs.length, where);
    theirs.forEach(([, name, line], depth) => {
      const [, ourName, ourLine] = /^(.*?)(?::inlined\.cpp:(\d+))?$/.exec(ours[i][depth]) ?? [];
      // The real frame has its symbol's name, and a name with no linkage name gains its scopes.
      if (depth) assert.ok(ourName === name || ourName.endsWith(`::${name}`), where);
      assert.equal(ourLine ?? "0", line, where);
    });
  });
}

function assertWithheld(library, complete, note) {
  const { stacks, err } = fold(library), names = new Set(complete.flat());
  assert.match(err, note);
  assert.ok(err.includes(`inlined calls or lines of ${library} are left out`), err);
  assert.deepEqual(stacks.flat().filter((name) => !names.has(name)), []);
  assert.deepEqual(stacks.map(([real]) => real), complete.map(([real]) => real));
}

for (const flags of [["-gdwarf-2"], ["-gdwarf-3"], ["-gdwarf-4"], ["-gdwarf-5"], ["-gdwarf-5", "-gdwarf64"]]) {
  test(`dwarf: g++ ${flags.join(" ")} equals libdw and LLVM`, () => {
    const library = build("g++", ...flags, "-Wl,--no-gc-sections");
    assertEqualsTool("eu-addr2line", library);
    assertEqualsTool("llvm-addr2line", library);
  });
}

for (const [compiler, ...flags] of [
  ["g++", "-flto"],
  ["clang++", "-flto", "-fuse-ld=lld"],
  ["clang++", "--target=i386-linux-gnu", "-gdwarf-4", "-fuse-ld=lld"],
  ["clang++", "--target=powerpc-linux-gnu", "-gdwarf-5", "-fuse-ld=lld"],
  ["clang++", "--target=aarch64_be-linux-gnu", "-gdwarf64", "-gz", "-fuse-ld=lld"],
]) {
  test(`dwarf: ${compiler} ${flags.join(" ")} equals LLVM`, () => {
    const library = build(compiler, ...flags, "-Wl,--no-gc-sections");
    assertEqualsTool("llvm-addr2line", library);
    if (flags.includes("-flto")) assert.ok(fold(library).stacks.some((frames) => frames.join(";").startsWith("_Z5firsti;_Z12across_unitsi;")));
  });
}

for (const compiler of ["g++", "clang++"]) {
  for (const version of ["-gdwarf-4", "-gdwarf-5"]) {
    test(`dwarf: code that the linker discarded gives no frames or lines, with ${compiler} ${version}`, () => {
      const library = build(compiler, version, "-Wl,--no-gc-sections"), objects = ["1.o", "2.o"].map((name) => beside(library, name));
      const expected = everything(library).filter(([real]) => !real.includes("discarded"));
      const tombstone = (value) => ["-fuse-ld=lld", `-Wl,-z,dead-reloc-in-nonalloc=.debug_*=${value}`];
      for (const flags of [["-fuse-ld=bfd", "-Wl,-z,noseparate-code"], ["-fuse-ld=gold"], ["-fuse-ld=lld"], tombstone("1"), tombstone("0xfffffffffffffffe")]) {
        succeed(compiler, ["-shared", "-nostdlib", "-Wl,--gc-sections", ...flags, ...objects, "-o", library]);
        assert.deepEqual(everything(library), expected, flags.join(" "));
      }
    });

    test(`dwarf: .dwo and .dwp files of ${compiler} ${version}`, () => {
      const plain = build(compiler, version), library = build(compiler, version, "-gsplit-dwarf"), expected = everything(plain);
      const parts = ["1.dwo", "2.dwo"].map((name) => beside(library, name));
      assert.deepEqual(everything(library), expected);
      // GNU dwp knows only DWARF 4, and llvm-dwp 14 never ends on GCC's DWARF 5.
      const packers = version === "-gdwarf-4" ? ["dwp", "llvm-dwp"] : compiler === "clang++" ? ["llvm-dwp"] : [];
      for (const packer of packers) succeed(packer, [...parts, "-o", beside(library, packer)]);
      fs.renameSync(parts[1], parts[0]);
      assertWithheld(library, fold(plain).stacks, /split DWARF \(.*1\.dwo and 1 more\) is missing or from another build; put/);
      assert.deepEqual(fold(library, "--no-inline", "--srcline"), fold(plain, "--no-inline", "--srcline"));
      for (const packer of packers) {
        fs.renameSync(beside(library, packer), `${library}.dwp`);
        assert.deepEqual(everything(library), expected, packer);
      }
    });
  }
}

for (const [name, flags] of Object.entries({ absolute: [], relative: ["--relative"], ".debug_sup": ["--dwarf-5"] })) {
  test(`dwarf: a dwz file with a link that is ${name}`, () => {
    // dwz leaves a file as it is unless there is much to share.
    const bulk = ["-include", "pthread.h", "-fno-eliminate-unused-debug-types"];
    const [library, other] = [build("g++", ...bulk), build("g++", ...bulk, "-gdwarf-4", "-DSquare=Other")];
    const expected = everything(library), names = fold(library).stacks;
    for (const file of [library, other]) {
      fs.copyFileSync(file, beside(file, "twin.so"));
      succeed("dwz", [...flags, "-m", beside(file, "common.debug"), file, beside(file, "twin.so")]);
      assert.match(succeed("readelf", ["-SW", file]).out, /\.gnu_debugaltlink|\.debug_sup/);
    }
    assert.deepEqual(everything(library), expected);
    fs.renameSync(beside(other, "common.debug"), beside(library, "common.debug"));
    assertWithheld(library, names, /dwz file .*common\.debug is missing or from another build; install/);
    fs.rmSync(beside(library, "common.debug"));
    assertWithheld(library, names, /dwz file .*common\.debug is missing/);
  });
}

test("dwarf: compressed sections, type units, and any number of workers", () => {
  const library = build("g++"), expected = everything(library);
  for (const kind of ["zlib", "zlib-gnu", "zstd"]) {
    succeed("objcopy", [`--compress-debug-sections=${kind}`, library, beside(library, kind)]);
    assert.ok(fs.statSync(beside(library, kind)).size < fs.statSync(library).size);
    assert.deepEqual(everything(beside(library, kind)), expected, kind);
  }
  for (const workers of ["1", "5"]) assert.deepEqual(everything(library, "--workers", workers), expected);
  assert.deepEqual(everything(build("g++", "-fdebug-types-section", "-gsplit-dwarf")), expected);
});

/** An object whose only unit holds no code, and is filled up with that many MB of one byte. */
function padding(megabytes, byte) {
  const object = path.join(scratch, `padding-${megabytes}-${byte}.o`);
  fs.writeFileSync(`${object}.s`, `.section .debug_abbrev\n.La: .byte 1, 0x11, 0, 0, 0, 0\n.section .debug_info
    .long .Le - .Ls\n.Ls: .short 4\n.long .La\n.byte 8, 1\n.fill ${megabytes << 20}, 1, ${byte}\n.Le:\n`);
  succeed("gcc", ["-c", `${object}.s`, "-o", object]);
  return object;
}

test("dwarf: a large .debug_info gives the same when it is read while it is unpacked", () => {
  const [small, large, zeros] = [padding(3, 1), padding(19, 2), padding(15, 0)], short = path.join(scratch, "short.cpp");
  // So short a name is stored in the unit itself.
  fs.writeFileSync(short, "extern volatile int sink;\nstatic inline void up() { sink = sink + 1; }\nvoid third() { up(); }\n");
  for (const flags of [[], ["-flto"]]) {
    const library = build("g++", ...flags), [one, two] = ["1.o", "2.o"].map((name) => beside(library, name));
    const link = ["-O2", "-g", "-shared", "-nostdlib", "-Wl,--build-id,-z,noexecstack", "-fPIC", ...flags, "-o", library];
    succeed("g++", [...link, one, short, two]);
    const expected = everything(library);
    assert.ok(expected.flat().some((frame) => frame.startsWith("up:")));
    succeed("g++", [...link, "-Wl,--compress-debug-sections=zlib", small, one, short, small, large, two, small, small, zeros, small]);
    const start = parseInt(/\.debug_info +PROGBITS +\w+ (\w+)/.exec(run("readelf", ["-SW", library]).out)?.[1] ?? "", 16);
    const bytes = fs.readFileSync(library);
    assert.ok(bytes.readUInt32LE(start + 8) > 40 << 20);
    for (const workers of ["1", "2", "5"]) assert.deepEqual(everything(library, "--workers", workers), expected, `${flags} ${workers}`);

    // The stream now ends before the size that the section claims.
    const names = fold(library).stacks;
    bytes.writeUInt32LE(bytes.readUInt32LE(start + 8) + 1, start + 8);
    fs.writeFileSync(library, bytes);
    assertWithheld(library, names, /the DWARF in .*lib\.so is damaged/);
    assert.deepEqual(fold(library, "--workers", "2").stacks, names.map(([real]) => [real]));
  }
});

test("dwarf: a section that cannot be unpacked, or that claims a huge size, is noted", () => {
  const library = build("g++", "-gz"), names = fold(library).stacks, bytes = fs.readFileSync(library);
  for (const section of ["info", "abbrev", "str"]) {
    const start = parseInt(new RegExp(`\\.debug_${section} +PROGBITS +\\w+ (\\w+)`).exec(run("readelf", ["-SW", library]).out)?.[1] ?? "", 16);
    // These bytes are in the kind of compression, and low and high in the size.
    for (const at of [0, 8, 13]) {
      fs.writeFileSync(library, Buffer.from(bytes).fill(bytes[start + at] ^ 0x40, start + at, start + at + 1));
      assertWithheld(library, names, /the DWARF in .*lib\.so is damaged or in an unknown form; install or build it again/);
    }
  }
});
