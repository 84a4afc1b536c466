// slow: it drives a browser.
const assert = require("node:assert/strict");
const { seeded, succeed } = require("./support");
const { viewing } = require("./viewing");

/** A minute of churn with a steady leak, a cache that is dropped at 20 s, and a burst of 60 ms at 41.2 s. */
function heap() {
  const random = seeded(1), changes = [[0, "fill_cache;malloc", 9e5], [20, "fill_cache;malloc", -9e5], [41.2, "export;malloc", 5e6], [41.26, "export;malloc", -5e6]];
  for (let time = 0; time < 60; time += 0.01) {
    const bytes = 1 + Math.floor(random() * 9999), stack = `serve;parse${Math.floor(random() * 3)};malloc`;
    changes.push([time, "remember;malloc", 100], [time, stack, bytes], [time + 0.001 + random() / 20, stack, -bytes]);
  }
  return ["# flamekit event=held unit=bytes kind=held", ...changes.sort((a, b) => a[0] - b[0]).map(([time, stack, bytes]) => `@${time.toFixed(6)};app;${stack} ${bytes}`)];
}

const LINES = heap(), MATCHED = [230, 80, 230];
// With this name for the unit, the page shows weights whole.
const ARGS = ["--timeline", "--countname", "x"];

/** By name, the self and total weights that foldtop gives. */
function expected(option) {
  const { functions } = JSON.parse(succeed("foldtop", ["--to", "json", ...option.split(" ")], `${LINES.join("\n")}\n`).out);
  return Object.fromEntries(functions.filter((row) => row.children).map((row) => [row.name, [row.self, row.children]]));
}

const table = async ({ page }) => Object.fromEntries(await page.$$eval("aside tbody tr", (rows) =>
  rows.map((row) => [row.title, [1, 3].map((cell) => parseFloat(row.children[cell].textContent.replaceAll(",", "")))])));
const state = async ({ page }) => Object.fromEntries(new URLSearchParams(await page.evaluate(() => location.hash.slice(1))));
const link = (graph, fragment) => graph.open(`${graph.address}/graphs/graph.svg#${fragment}`);

/** The points of the window at which the curve has a colour, from the top down. */
const pointsOf = ({ page }, color) => page.$eval(".timeline canvas", (canvas, wanted) => {
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height), { x, y } = canvas.getBoundingClientRect(), points = [];
  for (let at = 0; at < data.length; at += 4)
    if (data[at + 3] > 200 && wanted.every((value, i) => Math.abs(data[at + i] - value) < 9)) points.push([x + ((at / 4) % width), y + Math.floor(at / 4 / width)]);
  return points;
}, color);

const colorOf = async ({ page }, band) =>
  (await page.locator(".bands .legend span", { hasText: band }).locator("i").evaluate((swatch) => swatch.style.background)).match(/\d+/g).map(Number);

viewing("a burst of 60 ms is found on the curve, and its function is named in the graph", LINES, [...ARGS, "--at", "end"], async (graph) => {
  assert.match(await graph.text("h1"), /held at the end/);
  assert.deepEqual(await graph.labels(), ["all", "app", "remember", "malloc"]);
  const burst = await pointsOf(graph, await colorOf(graph, "export")), [x, y] = burst[0];
  assert.ok(burst.at(-1)[1] - y > 80 && burst.every((point) => Math.abs(point[0] - x) < 4));
  await graph.page.mouse.click(x - 2, y + 30);
  assert.ok((await graph.labels()).includes("export"));
  assert.deepEqual(await state(graph), { range: "peak" });
  assert.match(await graph.text("h1"), /^Flame Graph: held at the peak \(41\.2\d* s\)$/);
  await graph.press("t");
  assert.deepEqual(await table(graph), expected("--at peak"));
  assert.deepEqual((await table(graph)).export, [0, 5e6]);
  await graph.press("Escape", "Escape");
  assert.match(await graph.text("h1"), /held at the end/);
});

viewing("each moment of a curve equals foldtop on the --at that the page shows", LINES, [...ARGS, "--reverse"], async (graph) => {
  await graph.press("t");
  const options = new Set(), box = await graph.page.locator(".timeline canvas").boundingBox();
  for (let x = box.width - 2; x > 90; x -= 67) {
    await graph.page.mouse.click(x, box.y + 50);
    if ((await state(graph)).range.endsWith("high")) await graph.press("ArrowRight", "Enter");
    const option = await graph.text(".timeline code");
    assert.deepEqual(await table(graph), expected(option), option);
    options.add(option);
  }
  assert.ok(options.size > 12 && options.has("--at end"));
});

viewing("a range of a curve shows what grew and what shrank", LINES, ARGS, async (graph) => {
  const box = await graph.page.locator(".timeline canvas").boundingBox();
  await graph.page.mouse.move(200, box.y + 50);
  await graph.page.mouse.down();
  await graph.page.mouse.move(box.width - 2, box.y + 50);
  await graph.page.mouse.up();
  assert.match((await state(graph)).range, /^[78]\.\d+(high)?-end$/);
  const [leak, cache] = [await graph.box("remember"), await graph.box("fill_cache")];
  assert.match(leak.color, /^#ff(?!ffff)/);
  assert.match(cache.color, /^#(?!ffff)....ff$/);
  await link(graph, "range=10-end");
  const [before, after] = (await graph.page.locator(".timeline code").allTextContents()).map((option) => expected(option).app[1].toLocaleString("en"));
  assert.deepEqual((await graph.numbers()).slice(0, 2), [`Before ${before} x (self 0 x)`, `After ${after} x (self 0 x)`]);
  assert.equal(after, "600,100");
});

viewing("the keys choose moments of a curve, and compare two", LINES, ARGS, async (graph) => {
  await graph.press("r", "Enter");
  assert.deepEqual(await state(graph), { range: "peak" });
  await graph.press("v", "End", "Enter");
  assert.deepEqual(await state(graph), { range: "peak", baseline: "end" });
  assert.match(await graph.text("h1"), /at the peak .*, against the end$/);
  await graph.press("x", "Home", "Shift+End");
  assert.deepEqual(await state(graph), { range: "start-end" });
  await link(graph, "range=soon");
  assert.match(await graph.text(".problem"), /lacks the time/);
});

viewing("a search shades its part of the curve, even if the graph's moment lacks it", LINES, [...ARGS, "--at", "end"], async (graph) => {
  const cache = await pointsOf(graph, await colorOf(graph, "fill_cache"));
  await graph.search("fill_cache");
  const shaded = await pointsOf(graph, MATCHED), right = (points) => Math.max(...points.map(([x]) => x));
  assert.ok(Math.abs(right(shaded) - right(cache)) <= 2 && Math.abs(shaded.length / cache.length - 1) < 0.2);
  assert.equal(await graph.text(".reading"), "Held over time. The most that matches: 900,000 x.");
});
