// flame --browse on a pipe that is still open, in tmux.
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { scratch, save, run, succeed } = require("./support");
const { skip, eventually, inTerminal } = require("./tmux");

let pipes = 0;

/** BODY gets the terminal, and a pipe to flame --browse that it can write to and end. */
async function piping(args, body) {
  const name = path.join(scratch, `pipe-${pipes++}`);
  succeed("mkfifo", [name]);
  let fd = fs.openSync(name, "r+");
  const pipe = {
    write: (text) => fs.writeSync(fd, text),
    end() {
      if (fd !== null) fs.closeSync(fd);
      fd = null;
    },
  };
  try {
    await inTerminal(`flame --browse ${args.replace("PIPE", name)}`, (terminal) => body(terminal, pipe), { env: "NO_COLOR=1" });
  } finally {
    pipe.end();
  }
}

async function quit(terminal, status = 0) {
  terminal.press("q");
  await terminal.shows(new RegExp(`ended with ${status}`));
}

const sample = (event, ...stack) => `app 1 1.0: 1000000 ${event}:\n${stack.map((name) => `\t1000 ${name} (/bin/app)\n`).join("")}\n`;

test("the graph grows, and the selection and the zoom stay", { skip }, () => piping("<PIPE", async (terminal, pipe) => {
  pipe.write("main;parse;lex 30\nmain;render 10\n");
  await terminal.shows(/^Live {2}Total: 40/);
  terminal.press("Down", "Down", "Enter", "Down");
  await terminal.shows(/^lex\nTotal 30 \(75.00%\)/m);
  pipe.write("main;idle 900\nmain;parse;check 40\nmain;parse;lex 20\n");
  await terminal.shows(/^lex\nTotal 50 \(5.00%\) .* 55.56% of zoom/m);
  pipe.write("main;parse;lex 1000\n");
  pipe.end();
  await terminal.shows(/^Ended {2}Total: 2,000[^]*^lex\nTotal 1,050 \(52.50%\)/m);
  terminal.press("Space");
  await terminal.shows(/That key is for input that is still arriving/);
  await quit(terminal);
}));

test("a pause holds the graph, even past the end, and loses nothing", { skip }, () => piping("PIPE", async (terminal, pipe) => {
  pipe.write("a;b 1\n");
  await terminal.shows(/^Live {2}Total: 1\b/);
  terminal.press("Space");
  await terminal.shows(/^Paused {2}Total: 1\b/);
  // This is more than a pipe holds, so the write ends only if flame reads on.
  for (let i = 0; i < 400; i++) pipe.write("a;c 1\n".repeat(1000));
  pipe.end();
  terminal.press("t");
  await terminal.shows(/^Paused {2}Total: 1\b[^]*Functions \(2\)/);
  terminal.press("Space");
  await terminal.shows(/^Ended {2}Total: 400,001[^]*Functions \(3\)/);
  await quit(terminal);
}));

test("L shows only what came lately, and the selection outlasts its frame", { skip }, () => piping("<PIPE", async (terminal, pipe) => {
  pipe.write("main;early 7\n");
  await terminal.shows(/^Live {2}Total: 7/);
  terminal.press("Down", "Down", "L");
  await terminal.shows(/^Live, last 5 s {2}Total: 0/);
  await eventually(() => {
    pipe.write("main;late 3\n");
    assert.match(terminal.text(), /^Live, last 5 s [^]*\|late 100.0%/);
  });
  terminal.press("L");
  await terminal.shows(/^Live {2}Total[^]*\|late[^]*^early\nTotal 7 /m);
  await quit(terminal);
}));

test("perf script text is filtered as it comes, and its notes are shown and then kept", { skip }, () => piping("--hide '^work$' <PIPE", async (terminal, pipe) => {
  pipe.write(sample("cpu-clock", "spin", "work", "main") + sample("page-faults", "main") + sample("cpu-clock", "main"));
  await terminal.shows(/^Live, notes under ! {2}cpu-clock: 1 ms[^]*\|main 100.0%_+\n\|spin 100.0%[^]*^note: kept the event cpu-clock/m);
  pipe.write(`${sample("cpu-clock", "main").repeat(2)}what is this\n`);
  pipe.end();
  await terminal.shows(/^Ended, notes under ! {2}cpu-clock: 4 ms[^]*^warning: standard input: /m);
  terminal.press("!");
  await terminal.shows(/^ {2}- warning: standard input: [^]*^ {2}- note: kept the event cpu-clock/m);
  await quit(terminal);
  assert.match(terminal.text(), /^flame: warning: standard input: /m);
}));

test("an error at the end leaves the graph in sight, and is the exit status", { skip }, () => piping("--strict <PIPE", async (terminal, pipe) => {
  pipe.write("a;b 1\na;c 2\n");
  await terminal.shows(/^Live {2}Total: 3/);
  pipe.write("no count\n");
  pipe.end();
  await terminal.shows(/^Failed, notes under ! {2}Total: 3[^]*^stopped by 1 warning/m);
  await quit(terminal, 2);
  assert.match(terminal.text(), /^flame: stopped by 1 warning/m);
}));

