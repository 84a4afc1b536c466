// slow: it drives a browser.
const assert = require("node:assert/strict");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { after, test } = require("node:test");
const { findChromium, launch, recordDrawing, settled } = require("./browser");
const { root, run, save, scratch, seeded, succeed } = require("./support");

const skip = !findChromium() && "Chromium is not installed";
const cannotRecord = run("perf", ["record", "-q", "-N", "-e", "cpu-clock", "-g", "-o", "probe.data", "true"]).status !== 0 && "perf may not record here";
let browser;
after(() => browser?.close());

/** Draws a file with a timeline and opens it. An error in the page fails the test. */
async function open(context, file, args = []) {
  browser ??= await launch();
  // With this name for the unit, the page shows weights whole and not in milliseconds.
  const url = pathToFileURL(save("graph.svg", succeed("flame", ["--timeline", "--countname", "x", ...args, file]).out)).href;
  const page = await browser.newPage({ viewport: { width: 1200, height: 700 } }), errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  context.after(() => page.close().then(() => assert.deepEqual(errors, [])));
  const settle = () => page.evaluate(settled);
  await page.goto(url);
  await settle();
  const graph = {
    page,
    link: async (state) => { await page.goto(`${url}#${new URLSearchParams(state)}`); await settle(); },
    state: async () => Object.fromEntries(new URLSearchParams(await page.evaluate(() => location.hash.slice(1)))),
    press: async (...keys) => { for (const key of keys) await page.keyboard.press(key).then(settle); },
    text: (selector) => page.textContent(selector),
    numbers: () => page.locator(".numbers span").allTextContents(),
    options: async () => (await page.locator(".timeline code").allTextContents()).map((text) => text.split(" ")),
    /** By name, the weights in each row of the table. */
    table: async () => Object.fromEntries(await page.$$eval("aside tbody tr", (rows) =>
      rows.map((row) => [row.title, [1, 3].map((cell) => parseFloat(row.children[cell].textContent.replace(/[,\u2265]/g, "")))]))),
    /** From one point of the window to another. */
    drag: async (from, to) => { await page.mouse.move(...from); await page.mouse.down(); await page.mouse.move(...to); await page.mouse.up(); await settle(); },
    /** The points of the window at which the map has a colour at nearly full strength. */
    pointsOf: (color) => page.$eval(".timeline canvas", (canvas, wanted) => {
      const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height), { x, y } = canvas.getBoundingClientRect(), points = [];
      for (let at = 0; at < data.length; at += 4)
        if (data[at + 3] > 200 && wanted.every((value, i) => Math.abs(data[at + i] - value) < 9)) points.push([x + ((at / 4) % width) + 0.5, y + Math.floor(at / 4 / width) + 0.5]);
      return points;
    }, color),
  };
  return graph;
}

const [HOT, MATCHED] = [[255, 60, 60], [230, 80, 230]];

/** What foldtop says of the part of a file that fold keeps, in the form of `graph.table`. */
function expected(file, option, ...args) {
  const { functions } = JSON.parse(succeed("foldtop", ["--to", "json", ...args], succeed("stackfold", [...option, file]).out).out);
  return Object.fromEntries(functions.filter((row) => row.children).map((row) => [row.name, [row.self, row.children]]));
}

/** Timed text of random stacks. LINE gives each the end of its line. */
function randomText(name, header, { seconds, count, step }, line) {
  const random = seeded(seconds), pick = (below) => Math.floor(random() * below);
  const times = Array.from({ length: count }, (_, i) => i && pick(seconds / step) * step).sort((a, b) => a - b);
  const stack = () => Array.from({ length: 1 + pick(5) }, () => `f${pick(12)}`).join(";");
  return save(name, header + times.map((time) => `@${time.toFixed(6)};app;${stack()}${line(pick)}\n`).join(""));
}

/** Ten seconds with a sample every 10 ms, and a spike from 7.2 s to 7.4 s. */
function spikeText() {
  const line = (i) => `@${(i / 100 + (i && 1e-6)).toFixed(6)};app;${i >= 720 && i < 740 ? "collect;mark 9" : i % 2 ? "serve;parse 1" : "serve;write 1"}\n`;
  return save("spike", Array.from({ length: 1000 }, (_, i) => line(i)).join(""));
}

