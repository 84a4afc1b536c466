// Prints how many JIT frames that are named from a perf map differ from those named from the jitdump.
// usage: node bench/jit_names.js RECORDING
// Record with: perf record -k mono -g node --perf-prof --perf-basic-prof
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");

const WITHHELD = /^\[perf-\d+\.map\]/;

function fold(recording) {
  const args = ["-q", "--timed", "--no-inline", "--jit", recording];
  const child = spawn("stackfold", args, { stdio: ["ignore", "pipe", "inherit"] });
  return readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
}

/** The copy of the recording names a dump that does not exist. */
function hideDump(recording, copy) {
  const bytes = fs.readFileSync(recording);
  for (let at = 0; (at = bytes.indexOf("/jit-", at) + 1); ) bytes.write("old", at);
  fs.writeFileSync(copy, bytes);
}

async function judge(recording, copy) {
  hideDump(recording, copy);
  const fromDump = fold(recording), fromMap = fold(copy), count = { frames: 0, wrong: 0, withheld: 0 };
  for await (const line of fromDump) {
    const names = (await fromMap.next()).value.split(";");
    line.split(";").forEach((truth, depth) => {
      // The dump also lists V8's builtins, which are otherwise named from the program's symbols.
      if (!names[depth].includes("_[j]") || WITHHELD.test(truth)) return;
      count.frames++;
      if (names[depth] !== truth) count[WITHHELD.test(names[depth]) ? "withheld" : "wrong"]++;
    });
  }
  return count;
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "jit-names-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
judge(process.argv[2], path.join(folder, "perf.data")).then(({ frames, wrong, withheld }) => {
  const percent = (part) => (100 * part / frames).toFixed(4);
  console.log(`  of ${frames} JIT frames, ${percent(wrong)}% are wrong and ${percent(withheld)}% are withheld`);
});