test("an error shows while the pipe is open", { skip }, () => piping("--time +1,+2 <PIPE", async (terminal, pipe) => {
  pipe.write("a;b 1\n");
  await terminal.shows(/^No samples yet, notes under ![^]*--time needs timestamps/);
  await quit(terminal);
}));

test("a differential is withheld until its end", { skip }, () => piping("<PIPE", async (terminal, pipe) => {
  pipe.write("a;b 1 2\na;c 3 5\n");
  await terminal.shows(/^No samples yet/);
  pipe.end();
  await terminal.shows(/^Ended {2}Total: 4 -> 7/);
  await quit(terminal);
}));

test("a format that is read whole shows progress until it ends", { skip }, () => piping("<PIPE", async (terminal, pipe) => {
  pipe.write("Attaching 1 probe...\n\n@[\n    f+1\n    main+2\n]: 3\n");
  await terminal.shows(/^flame: reading standard input: 0 MB/);
  pipe.end();
  await terminal.shows(/\|main 100.0%_+\n\|f 100.0%/);
  await quit(terminal);
}));

test("what the writer prints on the terminal is painted over", { skip }, () => piping("<PIPE", async (terminal, pipe) => {
  pipe.write("a;b 1\n");
  await terminal.shows(/^Live {2}Total: 1\b/);
  const before = terminal.text();
  fs.writeFileSync(terminal.tmux("display-message", "-p", "#{pane_tty}").trim(), "noise\n".repeat(40));
  terminal.press("Down", "Up");
  await eventually(() => assert.equal(terminal.text(), before));
  pipe.write("a;b 1\n");
  await terminal.shows(/^Live {2}Total: 2\b/);
  assert.doesNotMatch(terminal.text(), /noise/);
  await quit(terminal);
}));

test("a writer that answers Ctrl-C with its result is still heard", { skip }, () => {
  const writer = save("writer.js", 'process.on("SIGINT", () => { console.log("a;b 5"); process.exit(); }); console.error("ready"); setInterval(() => {}, 1000);');
  return inTerminal(`node ${writer} | (echo $BASHPID >waiting.pid; exec flame --browse)`, async (terminal) => {
    const status = () => fs.readFileSync(`/proc/${Number(fs.readFileSync(path.join(scratch, "waiting.pid"), "utf8"))}/status`, "utf8");
    await terminal.shows(/ready/);
    await eventually(() => assert.match(status(), /^Name:\tflame$[^]*^State:\tS[^]*^SigCgt:.*[2367abef]$/m));
    terminal.press("C-c");
    await terminal.shows(/Total: 5/);
    await quit(terminal);
  });
});

const cannotRecord = skip || (run("stackrec", ["-q", "-o", path.join(scratch, "probe"), "true"]).status !== 0 && "stackrec may not record here");

/** BODY gets a Node process that writes a perf map, and spins until its input ends. */
async function withNode(body) {
  const code = `function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    let spins = true;
    process.stdin.on("end", () => (spins = false)).resume();
    setInterval(() => spins && fibonacci(27), 20);
    console.log("ready");`;
  const node = spawn(process.execPath, ["--perf-basic-prof", "-e", code], { cwd: scratch, stdio: ["pipe", "pipe", "ignore"] });
  try {
    await new Promise((resolve) => node.stdout.once("data", resolve));
    await body(node);
  } finally {
    node.kill();
    fs.rmSync(`/tmp/perf-${node.pid}.map`, { force: true });
  }
}

test("a running process shows with its JIT names, and in the end with foldtop's numbers", { skip: cannotRecord }, () => withNode((node) =>
  inTerminal(`stackrec -q -p ${node.pid} | tee live.rec | flame --browse --samples`, async (terminal) => {
    await terminal.shows(/^Live/);
    terminal.press("t");
    await terminal.shows(/^Live[^]*Functions[^]*fibonacci/);
    node.kill();
    await terminal.shows(/^Ended/);
    const [heading, ...rows] = succeed("foldtop", ["-q", "--samples", "--to", "tsv", path.join(scratch, "live.rec")]).lines.map((line) => line.split("\t"));
    const cells = (row) => ["self", "children"].map((key) => Number(row[heading.indexOf(key)]));
    const shown = [...terminal.text().matchAll(/^ +[\d.]+% +([\d,]+)\D* [\d.]+% +([\d,]+) /gm)].map((row) => row.slice(1).map((number) => Number(number.replaceAll(",", ""))));
    assert.ok(shown.length > 5, terminal.text());
    assert.deepEqual(shown, rows.slice(0, shown.length).map(cells));
    assert.match(terminal.text(), new RegExp(`Functions \\(${rows.length}\\)`));
    await quit(terminal);
  })));

for (const [key, status] of [["q", 0], ["C-c", 130]]) {
  test(`${key} ends the pipeline, and the process lives on`, { skip: cannotRecord }, () => withNode((node) =>
    inTerminal(`stackrec -q -p ${node.pid} | flame --browse`, async (terminal) => {
      await terminal.shows(/^Live/);
      node.stdin.end();
      terminal.press(key);
      await terminal.shows(new RegExp(`ended with ${status}`));
      assert.doesNotMatch(terminal.text(), /q quit/);
      assert.match(fs.readFileSync(`/proc/${node.pid}/status`, "utf8"), /^State:\t[RS]/m);
    })));
}