const header = (event, unit) => `# flamekit event=${event} unit=${unit} start=100.000000\n`;
const INPUTS = {
  "samples, many of them on the bounds of cells": () => randomText("samples", header("cycles", "cycles"), { seconds: 12, count: 3000, step: 0.002 }, (pick) => ` ${1 + pick(900)}`),
  "weights with fractions": () => randomText("fractions", "", { seconds: 12, count: 500, step: 1e-6 }, (pick) => ` ${pick(90) / 4}`),
  waits: () => randomText("waits", header("off-cpu", "us"), { seconds: 12, count: 600, step: 0.002 }, (pick) => ` ${1 + pick(10 ** (1 + pick(6)))}`),
  "running and waiting": () => randomText("wall", "", { seconds: 12, count: 600, step: 1e-6 }, (pick) => (pick(2) ? " 1000" : `;[off-cpu] ${1 + pick(300000)}`)),
  "sliced waits": () => save("sliced", succeed("stackfold", ["--header", "--slice", "30", INPUTS.waits()]).out),
  "an hour": () => randomText("hour", "", { seconds: 3600, count: 40000, step: 1e-6 }, () => " 1"),
};

for (const [position, [name, make]] of Object.entries(INPUTS).entries()) {
  test(`timeline: a range equals foldtop on the --time that the page shows, for ${name}`, { skip }, async (context) => {
    const file = make();
    for (const args of position % 3 ? [[]] : [[], ["--reverse", "--inverted", "--colors", "space"]]) {
      const graph = await open(context, file, args);
      for (const range of ["0-0.5", "3.33-7.1", "11.5-9999"]) {
        await graph.link({ range, panel: "table" });
        const [option] = await graph.options();
        assert.deepEqual(await graph.table(), expected(file, option), option.join(" "));
      }
      await graph.link({ range: "2-5", panel: "table", callers: "f3" });
      const totals = (rows) => Object.entries(rows).map(([caller, weights]) => [caller, weights[1]]).sort();
      assert.deepEqual(totals(await graph.table()), totals(expected(file, (await graph.options())[0], "--callers", "^f3$")));
    }
  });
}

test("timeline: with --detail, a range has its whole weight, and lower bounds for functions", { skip }, async (context) => {
  const file = randomText("detail", "", { seconds: 12, count: 3000, step: 1e-6 }, () => " 1"), graph = await open(context, file, ["--detail", "20"]);
  await graph.link({ range: "2-5", panel: "table" });
  const rows = await graph.table(), truth = expected(file, (await graph.options())[0]);
  assert.deepEqual(rows.app, truth.app);
  assert.equal(Object.keys(rows).length, 13);
  for (const [name, [self, total]] of Object.entries(rows)) assert.ok(self <= truth[name][0] && total <= truth[name][1], name);
});

test("timeline: a drag over the darkest cells selects the spike, and Back undoes it", { skip }, async (context) => {
  const graph = await open(context, spikeText()), points = await graph.pointsOf(HOT);
  assert.equal(await graph.text(".reading"), "Cells of 20 ms, down columns of 1 s; the fullest has 18 x.");
  await graph.drag(points.at(-1), points[0]);
  assert.deepEqual(await graph.state(), { range: "7.2-7.4" });
  assert.deepEqual(await graph.options(), [["--time", "+7.2,+7.399999999"]]);
  assert.equal((await graph.numbers())[0], "Total 180 x");
  await graph.page.reload();
  await graph.page.evaluate(settled);
  assert.equal((await graph.numbers())[0], "Total 180 x");
  await graph.press("Escape");
  assert.equal((await graph.numbers())[0], "Total 1,160 x");
});

test("timeline: the keys select a range and a second one", { skip }, async (context) => {
  const graph = await open(context, spikeText());
  await graph.press("r", "ArrowRight", "ArrowDown", "Shift+ArrowRight", "Shift+ArrowDown");
  assert.deepEqual(await graph.state(), { range: "1.02-2.06" });
  await graph.press("v", "End", "Enter");
  assert.deepEqual(await graph.state(), { range: "1.02-2.06", baseline: "9.98-10" });
  await graph.press("v");
  assert.deepEqual(await graph.state(), { range: "1.02-2.06" });
  await graph.press("r", "ArrowUp", "ArrowUp", "c");
  assert.deepEqual(await graph.state(), { callers: "app", range: "1.02-2.06" });
  await graph.press("x");
  assert.deepEqual(await graph.state(), { callers: "app" });
  await graph.press("Escape", "Escape", "Escape", "Escape", "Escape");
  assert.deepEqual(await graph.state(), {});
});

