// slow: it drives a browser.
const assert = require("node:assert/strict");
const path = require("node:path");
const { after, test } = require("node:test");
const { findChromium, launch, serve } = require("./browser");
const { root, save, scratch, succeed } = require("./support");

const skip = !findChromium() && "Chromium is not installed";
let started;
const start = () => (started ??= Promise.all([launch(), serve({ graphs: scratch, speedscope: path.join(root, "node_modules/speedscope/dist/release") })]));
after(async () => {
  const [browser, site] = (await started) ?? [];
  await browser?.close();
  site?.server.close();
});

/** Runs in the page, and keeps what the last drawing put on the canvas. */
function recordDrawing() {
  const prototype = CanvasRenderingContext2D.prototype;
  const { clearRect, fillRect, fillText, measureText } = prototype;
  window.measured = 0;
  prototype.measureText = function (...args) { return window.measured++, measureText.apply(this, args); };
  prototype.clearRect = function (...args) { return (window.boxes = []), clearRect.apply(this, args); };
  prototype.fillText = function (label, ...args) { return (window.boxes.at(-1).label = label), fillText.call(this, label, ...args); };
  prototype.fillRect = function (x, y, width, height) {
    const { e, f } = this.getTransform(), origin = this.canvas.getBoundingClientRect();
    window.boxes.push({ x: x + e + origin.x, y: y + f + origin.y, width, color: this.fillStyle });
    fillRect.call(this, x, y, width, height);
  };
}

/** A test of the graph of some folded lines. It fails on any console error or request for another file. */
function viewing(name, lines, args, body) {
  test(`viewer: ${name}`, { skip }, async () => {
    const [browser, { address }] = await start();
    const svg = succeed("flame", args, `${lines.join("\n")}\n`).out;
    save("graph.svg", svg);
    const context = await browser.newContext({ viewport: { width: 1020, height: 600 }, permissions: ["clipboard-read", "clipboard-write"] });
    const page = await context.newPage(), errors = [];
    page.setDefaultTimeout(20000);
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("dialog", (dialog) => errors.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => /graph\.svg|favicon/.test(request.url()) || errors.push(request.url()));
    await page.addInitScript(recordDrawing);
    const settle = () => page.evaluate(async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); });
    const graph = {
      page,
      svg,
      open: async (url = `${address}/graphs/graph.svg`) => { await page.goto("about:blank"); await page.goto(url); await page.waitForSelector(".ready"); },
      boxes: async () => (await settle(), page.evaluate(() => window.boxes)),
      labels: async () => (await graph.boxes()).map((box) => box.label).filter(Boolean),
      box: async (label) => (await graph.boxes()).find((box) => box.label === label) ?? assert.fail(`no frame ${label}`),
      hover: async (label) => { const box = await graph.box(label); await page.mouse.move(box.x + box.width / 2, box.y + 7); },
      click: async (label) => { await graph.hover(label); await page.mouse.down(); await page.mouse.up(); await page.mouse.move(0, 0); },
      press: async (...keys) => { for (const key of keys) await page.keyboard.press(key); },
      search: async (text) => { await graph.press("/"); await page.keyboard.insertText(text); await graph.press("Escape"); },
      text: (selector) => page.textContent(selector),
      numbers: () => page.locator(".numbers span").allTextContents(),
      rows: () => page.$$eval("aside tbody tr", (rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent).join(" "))),
    };
    await graph.open();
    await body(graph);
    await context.close();
    assert.deepEqual(errors, []);
  });
}

const PLAIN = ["main;idle 10", "main;load;parse 20", "main;load;parse;parse;alloc 10", "main;serve 20", "main;serve;parse_[i] 10", "main;serve;write_[k] 30"];
const DIFF = ["main;gone;scan 30 0", "main;grew;leaf 20 60", "main;same 40 40"];

viewing("fills the window and follows it, without measuring labels", PLAIN, [], async (graph) => {
  assert.equal(Math.round((await graph.box("all")).width), 1000);
  await graph.page.setViewportSize({ width: 420, height: 500 });
  assert.equal(Math.round((await graph.box("all")).width), 400);
  assert.equal(await graph.page.evaluate(() => window.measured), 1);
});

viewing("--width fixes the width", PLAIN, ["--width", "520"], async (graph) => {
  assert.equal(Math.round((await graph.box("all")).width), 500);
});

viewing("labels keep the telling part", [
  `a::b::Table<${"std::pair<int, int>, ".repeat(9)}int>::insert 15`, "org/example/shop/billing/Invoice:::total 15",
  "void org.example.shop.billing.Cart.checkout 8", "JS:*scan /a/very/long/path/to/the/source/scanner.js:1:2 20", "rest 42",
], [], async (graph) => {
  assert.deepEqual(await graph.labels(), ["all", "JS:*scan scanner.js:1:2", "Table::insert", "Invoice:::total", "rest", "checkout"]);
});

