// Inline chains against addr2line's, at addresses drawn from a real -O2 C++ program.
// slow: it compiles a C++ program four times.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { root, scratch, seeded, succeed } = require("./support");
const { Recording, USER } = require("./writers");

const ADDRESSES = 1000, BASE = 0x550000000000;

/** Each build takes seconds, so they are kept for the next run. */
function build(compiler, ...flags) {
  const source = path.join(root, "bench/words.cpp"), program = path.join(root, "build/subjects", ["words", compiler, ...flags].join(""));
  fs.mkdirSync(path.dirname(program), { recursive: true });
  if (!fs.existsSync(program) || fs.statSync(program).mtime < fs.statSync(source).mtime) {
    // Another run may be looking for the same program, and must not find half of it.
    succeed(compiler, ["-O2", ...flags, "-fPIE", "-pie", "-pthread", source, "-o", `${program}.${process.pid}`]);
    fs.renameSync(`${program}.${process.pid}`, program);
  }
  return program;
}

function drawAddresses(program) {
  const starts = succeed("objdump", ["-d", "-j", ".text", "--no-show-raw-insn", program]).out.match(/^ +[0-9a-f]+(?=:\t(?!nop|cs |data16|xchg +%ax|int3))/gm);
  const random = seeded(1);
  return Array.from({ length: ADDRESSES }, () => parseInt(starts[Math.floor(random() * starts.length)], 16));
}

/** For each address its frames, outermost first. */
function ask(tool, program, addresses) {
  const { out } = succeed(tool, ["-e", program, "-a", "-f", "-i", "-s", ...addresses.map((address) => address.toString(16))]);
  return out.split(/^0x.*\n/m).slice(1).map((answer) =>
    [...answer.matchAll(/(.*)\n(\S*).*\n/g)].map(([, name, place]) => ({ name, place: path.basename(place) })).reverse());
}

function fold(program, addresses, ...args) {
  const recording = new Recording().mmap(1, BASE, 1 << 28, 0, program);
  addresses.forEach((address, i) => recording.comm(1, `${i}`).sample(1, [USER, BASE + address]));
  return succeed("stackfold", ["--flamechart", ...args], recording.pipe()).lines.map((line) => line.slice(0, -2).split(";").slice(1));
}

// GNU addr2line 2.40 cannot follow the indexed ranges of clang's DWARF 5, so LLVM's judges those.
for (const [compiler, version, tool] of [["g++", 4, "addr2line"], ["g++", 5, "addr2line"], ["clang++", 4, "addr2line"], ["clang++", 5, "llvm-addr2line"]]) {
  test(`inlines: ${compiler} with DWARF ${version} equals ${tool} -i`, () => {
    const program = build(compiler, `-gdwarf-${version}`), addresses = drawAddresses(program);
    const ours = fold(program, addresses, "--no-demangle", "--context"), theirs = ask(tool, program, addresses);
    assert.ok(theirs.filter((frames) => frames.length > 2).length > ADDRESSES / 3);
    theirs.forEach((frames, i) => {
      const where = `at ${addresses[i].toString(16)}: ${ours[i]}`;
      assert.equal(ours[i].length, frames.length, where);
      frames.forEach(({ name, place }, depth) => {
        const [, ourName, ourPlace] = ours[i][depth].match(/^(.*?)(?::([^:]+:\d+))?$/);
        // The real frame has its symbol's name, and a name with no linkage name gains its scopes.
        // For an innermost one of those, GNU addr2line prints the enclosing symbol instead.
        const enclosing = depth === frames.length - 1 && name === ours[i][0].split(":")[0];
        if (depth && !enclosing) assert.ok(ourName === name || ourName.endsWith(`::${name}`), `${name} ${where}`);
        if (depth < frames.length - 1) assert.equal(ourPlace, place, where);
      });
    });
  });
}

test("inlines: names are qualified, from a separate compressed debug file too", () => {
  const program = build("g++", "-gdwarf-5"), addresses = drawAddresses(program), stripped = path.join(scratch, "words");
  const expected = fold(program, addresses, "--all");
  assert.ok(expected.flat().includes("std::char_traits<char>::compare_[i]"));
  assert.ok(expected.flat().some((name) => /^std::.*lambda.*_\[i\]$/.test(name)));
  succeed("objcopy", ["--only-keep-debug", "--compress-debug-sections", program, "words.debug"]);
  succeed("objcopy", ["--strip-all", "--add-gnu-debuglink=words.debug", program, stripped]);
  assert.deepEqual(fold(stripped, addresses, "--all"), expected);
  assert.deepEqual(fold(program, addresses, "--no-inline"), expected.map((frames) => frames.slice(0, 1)));
});

const NAMESAKES = path.join(root, "tests/programs/namesakes.cpp");
const placeOf = (constant) => `namesakes.cpp:${fs.readFileSync(NAMESAKES, "utf8").split("\n").findIndex((line) => line.includes(constant)) + 1}`;
const byPlace = [`{${placeOf("0xAAAA")}}::run`, `{${placeOf("0xBBBB")}}::run`, `{${placeOf("0xCCCC")}}::operator()`, `{${placeOf("0xDDDD")}}::operator()`];
const byScope = ["(anonymous namespace)::A::run", "(anonymous namespace)::B::run",
  `main::{lambda@${placeOf("0xCCCC")}}::operator()`, `main::{lambda@${placeOf("0xDDDD")}}::operator()`];

for (const [compiler, flag, names] of [["g++", "-g", byScope], ["g++", "-g1", byPlace], ["clang++", "-gline-tables-only", byPlace]]) {
  test(`inlines: different functions have different names under ${compiler} ${flag}`, { skip: process.arch !== "x64" && "it reads x86-64 code" }, () => {
    const program = path.join(scratch, `namesakes${compiler}${flag}`);
    succeed(compiler, ["-O2", flag, "-fPIE", "-pie", NAMESAKES, "-o", program]);
    const stores = succeed("objdump", ["-d", "--no-show-raw-insn", program]).out.match(/^ +[0-9a-f]+(?=:\tmovq +\$0x([a-d])\1{3},)/gm);
    assert.deepEqual(fold(program, stores.map((address) => parseInt(address, 16))), [...names, names[0]].map((name) => ["main", name]));
  });
}
