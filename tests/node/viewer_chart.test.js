// slow: it drives a browser.
const assert = require("node:assert/strict");
const { seeded } = require("./support");
const { viewing } = require("./viewing");

const CLOCK = "# flamekit event=cpu-clock unit=ns";
const MATCH = "#e650e6";

/** One each millisecond, TO not included. STACK is a text, or makes one. */
const samples = (from, to, stack, weight = 1e6) =>
  Array.from({ length: to - from }, (_, i) => `@${((from + i) / 1000).toFixed(6)};${stack.call?.(null, i) ?? stack} ${weight}`);

/** Ten seconds on a thousand pixels, with a spike of 200 ms at 6 s. */
const SERVICE = [CLOCK, ...samples(0, 4000, "app;main;serve"), ...samples(1000, 2000, "io;poll"), ...samples(5000, 6000, "app;main;serve"),
  ...samples(6000, 6200, (i) => `app;main;spike;${i < 190 ? "sort" : "tiny"}`), ...samples(6200, 10000, "app;main;serve")];

const charting = (name, lines, args, body) => viewing(`chart: ${name}`, lines, ["--flamechart", ...args], body);
const rangeOf = async (graph) => (await graph.page.waitForTimeout(200), new URLSearchParams(new URL(await graph.url()).hash.slice(1)).get("range"));
const rowOf = async (graph, label) => (await graph.box(label)).y + 7;

async function drag({ page }, from, to, y) {
  await page.mouse.move(from, y);
  await page.mouse.down();
  await page.mouse.move(to, y, { steps: 3 });
  await page.mouse.up();
}

charting("a spike is at its time, with its duration, and a gap is empty", SERVICE, [], async (graph) => {
  const y = (await rowOf(graph, "main")) + 16;
  await graph.page.mouse.move(460, y);
  assert.equal(await graph.text(".name"), "");
  await graph.page.mouse.move(620, y);
  assert.equal(await graph.text(".name"), "spike");
  assert.deepEqual(await graph.numbers(), ["Start: 6.000000 s", "Duration: about 200 ms", "Weight: 200 ms, 2.00%", "Lane: app"]);
  await graph.page.mouse.click(620, y);
  assert.equal(await rangeOf(graph), "6.000000-6.200000");
  await graph.reopen();
  assert.equal(Math.round((await graph.box("tiny")).x), 960);
  assert.ok(!(await graph.labels()).includes("poll"));
});

charting("the mouse zooms and pans, and Back undoes it", SERVICE, [], async (graph) => {
  const { page } = graph, ruler = await page.locator(".ruler").boundingBox();
  await drag(graph, 510, 710, ruler.y + 40);
  assert.equal(await rangeOf(graph), "5.000000-7.000000");
  await drag(graph, 600, 350, await rowOf(graph, "main"));
  assert.equal(await rangeOf(graph), "5.500000-7.500000");
  await page.mouse.move(10, 300);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -200);
  await page.keyboard.up("Control");
  assert.equal(await rangeOf(graph), "5.500000-6.500000");
  await drag(graph, 110, 210, ruler.y + 10);
  assert.equal(await rangeOf(graph), "1.000000-2.000000");
  await graph.press("Escape");
  assert.equal(Math.round((await graph.box("spike")).x), 510);
});

