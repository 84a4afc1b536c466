// Times flame --browse in a terminal of 200 by 50: its first screen, and each key until it is answered.
// usage: node browse.js FILE
const { spawn } = require("node:child_process");
const { setTimeout: sleep } = require("node:timers/promises");

const ROUNDS = 5, QUIET_MILLISECONDS = 40;
const DOWN = "\x1bOB", RIGHT = "\x1bOC", LEFT = "\x1bOD";
/** Each key changes the screen. One with no label only leads to the next. */
const STEPS = [["move", DOWN], ["move", DOWN], ["move", DOWN], ["zoom", "\r"], ["", "0"], ["sort", "s"], ["", "/"], ["search", "I"], ["search", "n"], ["search", "t"],
  ["search", "e"], ["", "\r"], ["next match", "n"], ["callers", "c"], ["sandwich", "b"], ["", "0"], ["", "n"], ["hide", "h"], ["table", "t"], ["move", "j"], ["", "t"],
  ["show all", "0"], ["reverse", "R"], ["move", DOWN], ["move", RIGHT], ["move", LEFT], ["zoom", "\r"], ["", "R"], ["", "n"], ["lines", "o"], ["", "o"], ["findings", "!"]];
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

async function measure(file, add) {
  const env = { ...process.env, TERM: "xterm-256color", FILE: file };
  const child = spawn("script", ["-qfec", 'stty cols 200 rows 50; exec flame --browse "$FILE" 2>/dev/null', "/dev/null"], { env });
  let last = 0;
  child.stdout.on("data", () => (last = performance.now()));
  const answered = async (label, start) => {
    while (last < start || performance.now() < last + QUIET_MILLISECONDS + (label === "load" ? 500 : 0)) {
      if (child.exitCode !== null || performance.now() > start + 60000) throw new Error(`no answer to ${label}`);
      await sleep(5);
    }
    if (label) add(label, last - start);
  };
  await answered("load", performance.now());
  for (const [label, key] of STEPS) {
    const start = performance.now();
    child.stdin.write(key);
    await answered(label, start);
  }
  child.stdin.end("q");
}

async function main(file) {
  const times = new Map();
  for (let round = 0; round < ROUNDS; round++) await measure(file, (label, time) => times.set(label, [...(times.get(label) ?? []), time]));
  const load = median(times.get("load"));
  for (const [label, all] of times) {
    console.log(`  ${label.padEnd(16)} ${(median(all) / 1000).toFixed(4).padStart(8)} s${label === "load" ? "" : `   1/${Math.floor(load / median(all))} of the load`}`);
  }
}

main(process.argv[2]);
