// slow: it records the TypeScript compiler, and drives two browsers.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { findChromium, launch, recordDrawing, serve, settled } = require("./browser");
const { findFirefox, openFirefox } = require("./firefox");
const { root, run, save, scratch, succeed } = require("./support");

const viewport = { width: 1200, height: 800 };
const cannotRecord = run("perf", ["record", "-q", "-N", "-e", "cpu-clock", "-g", "-o", "probe.data", "true"]).status !== 0 && "perf may not record here";
const report = (program, ...args) => JSON.parse(succeed(program, ["--to", "json", ...args]).out).functions;
const exactly = (name) => `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
const rowName = (row) => `${row.name}${row.space === "k" ? " [k]" : ""}`;

let recorded;
/** Records once, draws the graphs, and returns the rows of foldtop. Before is the first half of the run, and after is all of it. */
function record() {
  if (recorded) return recorded;
  const compiler = path.join(root, "node_modules/typescript/lib/tsc.js");
  // With exec, the compiler has the shell's pid, which names the symbol map that it leaves.
  const pid = succeed("perf", ["record", "-q", "-N", "-k", "mono", "-e", "cpu-clock", "-F", "4000", "-g", "-o", "perf.data", "--", "sh", "-c",
    'echo $$; exec "$@"', "sh", process.execPath, "--perf-basic-prof", "--interpreted-frames-native-stack", compiler, "-p", root]).lines[0];
  try {
    const folded = succeed("stackfold", ["--header", "--describe", "--tag", "--samples", "perf.data"]).out;
    save("after", folded);
    save("before", succeed("stackfold", ["--header", "--tag", "--samples", "--time", `+0,+${(folded.match(/duration=(\S+)/)[1] / 2).toFixed(3)}`, "perf.data"]).out);
    save("timed", succeed("stackfold", ["--timed", "--header", "--tag", "--samples", "perf.data"]).out);
    succeed("flame", ["perf.data", "-o", "recording.svg"]);
    succeed("flame", ["--flamechart", "--countname", "x", "timed", "-o", "chart.svg"]);
  } finally {
    fs.rmSync(`/tmp/perf-${pid}.map`, { force: true });
  }
  succeed("flame", ["after", "-o", "plain.svg"]);
  succeed("flame", ["after", "--reverse", "-o", "reverse.svg"]);
  succeed("flame", ["-o", "diff.svg"], succeed("difffold", ["-n", "before", "after"]).out);
  succeed("flame", ["--negate", "-o", "negated.svg"], succeed("difffold", ["after", "before"]).out);
  return (recorded = report("foldtop", "after"));
}

/** Runs in the page. Each table is a list of rows, with a full name and the numbers in the cells. */
function readTables() {
  return [...document.querySelectorAll("aside tbody")].map((body) => [...body.children].map((row) => ({
    name: row.title + (row.textContent.endsWith(" [k]") ? " [k]" : ""),
    cells: [...row.children].slice(0, -1).map((cell) => (/\d/.test(cell.textContent) ? parseFloat(cell.textContent.replaceAll(",", "")) : cell.textContent)),
  })));
}

/** Each row must have the figures of an expected row of its name, and no heavier row may be missing. Shares may be rounded the other way. */
function compare(rows, expected, cellsOf, weightOf) {
  assert.equal(rows.length, Math.min(expected.length, 200));
  const agrees = (row, other) => cellsOf(other).every((cell, i) => cell === null || cell === row.cells[i] || Math.abs(cell - row.cells[i]) < 0.011);
  const weights = rows.map((row) => weightOf(expected.find((other) => rowName(other) === row.name && agrees(row, other)) ??
    assert.fail(JSON.stringify([row, expected.filter((other) => rowName(other) === row.name)]))));
  assert.deepEqual(weights.sort((a, b) => b - a), expected.map(weightOf).sort((a, b) => b - a).slice(0, 200));
}

const topCells = (row) => [row.self_percent, row.self, row.children_percent, row.children];

/** The functions that call themselves in the most stacks, directly or not, and the one that runs most. */
function chooseFunctions(top) {
  const counts = new Map();
  for (const line of fs.readFileSync(path.join(scratch, "after"), "utf8").split("\n")) {
    const names = line.split(";").slice(0, -1).map((name) => name.replace(/_\[.\]$/, "").replace(/^(JS|Eval|Script):[*~^+]'?/, "$1:"));
    for (const name of new Set(names.filter((each, i) => names.indexOf(each) < i))) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...[...counts].sort((a, b) => b[1] - a[1]).slice(0, 2).map(([name]) => name), top[0].name];
}

async function checkTables(graph, top) {
  for (const file of ["plain", "reverse"]) {
    await graph.open(file, { panel: "table" });
    compare((await graph.tables())[0], top, topCells, (row) => row.self);
    await graph.link({ panel: "table", tableSort: "total" });
    compare((await graph.tables())[0], top, topCells, (row) => row.children);
    for (const name of chooseFunctions(top)) {
      await graph.link({ panel: "table", callers: name, sandwich: "1" });
      const tables = await graph.tables();
      ["--callers", "--callees"].forEach((option, i) => compare(tables[i], report("foldtop", option, exactly(name), "after"), topCells, (row) => row.children));
      await graph.press("ArrowUp", "ArrowUp");
      if (tables[0].length) assert.equal(parseFloat((await graph.text(".numbers")).replace(/Total |,/g, "")), tables[0][0].cells[3]);
    }
  }
}

/** Goes from a part of the chart to its graph, and from there to the stacks of one function that ran. */
async function checkSwitches(graph, page) {
  await graph.open("chart", { panel: "table" });
  assert.match(await graph.text("h1"), /^Flame Chart/);
  await graph.press("+", "]", "g");
  save("part", succeed("stackfold", ["--header", ...(await graph.text(".timeline code")).split(" "), "timed"]).out);
  const part = report("foldtop", "part");
  for (const key of ["i", "g", "R"]) {
    await graph.press(key);
    compare((await graph.tables())[0], part, topCells, (row) => row.self);
  }
  await graph.press("s", "ArrowDown", "ArrowDown", "Enter");
  const leaf = await graph.text(".name"), lines = fs.readFileSync(path.join(scratch, "part"), "utf8").split("\n");
  save("leaf", `${lines.filter((line) => line.replace(/(_\[.\])? \d+$/, "").endsWith(`;${leaf}`)).join("\n")}\n`);
  for (const key of ["i", "R", "g"]) {
    await graph.press(key);
    compare((await graph.tables())[0], report("foldtop", "leaf"), topCells, (row) => row.self);
  }
  assert.match(await graph.text("h1"), /^Flame Chart/);
  assert.ok((await page.evaluate(() => window.boxes())).length > 20);
}

async function checkDifferentials(graph) {
  const changes = report("difffold", "--report", "before", "after");
  for (const [file, kind] of [["diff", "self"], ["negated", "total"]]) {
    await graph.open(file, { panel: "table", diffBy: kind, tableSort: "points" });
    const cellsOf = (row) => [row[`${kind}_before_percent`], null, row[`${kind}_after_percent`], null, null, row[`${kind}_change`], row.status || null];
    compare((await graph.tables())[0], changes, cellsOf, (row) => Math.abs(row[`${kind}_change`]));
  }
}

async function checkSearch(graph, top) {
  await graph.open("plain", {});
  const isAlone = (row) => top.every((other) => other === row || !other.name.includes(row.name));
  const awkward = top.filter((row) => /[*[(+.]/.test(row.name)).slice(0, 100).filter(isAlone).slice(0, 10);
  assert.equal(awkward.length, 10);
  for (const row of awkward) {
    await graph.link({ search: row.name });
    const share = parseFloat((await graph.text(".matched")).replace("Matched ", ""));
    assert.ok(Math.abs(share - row.children_percent) < 0.011, `${row.name}: ${share}`);
  }
}

async function checkZoomAndHeadings(graph, page) {
  await graph.open("recording", {});
  assert.match(await graph.text("h1"), /^Flame Graph: cpu-clock/);
  assert.match(await graph.text(".about"), /^perf record -q .*, 20\d\d-\d\d-\d\d \d\d:\d\d:\d\d UTC, [\d.]+ m?s/);
  const boxes = await page.evaluate(() => window.boxes()), footer = await page.evaluate(() => document.querySelector("footer").getBoundingClientRect().y);
  assert.equal(Math.round(footer - boxes[0].y), 16);
  const target = boxes.find((box) => box.label && box.width < boxes[0].width * 0.9);
  for (const goBack of [() => page.goBack(), () => graph.press("Escape")]) {
    await page.mouse.click(target.x + target.width / 2, target.y + 7);
    assert.match(await graph.text(".numbers"), /100.00% of zoom/);
    await goBack();
    assert.equal(await graph.text(".name"), "all");
  }
}

async function openChromium() {
  const browser = await launch();
  return Object.assign(await browser.newPage({ viewport }), { close: () => browser.close() });
}

for (const [browser, isInstalled, openPage] of [["Chromium", findChromium(), openChromium], ["Firefox", findFirefox(), () => openFirefox(viewport)]]) {
  const skip = cannotRecord || (!isInstalled && `${browser} is not installed`);
  test(`viewer: in ${browser}, a real profile has the numbers of foldtop and difffold`, { skip, timeout: 180000 }, async (context) => {
    const top = record();
    assert.ok(top.length > 1000, `only ${top.length} functions`);
    const [page, { server, address }] = await Promise.all([openPage(), serve({ graphs: scratch })]);
    context.after(() => page.close().finally(() => server.close()));
    await page.addInitScript(recordDrawing);
    const read = (script, argument) => page.evaluate(settled).then(() => page.evaluate(script, argument));
    const graph = {
      open: (file, state) => page.goto("about:blank").then(() => page.goto(`${address}/graphs/${file}.svg#${new URLSearchParams(state)}`)),
      link: (state) => read((fragment) => (location.hash = fragment), String(new URLSearchParams(state))),
      press: async (...keys) => { for (const key of keys) await page.keyboard.press(key); },
      text: (selector) => read((wanted) => document.querySelector(wanted).textContent, selector),
      tables: () => read(readTables),
    };
    await checkTables(graph, top);
    await checkSwitches(graph, page);
    await checkDifferentials(graph);
    await checkSearch(graph, top);
    await checkZoomAndHeadings(graph, page);
  });
}