charting("the keys zoom, pan, select and collapse", SERVICE, [], async (graph) => {
  await graph.press("+", "]");
  assert.equal(await rangeOf(graph), "3.750000-8.750000");
  await graph.press("]", "]");
  assert.equal(await rangeOf(graph), "5.000000-10.000000");
  await graph.press("0", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowLeft", "Enter");
  assert.equal(await graph.text(".name"), "spike");
  assert.equal(await rangeOf(graph), "6.000000-6.200000");
  await graph.press("0", "l");
  assert.deepEqual((await graph.labels()).filter((label) => /^\w/.test(label)), ["app", "app", "io"]);
});

charting("a search marks a thin match, weighs it and leads to it", SERVICE, [], async (graph) => {
  await graph.search("tiny");
  assert.equal(await graph.text(".matched"), "Matched 0.10% of all (1 frame)");
  assert.deepEqual([...new Set((await graph.boxes()).filter((box) => box.color === MATCH).map((box) => Math.round(box.x)))], [629]);
  await graph.press("n", "Enter");
  assert.equal((await graph.numbers())[0], "Start: 6.190000 s");
  assert.equal(await graph.text(".matched"), "Matched 100.00% of the selected time (1 of 1 frame)");
  await graph.search("(");
  assert.match(await graph.text(".matched"), /Invalid regular expression/);
});

charting("only a wait's duration is exact", [...samples(0, 300, "app;work", 1000), "@0.300000;app;rest;[off-cpu] 700000"], [], async (graph) => {
  await graph.hover("rest");
  assert.deepEqual((await graph.numbers()).slice(0, 2), ["Start: 0.300000 s", "Duration: 700 ms"]);
  await graph.hover("app");
  assert.equal((await graph.numbers())[1], "Duration: about 1 s");
});

const random = seeded(5);
const BUSY = [CLOCK, ...samples(0, 20000, (i) => `app;phase${Math.floor(i / 3000)};f${Math.floor(random() ** (i / 500) * 3)}${random() < 0.3 ? ";leaf" : ""}`)
  .filter((_, i) => i % 1700 < 1500 && (i < 15000 || i % 7 < 3))];

charting("the page merges thin frames as the picture does", BUSY, [], async (graph) => {
  await graph.page.setViewportSize({ width: 1200, height: 600 });
  const written = [...graph.svg.split('<g id="frames">')[1].matchAll(/<rect x="([\d.]+)"/g)].slice(1).map(([, x]) => Number(x)).sort((a, b) => a - b);
  const drawn = (await graph.boxes()).filter((box) => box.height === 15).map((box) => box.x).sort((a, b) => a - b);
  assert.ok(graph.svg.includes("thin frames, mostly f0]") && graph.svg.includes("thin frames]"));
  assert.equal(drawn.length, written.length);
  assert.deepEqual(drawn.filter((x, i) => Math.abs(x - written[i]) > 0.01), []);
  await graph.page.mouse.move(40, (await rowOf(graph, "app")) + 32);
  assert.match(await graph.text(".name"), /^\d+ thin frames/);
});

charting("a chart past --detail is thinned out, says so, and keeps a spike", [...BUSY, ...samples(20000, 20200, "app;spike")], ["--detail", "2000"], async (graph) => {
  assert.match(await graph.text(".notes"), /one sample stands for each 50 ms/);
  await graph.search("spike");
  await graph.press("n");
  assert.deepEqual((await graph.numbers()).slice(0, 2), ["Start: 20.000000 s", "Duration: about 200 ms"]);
});

charting("weights stay true when thinning out has made them all alike", [CLOCK, ...samples(0, 1000, (i) => `app;f${i % 3}`)], ["--detail", "800"], async (graph) => {
  await graph.hover("app");
  assert.equal((await graph.numbers())[2], "Weight: 1 s, 100.00%");
});

const MARKUP = `]]></script><img src=x onerror="alert(1)">&#%`;
charting("names stay text", samples(0, 10, `${MARKUP};${MARKUP}2`), ["--title", MARKUP], async (graph) => {
  await graph.hover(`${MARKUP}2`);
  assert.equal(await graph.text(".name"), `${MARKUP}2`);
  assert.equal((await graph.numbers()).at(-1), `Lane: ${MARKUP}`);
  assert.match(await graph.text(".notes"), /Durations are estimates/);
});

charting("sorted text is said not to be time", ["main;a 1", "main;b 1"], [], async (graph) => {
  assert.match(await graph.text(".about"), /sorted, so left to right is not time; fold --timed/);
});