viewing("zoom brings back thin frames, and Esc goes back", ["big 1000000", "small 10000", "small;tiny 50", "small;tiny;leaf 50"], [], async (graph) => {
  assert.equal((await graph.boxes()).length, 3);
  assert.ok(!graph.svg.includes("<title>leaf"));
  await graph.press("ArrowUp", "ArrowUp", "ArrowRight", "Enter", "ArrowUp", "Enter");
  assert.deepEqual(await graph.labels(), ["all", "small", "tiny", "leaf"]);
  await graph.hover("leaf");
  assert.deepEqual(await graph.numbers(), ["Total 50", "Self 50 (0.00%)", "0.00% of all", "50.00% of zoom"]);
  await graph.press("Escape", "Escape");
  assert.deepEqual(await graph.labels(), ["all", "big"]);
});

viewing("--detail keeps the widest frames and says so", PLAIN, ["--detail", "5"], async (graph) => {
  assert.deepEqual(await graph.labels(), ["all", "main", "load", "parse", "serve", "write"]);
  assert.match(await graph.text(".notes"), /^4 thin frames were left out/);
  await graph.hover("parse");
  assert.equal((await graph.numbers())[1], "Self 20 (20.00%)");
  await graph.search("parse");
  assert.match(await graph.text(".matched"), /at least 30.00%/);
});

viewing("search counts nested matches once, within the zoom", PLAIN, [], async (graph) => {
  await graph.press("Control+f");
  await graph.page.keyboard.type("^PARSE$");
  assert.equal(await graph.text(".matched"), "Matched 0.00% of all (0 frames)");
  await graph.page.click("text=Aa");
  await graph.press("Enter", "Enter");
  assert.equal(await graph.text(".matched"), "Matched 40.00% of all (2 of 3 frames)");
  await graph.press("Shift+Enter", "Escape", "N");
  assert.equal((await graph.numbers()).at(-1), "inlined");
  assert.equal((await graph.box("parse")).color, "#e650e6");
  await graph.click("serve");
  assert.equal(await graph.text(".matched"), "Matched 16.67% of zoom (1 frame)");
  await graph.search("(");
  assert.match(await graph.text(".matched.bad"), /Invalid regular expression/);
});

viewing("details use the header's unit and sample count", ["# flamekit unit=ns samples=400 total=4000000000", "a 3750000000", "b 250000000"], [], async (graph) => {
  await graph.hover("b");
  assert.deepEqual(await graph.numbers(), ["Total 250 ms (25 samples)", "Self 250 ms (6.25%)", "6.25% of all"]);
});

viewing("after grep the sample count is an estimate", ["# flamekit unit=bytes samples=400 total=6291456", "a 3145728"], [], async (graph) => {
  assert.equal((await graph.numbers())[0], "Total 3 MiB (about 200 samples)");
});

viewing("callers merge over the whole profile", PLAIN, [], async (graph) => {
  await graph.click("load");
  await graph.hover("parse");
  await graph.press("c");
  assert.deepEqual(await graph.labels(), ["parse", "load", "main", "serve", "main"]);
  assert.deepEqual(await graph.numbers(), ["Total 40", "Self 30 (30.00%)", "40.00% of all", "100.00% of zoom"]);
  await graph.press("Escape");
  assert.deepEqual(await graph.labels(), ["all", "main", "load", "parse", "parse", "alloc"]);
});

viewing("a hidden frame's weight goes to its caller", PLAIN, [], async (graph) => {
  await graph.click("load");
  await graph.hover("parse");
  await graph.press("h");
  assert.deepEqual(await graph.labels(), ["all", "main", "load", "alloc"]);
  assert.deepEqual((await graph.numbers()).slice(0, 2), ["Total 30", "Self 20 (20.00%)"]);
  await graph.press("0");
  assert.ok((await graph.labels()).includes("parse"));
});

viewing("flip, sort, and the list of keys", PLAIN, [], async (graph) => {
  assert.ok((await graph.box("main")).y < (await graph.box("all")).y);
  await graph.press("i", "s");
  assert.ok((await graph.box("main")).y > (await graph.box("all")).y);
  assert.deepEqual((await graph.labels()).slice(2, 5), ["serve", "write", "parse"]);
  await graph.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowLeft");
  assert.equal(await graph.text(".name"), "load");
  await graph.press("?");
  assert.match(await graph.text("aside"), /Flip between/);
  await graph.press("Escape");
  assert.ok(await graph.page.isHidden("aside"));
});

viewing("the table counts recursion once and joins inlined copies", PLAIN, [], async (graph) => {
  await graph.press("t");
  assert.deepEqual((await graph.rows()).slice(0, 3), ["30.00% 40.00% parse", "30.00% 30.00% write", "20.00% 60.00% serve"]);
  await graph.page.click("th:text-is('Total')");
  assert.equal((await graph.rows())[0], "0.00% 100.00% main");
});

