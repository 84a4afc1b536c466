// slow: it drives a browser.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { root, save, seeded, succeed } = require("./support");
const { skip, start, viewing } = require("./viewing");

const PLAIN = ["main;idle 10", "main;load;parse 20", "main;load;parse;parse;alloc 10", "main;serve 20", "main;serve;parse 10", "main;serve;write_[k] 30"];
const TOWER = Array.from({ length: 100 }, (_, i) => `f${i}`).join(";");
const stateOf = async (graph) => Object.fromEntries(new URLSearchParams(new URL(await graph.url()).hash.slice(1)));
const shapes = async (graph) => (await graph.boxes()).map(({ x, y, width, label }) => [x.toFixed(2), Math.round(y), width.toFixed(2), label].join(" "));

const random = seeded(3), pick = (below) => Math.floor(random() * below);
const RANDOM = Array.from({ length: 60 }, () => `${Array.from({ length: 1 + pick(5) }, () => "abcd"[pick(4)]).join(";")} ${1 + pick(9)}`);

for (const [args, other] of [[[], ["--reverse"]], [["--reverse"], []]]) {
  viewing(`R on [${args}] draws what [${other}] does, with the same table`, RANDOM, args, async (graph) => {
    const seen = async () => [await shapes(graph), await graph.rows(), await graph.text(".notes"), await graph.text(".matched")];
    await graph.search("^b$");
    await graph.press("t", "R");
    const turned = await seen();
    assert.ok(turned[0].length > 50);
    assert.equal(turned[2].startsWith("Reversed"), other.length > 0);
    save("graph.svg", succeed("flame", other, `${RANDOM.join("\n")}\n`).out);
    await graph.open(`${graph.address}/graphs/graph.svg#search=^b$&panel=table`);
    assert.deepEqual(turned, await seen());
  });
}

viewing("the zoom of each direction chooses the stacks of the other, and the link holds both", PLAIN, [], async (graph) => {
  await graph.click("serve");
  await graph.press("R", "t");
  assert.deepEqual(await graph.labels(), ["all", "parse", "serve", "main", "serve", "main", "write", "serve", "main"]);
  assert.match(await graph.text(".notes"), /Only the stacks of the zoom to serve/);
  assert.deepEqual((await graph.rows()).slice(0, 3), ["50.00% 30 50.00% 30 write [k]", "33.33% 20 100.00% 60 serve", "16.67% 10 16.67% 10 parse"]);
  await graph.click("parse");
  assert.deepEqual(await graph.numbers(), ["Total 10", "Self 10 (10.00%)", "10.00% of all", "100.00% of zoom"]);
  await graph.press("R");
  await graph.reopen();
  assert.deepEqual(await graph.labels(), ["all", "main", "serve", "parse"]);
  await graph.hover("main");
  await graph.press("h");
  assert.deepEqual(await graph.labels(), ["all", "serve", "parse"]);
  await graph.press("0");
  assert.equal((await graph.numbers())[0], "Total 100");
});

viewing("a reversed zoom holds in another value, and has all values in its details", ["# flamekit event=cpu", "a;x 1", "b;y 2", "c;y 1"],
  ["--event", "all", "-", save("other", "# flamekit event=locks\nb;y 5\nd;w 15\n")], async (graph) => {
    await graph.press("R");
    await graph.click("y");
    assert.equal((await graph.numbers()).at(-1), "locks: 5 (25.00%)");
    await graph.press("e");
    assert.deepEqual(await graph.labels(), ["all", "y", "b"]);
  });

viewing("the footer names the table's row, commands act on it, and Back and links keep it", PLAIN, [], async (graph) => {
  await graph.click("load");
  await graph.press("t");
  await graph.page.click("aside tr[title=alloc]");
  assert.deepEqual([await graph.text(".name"), (await graph.numbers())[0]], ["alloc", "Total 10"]);
  await graph.page.click(".copy");
  await graph.page.waitForSelector(".toast:text('Copied')");
  assert.equal(await graph.page.evaluate(() => navigator.clipboard.readText()), "alloc");
  await graph.press("c");
  assert.equal((await stateOf(graph)).callers, "alloc");
  await graph.press("Escape");
  await graph.reopen();
  assert.deepEqual([await graph.text(".name"), await graph.page.getAttribute("tr[aria-selected]", "title")], ["alloc", "alloc"]);
  await graph.press("ArrowUp");
  assert.deepEqual([await graph.text(".name"), await graph.page.locator("tr[aria-selected]").count()], ["load", 0]);
});

