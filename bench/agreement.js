// Prints how often stackfold's inlined frames equal llvm-symbolizer's. With -v it lists the differences.
// usage: node bench/agreement.js LIBRARY ADDRESSES [-v]
// The addresses of the library's code must equal their offsets in the file, as GNU ld makes them.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { Recording, USER } = require("../tests/node/writers");

const [object, list, verbose] = process.argv.slice(2), BASE = 0x550000000000;
const addresses = fs.readFileSync(list, "utf8").trim().split("\n");
const run = (program, args, input) => String(execFileSync(program, args, { input, maxBuffer: 1 << 30 })).trim();

const recording = new Recording().mmap(1, BASE, 1 << 30, 0, object);
addresses.forEach((address, i) => recording.comm(1, `${i}`).sample(1, [USER, BASE + Number(address)]));
const ours = run("stackfold", ["-q", "--flamechart", "--no-demangle", "--srcline"], recording.pipe()).split("\n");
const theirs = run("llvm-symbolizer", [`--obj=${object}`, "--no-demangle", "--basenames"], addresses.join("\n")).split("\n\n");

/** The real frame has its symbol's name, and a name with no linkage name gains its scopes. */
function isSame(frame, [, name, place], depth) {
  const [, ourName, ourPlace = "??:0"] = /^(.*?)(?::([^:]+:\d+))?$/.exec(frame) ?? [];
  return ourPlace === place && (!depth || ourName === name || ourName.endsWith(`::${name}`));
}

const different = addresses.filter((address, i) => {
  const frames = ours[i].slice(0, -2).split(";").slice(1), expected = [...theirs[i].matchAll(/(.*)\n(.*):\d+$/gm)].reverse();
  const same = frames.length === expected.length && frames.every((frame, depth) => isSame(frame, expected[depth], depth));
  if (!same && verbose) console.log(`${address}\n${frames.reverse().join("\n")}\nllvm-symbolizer:\n${theirs[i]}\n`);
  return !same;
});
const share = 100 * (1 - different.length / addresses.length);
console.log(`  names, files and lines are equal at ${share.toFixed(3)}% of ${addresses.length} addresses; ${different.length} differ`);
