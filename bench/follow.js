// Follows a command at 1 kHz with `stackrec -p | flame --browse`, in a terminal of 200 by 50. Prints when the first
// samples showed, and each program's share of one core from its start, which includes the reading of symbols.
// usage: node follow.js LABEL SECONDS COMMAND...
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");

const TICKS_A_SECOND = 100;
const PIPELINE = 'stty cols 200 rows 50; (echo $BASHPID >stackrec.pid; exec stackrec -q -F 1000 -p "$SUBJECT") | (echo $BASHPID >flame.pid; exec flame --browse --samples)';

const procFile = (program, name) => fs.readFileSync(`/proc/${Number(fs.readFileSync(`${program}.pid`, "utf8"))}/${name}`, "utf8");

function percentOfCore(program, seconds) {
  const [user, system] = procFile(program, "stat").split(" ").slice(13, 15).map(Number);
  return `${((100 * (user + system)) / TICKS_A_SECOND / seconds).toFixed(1)}%`;
}

async function main(label, seconds, command, ...args) {
  const subject = spawn(command, args, { stdio: "ignore" });
  await sleep(1000);
  const env = { ...process.env, TERM: "xterm-256color", SHELL: "bash", SUBJECT: subject.pid };
  const start = performance.now(), terminal = spawn("script", ["-qfec", PIPELINE, "/dev/null"], { env });
  let first = 0, samples = 0;
  terminal.stdout.on("data", (bytes) => {
    first ||= bytes.includes("Live") ? performance.now() : 0;
    samples = Math.max(samples, Number(/Live[^:]*: ([\d,]+) samples/.exec(bytes)?.[1].replaceAll(",", "") ?? 0));
  });
  try {
    await sleep(1000 * seconds);
    if (!first || subject.exitCode !== null) throw new Error(`${label}: no samples showed, or the command ended early`);
    const peak = Number(procFile("flame", "status").match(/VmHWM:\s*(\d+)/)[1]) * 1024;
    console.log(`  ${label.padEnd(16)} ${((first - start) / 1000).toFixed(3).padStart(8)} s ${(peak / 1e6).toFixed(0).padStart(6)} MB   flame ${
      percentOfCore("flame", seconds)} of a core, stackrec ${percentOfCore("stackrec", seconds)}; ${Math.round(samples / seconds)} samples a second`);
  } finally {
    terminal.stdin.end("q");
    subject.kill();
    fs.rmSync(`/tmp/perf-${subject.pid}.map`, { force: true });
  }
}

main(...process.argv.slice(2));