test("timeline: a second range gives the differential, scaled to the first one's length", { skip }, async (context) => {
  const graph = await open(context, spikeText()), [[x, y]] = await graph.pointsOf(HOT);
  const box = await graph.page.locator(".timeline canvas").boundingBox();
  await graph.link({ range: "7.2-7.4", panel: "table" });
  assert.ok(await graph.page.getByText("Width:").isHidden());
  await graph.page.keyboard.down("Shift");
  await graph.drag([x - 300, y], [x - 200, y]);
  assert.equal((await graph.state()).baseline, "4.2-5.22");
  assert.deepEqual(await graph.page.locator(".timeline canvas").boundingBox(), box);
  await graph.link({ range: "7.2-7.4", baseline: "1-2", panel: "table" });
  assert.deepEqual(await graph.table(), { mark: [0, 180], parse: [10, 0], write: [10, 0], app: [0, 0], collect: [0, 0], serve: [0, 0] });
  assert.deepEqual((await graph.numbers()).slice(0, 2), ["Before, scaled 20 x (self 0 x)", "After 180 x (self 0 x)"]);
  assert.equal((await graph.numbers())[2], "Total change +160 x (+800.00% of its total before)");
  assert.match(await graph.text(".notes"), /vanished had 20 x, 100.00% of before, scaled/);
  assert.equal(await graph.text(".legend"), "grewsameshrank");
  assert.ok(await graph.page.getByText("Width:").isVisible());
  await graph.link({ range: "1-2", baseline: "3-4" });
  assert.equal((await graph.numbers())[0], "Before 100 x (self 0 x)");
  assert.equal(await graph.text(".notes"), "");
});

test("timeline: a search colours the cells in which its matches ran, and counts in the range", { skip }, async (context) => {
  const graph = await open(context, spikeText()), spike = await graph.pointsOf(HOT);
  await graph.link({ search: "collect" });
  assert.deepEqual(await graph.pointsOf(MATCHED), spike);
  await graph.link({ search: "collect", hide: "collect" });
  assert.deepEqual(await graph.pointsOf(MATCHED), []);
  await graph.link({ search: "parse", range: "7-7.4" });
  assert.equal(await graph.text(".matched"), "Matched 5.00% of the selected time (1 frame)");
});

test("timeline: a match that did not run in the range gets no mark", { skip }, async (context) => {
  const graph = await open(context, save("thin", "@0.000000;big 9999\n@0.000001;thin;other 9\n@0.900000;thin;wanted 1\n"));
  await graph.page.evaluate(recordDrawing);
  // Recording starts when a canvas is cleared, which the map's never is.
  await graph.page.$eval(".timeline canvas", (canvas) => canvas.getContext("2d").clearRect(0, 0, 0, 0));
  const marks = async (range) => (await graph.link({ search: "wanted", range }), graph.page.evaluate(() => window.boxes().filter((box) => box.color === "#e650e6").length));
  assert.deepEqual([await marks("0-1"), await marks("0-0.5")], [1, 0]);
});

test("timeline: a range has its own number of samples, if that is known", { skip }, async (context) => {
  const text = (last) => `# flamekit event=e unit=ns samples=3\n@0.000000;a 500\n@0.100001;a 500\n@0.900000;b ${last}\n`;
  for (const [last, total] of [[500, "Total 1,000 x (2 samples)"], [700, "Total 1,000 x"]]) {
    const graph = await open(context, save("counted", text(last)));
    await graph.link({ range: "0-0.5" });
    assert.equal((await graph.numbers())[0], total);
  }
});

test("timeline: an empty range and a link that does not fit are said to be so", { skip }, async (context) => {
  const graph = await open(context, save("gap", "@0.000000;a 1\n@0.900001;b 1\n"));
  await graph.link({ range: "0.31-0.49", panel: "table", search: "a" });
  assert.match(await graph.text(".selection"), /^Selected 0.3\u20130.5 s \(200 ms\) .* It has no samples\.$/);
  for (const range of ["5-6", "0.5-0.1", "soon", "1.2.3-4"]) {
    await graph.link({ range });
    assert.match(await graph.text(".problem"), /lacks the time that it selects/);
    assert.equal((await graph.numbers())[0], "Total 2 x");
  }
});

test("timeline: a program's 200 ms spike is found at its time", { skip: skip || cannotRecord }, async (context) => {
  succeed("cc", ["-O0", "-g", path.join(root, "tests/programs/phases.c"), "-o", "phases"]);
  const printed = succeed("perf", ["record", "-q", "-N", "-k", "mono", "-e", "cpu-clock", "-F", "999", "-g", "-o", "perf.data", "./phases", "spike"]).out;
  const origin = Number(succeed("stackfold", ["--timed", "--header", "perf.data"]).out.match(/start=(\S+)/)[1]);
  const [start, end] = printed.split(" ").map((time) => time - origin), file = path.join(scratch, "perf.data"), graph = await open(context, file);
  await graph.link({ search: "^spike$", panel: "table" });
  const points = (await graph.pointsOf(MATCHED)).sort((a, b) => a[0] - b[0]);
  await graph.drag(points[0], points.at(-1));
  // On a busy machine the program runs in only some of the spike's cells.
  const [from, to] = (await graph.state()).range.split("-").map(Number), rows = await graph.table();
  assert.ok(from > start - 0.021 && to < end + 0.021, `${from}-${to} is not within ${start}-${end}`);
  assert.ok(rows.spike[1] > 0.6 * rows.phases[1]);
  assert.deepEqual(rows, expected(file, (await graph.options())[0]));
});
