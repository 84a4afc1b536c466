// What the tests that run under Node share.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const root = path.resolve(__dirname, "../..");
const bin = process.env.FLAMEKIT_BIN ?? path.join(root, "bin");
process.env.LSAN_OPTIONS = `suppressions=${path.join(root, "tests/cli/leaks.supp")}:print_suppressions=0`;
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "flamekit-test-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

/** Writes a file in the scratch folder and returns its path. */
function save(name, contents) {
  const file = path.join(scratch, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, contents);
  return file;
}

/** Runs one of our programs, or any other by its name on PATH. FLAMEKIT_SEEDS collects the inputs, to start a fuzzer from. */
function run(program, args, input) {
  if (process.env.FLAMEKIT_SEEDS && input?.length < 8192) fs.writeFileSync(path.join(process.env.FLAMEKIT_SEEDS, `made-${input.length}`), input);
  const env = { ...process.env, PATH: `${bin}:${process.env.PATH}` };
  const done = spawnSync(program, args, { input, env, cwd: scratch, maxBuffer: 1 << 30, timeout: 120000 });
  const out = String(done.stdout), err = String(done.stderr);
  return {
    status: done.status, bytes: done.stdout, out, err,
    /** Only a run that succeeded has lines, so a test that compares them also checks the status. */
    get lines() {
      if (done.status !== 0) throw new Error(`${program} ended with ${done.status}: ${err}`);
      return out.split("\n").slice(0, -1);
    },
  };
}

/** The same, for a run that must succeed. */
function succeed(program, args, input) {
  const done = run(program, args, input);
  if (done.status !== 0) throw new Error(`${program} ended with ${done.status}: ${done.err}`);
  return done;
}

/** A seeded generator of numbers in [0, 1). */
function seeded(seed) {
  let state = BigInt(seed);
  return () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 11n) / 2 ** 53;
  };
}

module.exports = { root, scratch, save, run, succeed, seeded };