viewing("a flame chart keeps its order", ["main;b 10", "main 30", "main;a 40", "main;b 20"], ["--flamechart"], async (graph) => {
  await graph.press("s");
  assert.deepEqual((await graph.boxes()).slice(2).map((box) => `${box.label} ${box.x}`), ["b 10", "a 410", "b 810"]);
});

const MARKUP = `]]></script><img src=x onerror="alert(1)">&#%`;
viewing("names stay text through zoom, copy, search, table and URL", [`main;${MARKUP} 9`, "main;other 1"], ["--title", MARKUP, "--countname", MARKUP], async (graph) => {
  await graph.click(MARKUP);
  await graph.press("y", "t");
  assert.equal(await graph.page.evaluate(() => navigator.clipboard.readText()), MARKUP);
  await graph.page.click("aside tbody tr");
  await graph.open(graph.page.url());
  assert.deepEqual(await graph.labels(), ["all", "main", MARKUP]);
  assert.equal(await graph.text(".matched"), "Matched 100.00% of zoom (1 frame)");
  assert.equal(await graph.text("h1"), MARKUP);
  await graph.page.evaluate(() => (location.hash = "zoom=2:stale&sort=odd"));
  assert.ok((await graph.labels()).includes("other"));
});

viewing("a differential shows both sides, and what vanished", DIFF, [], async (graph) => {
  assert.match(await graph.text(".notes"), /Stacks that vanished had 30, 33.33% of before/);
  assert.equal(await graph.text(".legend"), "grewsameshrank");
  await graph.hover("grew");
  assert.deepEqual(await graph.numbers(), ["Before 20 (self 0)", "After 60 (self 0)",
    "Total change +40 (+40.00%)", "Self change 0 (0.00%)", "60.00% of after"]);
  assert.equal((await graph.box("grew")).color, "#ffffff");
  await graph.press("d");
  assert.equal((await graph.box("grew")).color, "#ff3c3c");
  await graph.press("w");
  assert.equal(Math.round((await graph.box("scan")).width), 333);
  await graph.press("w");
  assert.equal(Math.round((await graph.box("scan")).width), 157);
});

viewing("a differential starts as the options say, in the colours of the file", DIFF, ["--colorblind", "--diff-by=total", "--diff-width=both"], async (graph) => {
  assert.equal((await graph.box("grew")).color, "#ff8c00");
  const written = graph.svg.match(/<title>gone.*?fill="(.*?)"/)[1];
  assert.equal((await graph.box("gone")).color, `#${Buffer.from(written.match(/\d+/g).map(Number)).toString("hex")}`);
});

for (const [args, ink] of [[[], "rgb(230, 230, 230)"], [["--bgcolors", "grey"], "rgb(17, 17, 17)"]]) {
  viewing(`dark mode with [${args}], and a tag palette's legend`, PLAIN, ["--colors", "space", ...args], async (graph) => {
    await graph.page.emulateMedia({ colorScheme: "dark" });
    assert.equal(await graph.page.$eval("h1", (heading) => getComputedStyle(heading).color), ink);
    assert.match(await graph.text(".legend"), /^userkernelJIT/);
  });
}

viewing("a stack 10,000 deep", [`${Array.from({ length: 10000 }, (_, i) => `f${i}`).join(";")} 3`, "other 1"], [], async (graph) => {
  assert.ok((await graph.boxes()).length < 50);
  await graph.search("f9999");
  await graph.press("n", "Enter", "t");
  assert.ok((await graph.labels()).includes("f9999"));
  assert.equal((await graph.rows())[0], "100.00% 100.00% f9999");
  await graph.press("c");
  assert.deepEqual((await graph.labels()).slice(0, 2), ["f9999", "f9998"]);
});

viewing("--nameattr links are followed", PLAIN, ["--nameattr", save("links", "idle\thref=graph.svg?idle\n")], async (graph) => {
  await graph.click("idle");
  await graph.page.waitForURL(/\?idle$/);
});

test("speedscope finds the same totals in fold's output", { skip }, async () => {
  const [browser, { address }] = await start();
  save("demo.txt", succeed("stackfold", ["--samples", path.join(root, "testdata/demo.perf")]).out);
  const page = await browser.newPage();
  await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  await page.goto(`${address}/speedscope/index.html#profileURL=${address}/graphs/demo.txt&view=sandwich`);
  const row = async (name) => (await page.locator("tr", { has: page.locator(`text="${name}"`) }).innerText()).match(/\d+(?= \()/g).map(Number);
  assert.deepEqual([await row("demo"), await row("merge_sort"), await row("merge")], [[12, 0], [7, 0], [7, 7]]);
});