viewing("Back and links keep the scroll position", [`${TOWER} 3`, "other 1"], [], async (graph) => {
  await graph.page.$eval(".scroller", (scroller) => scroller.scrollBy(0, -700));
  const { y } = await graph.box("f60");
  await graph.click("f70");
  assert.ok(!(await graph.labels()).includes("f60"));
  await graph.press("Escape");
  assert.equal((await graph.box("f60")).y, y);
  await graph.reopen();
  assert.equal((await graph.box("f60")).y, y);
});

viewing("a kernel function and its namesake are apart, and hidden functions are named", ["main;read;sys_[k];read_[k] 3", "main;read 1", "main;x 4"], [], async (graph) => {
  await graph.press("t");
  await graph.page.click("aside tr:has-text('read [k]')");
  await graph.press("c");
  assert.deepEqual([await graph.rows(), await graph.text(".notes")], [["37.50% 3 37.50% 3 sys [k]"], "Callers of read, over the whole profile."]);
  await graph.press("h");
  await graph.hover("x");
  await graph.press("h");
  assert.deepEqual([await graph.labels(), await graph.text(".notes")], [["all", "main", "read", "sys"], "Hidden: read [k], x."]);
});

const SCRIPT = [["read ([kernel.kallsyms])", "read (/lib/libc.so.6)"], ["read (/lib/libc.so.6)"]].flatMap((frames, at) =>
  [`app 7 1.${at}: 1 cpu-clock:`, ...frames.map((frame) => `\t${frame.includes("kernel") ? "ffffffff81000010" : "7f10"} ${frame}`), ""]);

viewing("so they are in a recording, whose names have no tags and get none", SCRIPT, [], async (graph) => {
  await graph.press("t");
  assert.deepEqual((await graph.rows()).slice(0, 2), ["50.00% 1 ns 100.00% 2 ns read", "50.00% 1 ns 50.00% 1 ns read [k]"]);
  await graph.press("j", "c");
  assert.deepEqual([await graph.labels(), await graph.text(".notes")], [["read", "app"], "Callers of read, over the whole profile."]);
  assert.deepEqual(succeed("stackfold", [], graph.svg).lines, ["app;read 1", "app;read;read 1"]);
});

viewing("a long name leaves a low page its graph, and its match comes into sight", [`${TOWER};${"long_name ".repeat(90)}end;${TOWER} 1`], [], async (graph) => {
  for (const height of [400, 700]) {
    await graph.page.setViewportSize({ width: 500, height });
    await graph.open(`${graph.address}/graphs/graph.svg#search=long_name&icicle=1`);
    await graph.press("n");
    const match = (await graph.boxes()).find((box) => box.label?.startsWith("long_name")), stage = await graph.page.locator(".panes").boundingBox();
    assert.ok(stage.height > height / 2 && match.y >= stage.y && match.y + match.height <= stage.y + stage.height, JSON.stringify([match, stage]));
  }
});

viewing("a large page searches when the typing pauses, or at once for a key", Array.from({ length: 40000 }, (_, i) => `main;f${i} 1`), [], async (graph) => {
  const matched = await graph.page.$eval("input", (input) => {
    const read = () => document.querySelector(".matched").textContent;
    input.value = "f3999";
    input.dispatchEvent(new Event("input"));
    const typed = read();
    input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    return [typed, read()];
  });
  assert.deepEqual(matched, ["", "Matched 0.03% of all (1 of 11 frames)"]);
  await graph.search("f39999");
  assert.equal(await graph.text(".matched"), "Matched 0.00% of all (1 frame)");
});

test("viewer: a phone gets a page of its own width", { skip }, async () => {
  const [browser, { address }] = await start(), page = await browser.newPage({ viewport: { width: 390, height: 760 }, isMobile: true });
  save("phone.svg", succeed("flame", [], "a;b 1\n").out);
  await page.goto(`${address}/graphs/phone.svg`);
  await page.waitForSelector(".ready");
  assert.deepEqual(await page.evaluate(() => [document.querySelector(".page").clientWidth, visualViewport.scale]), [390, 1]);
});

/** One each millisecond, TO not included. */
const samples = (from, to, stack) => Array.from({ length: to - from }, (_, i) => `@${((from + i) / 1000).toFixed(6)};${stack} 1000000`);
const TIMED = ["# flamekit event=cpu-clock unit=ns", ...samples(0, 6000, "app;main;serve"), ...samples(1000, 2000, "io;poll"),
  ...samples(6000, 6150, "app;main;spike;sort"), ...samples(6150, 6200, "app;main;spike;log"), ...samples(6200, 10000, "app;main;serve;log")];

