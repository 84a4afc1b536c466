// Runs a shell command in a terminal of its own, on a tmux server that only this test knows.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { scratch, run, succeed } = require("./support");

const skip = run("tmux", ["-V"]).status !== 0 && "tmux is not installed";
const PATIENCE = 60000;
let sessions = 0;

/** Repeats a check until it passes, as the program draws a moment after a key. */
async function eventually(check) {
  for (const deadline = Date.now() + (Number(process.env.FLAMEKIT_PATIENCE) || PATIENCE); ; await sleep(15)) {
    try {
      return check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The command starts in the scratch folder. Once it ends, the screen says `ended with STATUS`. */
async function inTerminal(command, body, { columns = 80, lines = 24, env = "" } = {}) {
  const socket = path.join(scratch, `tmux-${sessions++}`), script = `${socket}.sh`;
  const tmux = (...args) => succeed("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args]).out;
  fs.writeFileSync(script, `unset NO_COLOR LC_ALL LC_CTYPE; export LANG=C.UTF-8 TERM=screen-256color ${env}\ntrap : INT\n${command}\necho "ended with $?"\nexec cat\n`);
  tmux("new-session", "-d", "-x", String(columns), "-y", String(lines), "-c", scratch, "bash", script);
  const terminal = {
    tmux,
    text: (...flags) => tmux("capture-pane", "-p", ...flags),
    lines: () => terminal.text().split("\n").slice(0, -1),
    press: (...keys) => tmux("send-keys", ...keys),
    type: (text) => tmux("send-keys", "-l", "--", text),
    /** A button of the mouse, at a cell that counts from 0. */
    click: (x, y, button = 0) => terminal.type(`\x1b[<${button};${x + 1};${y + 1}M\x1b[<${button};${x + 1};${y + 1}m`),
    shows: (pattern) => eventually(() => assert.match(terminal.text(), pattern)),
  };
  try {
    await body(terminal);
  } finally {
    run("tmux", ["-S", socket, "kill-server"]);
  }
}

module.exports = { skip, eventually, inTerminal };