viewing("a page with times goes between graph and chart with its range, zoom, search and hidden functions", TIMED, ["--timeline"], async (graph) => {
  await graph.open(`${graph.address}/graphs/graph.svg#range=6-7&search=log&hide=main`);
  await graph.click("spike");
  assert.equal(await graph.text(".matched"), "Matched 25.00% of zoom (1 frame)");
  await graph.press("g");
  for (let visit = 0; visit < 2; visit++) {
    assert.equal(await graph.text("h1"), "Flame Chart: cpu-clock");
    assert.deepEqual((await graph.labels()).filter((label) => /^\w/.test(label)), ["app", "spike", "sort", "log"]);
    assert.equal(Math.round((await graph.box("log")).x / 10), 16);
    assert.equal(await graph.text(".matched"), "Matched 25.00% of zoom (1 frame)");
    await graph.reopen();
  }
  await graph.press("t");
  assert.equal((await graph.rows())[0], "75.00% 150 ms 75.00% 150 ms sort");
  await graph.press("g");
  assert.deepEqual([await graph.labels(), (await stateOf(graph)).range], [["all", "app", "spike", "log", "sort"], "6-7"]);
});

viewing("a chart's page has the graph, the callers and the table of its range", TIMED, ["--flamechart"], async (graph) => {
  await graph.press("+", "+");
  await graph.click("sort");
  await graph.press("t");
  assert.equal(await graph.text("caption"), "Shares of 6\u20136.16 s.");
  await graph.press("c");
  assert.deepEqual(await graph.labels(), ["sort", "spike", "main", "app"]);
  await graph.press("g", "g");
  assert.deepEqual(await graph.numbers(), ["Total 160 ms", "Self 0 ns (0.00%)", "100.00% of the selected time"]);
  await graph.press("-", "]");
  assert.equal((await stateOf(graph)).range, "6-6.32");
  await graph.open(`${graph.address}/graphs/graph.svg#range=20-30`);
  assert.match(await graph.text(".problem"), /lacks the time that it selects/);
});

viewing("the legend of a wall clock follows the view", ["@0.000000;app;work 1000", "@0.001000;app;rest;[off-cpu] 9000"], ["--flamechart"], async (graph) => {
  assert.equal(await graph.text(".legend"), "waiting");
  await graph.press("g");
  assert.equal(await graph.text(".legend"), "mostly runningmostly waiting");
});

viewing("the timeline's cursor starts in the range of a link", TIMED, ["--timeline"], async (graph) => {
  await graph.open(`${graph.address}/graphs/graph.svg#range=6-6.2`);
  await graph.press("r", "Shift+ArrowDown");
  assert.equal((await stateOf(graph)).range, "6-6.04");
});

/** A phase of 570 ms, in which the thread ran for 25 ms in each 30. */
const BUSY = [TIMED[0], ...samples(0, 5000, "app;rest"), ...samples(5000, 5575, "app;phase").filter((_, i) => i % 30 < 25), ...samples(5575, 10000, "app;rest")];

viewing("a chart's frame stays whole when it is zoomed to, and the matches follow the scale", BUSY, ["--flamechart"], async (graph) => {
  await graph.search("phase");
  await graph.hover("phase");
  const numbers = await graph.numbers();
  assert.deepEqual(numbers.slice(0, 3), ["Start: 5.000000 s", "Duration: about 575 ms", "Gaps in it: about 95 ms"]);
  await graph.click("phase");
  await graph.reopen();
  await graph.hover("phase");
  assert.deepEqual([await graph.numbers(), Math.round((await graph.box("phase")).width)], [numbers, 1000]);
  await graph.press("0", "n", "+", "+", "+");
  assert.deepEqual(await graph.numbers(), numbers);
  assert.match(await graph.text(".matched"), /of 20 frames/);
});

viewing("the help of all kinds of page together has the keys that the manual gives the page", TIMED, ["--timeline"], async (graph) => {
  const listed = new Set(), list = async (fragment) => {
    await graph.open(`${graph.address}/graphs/graph.svg#panel=keys${fragment}`);
    for (const key of await graph.page.locator(".keys td:first-child").allTextContents()) listed.add(key);
  };
  await list("&range=1-2&baseline=3-4");
  await list("&view=chart");
  const source = path.dirname(save("code/a.c", "int main() {}\n"));
  const values = ["cpu", "locks"].map((event) => save(event, `# flamekit event=${event}\napp;main:a.c:1;libc.so.6\`malloc 900\napp;main:a.c:1 100\n`));
  save("graph.svg", succeed("flame", ["--event", "all", "--source", source, ...values]).out);
  await list("");
  const rows = fs.readFileSync(path.join(root, "docs/flame.md"), "utf8").split("\n").map((line) => line.split(" | ")).filter(([, where]) => /^(Both|Page)$/.test(where));
  assert.deepEqual([...listed].sort(), rows.flatMap(([keys]) => keys.slice(2).split(", ").map((key) => key.replace(/ to .*|`/g, ""))).sort());
});
