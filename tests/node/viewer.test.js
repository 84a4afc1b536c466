// slow: it drives a browser.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { settled } = require("./browser");
const { root, save, succeed } = require("./support");
const { skip, start, viewing } = require("./viewing");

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
  assert.match(await graph.text(".notes"), /^4 frames too thin for --detail were left out/);
  await graph.hover("parse");
  assert.equal((await graph.numbers())[1], "Self 20 (20.00%)");
  await graph.search("parse");
  assert.match(await graph.text(".matched"), /at least 30.00%/);
  await graph.press("t");
  assert.equal((await graph.rows())[0], "≥30.00% ≥30 ≥30.00% ≥30 write [k]");
  await graph.hover("parse");
  await graph.press("c");
  assert.equal((await graph.numbers())[0], "Total ≥30");
});

viewing("search counts nested matches once, within the zoom", PLAIN, [], async (graph) => {
  await graph.press("Control+f");
  await graph.page.keyboard.type("^PARSE$");
  assert.equal(await graph.text(".matched"), "Matched 0.00% of all (0 frames), as a pattern");
  await graph.page.click("text=Aa");
  await graph.press("Enter", "Enter");
  assert.equal(await graph.text(".matched"), "Matched 40.00% of all (2 of 3 frames), as a pattern");
  await graph.press("Shift+Enter");
  assert.equal((await graph.numbers())[0], "Total 30");
  await graph.press("Escape", "N");
  assert.equal((await graph.numbers()).at(-1), "inlined");
  assert.equal((await graph.box("parse")).color, "#e650e6");
  await graph.click("serve");
  assert.equal(await graph.text(".matched"), "Matched 16.67% of zoom (1 frame), as a pattern");
  await graph.search("(");
  assert.match(await graph.text(".matched.bad"), /Invalid regular expression/);
});

viewing("details use the header's unit and sample count", ["# flamekit unit=ns samples=400 total=4000000000", "a 3750000000", "b 250000000"], [], async (graph) => {
  await graph.hover("b");
  assert.deepEqual(await graph.numbers(), ["Total 250 ms (25 samples)", "Self 250 ms (6.25%)", "6.25% of all"]);
});

viewing("after grep the sample count is an estimate", ["# flamekit unit=ns samples=400 total=4000000", "a 2000000"], [], async (graph) => {
  assert.equal((await graph.numbers())[0], "Total 2 ms (about 200 samples)");
});

viewing("callers merge over the whole profile", PLAIN, [], async (graph) => {
  await graph.click("load");
  await graph.hover("parse");
  await graph.press("c");
  assert.deepEqual(await graph.labels(), ["parse", "load", "main", "parse", "load", "main", "serve", "main"]);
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
  assert.deepEqual((await graph.rows()).slice(0, 3), ["30.00% 30 40.00% 40 parse", "30.00% 30 30.00% 30 write [k]", "20.00% 20 60.00% 60 serve"]);
  await graph.page.click("th button:text-is('Total')");
  assert.equal((await graph.rows())[0], "0.00% 0 100.00% 100 main");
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
  await graph.reopen();
  assert.deepEqual(await graph.labels(), ["all", "main", MARKUP]);
  assert.equal(await graph.text(".matched"), "Matched 100.00% of zoom (1 frame), as a pattern");
  assert.equal(await graph.text("h1"), MARKUP);
  await graph.page.evaluate(() => (location.hash = "zoom=2:stale&sort=odd"));
  assert.ok((await graph.labels()).includes("other"));
  assert.match(await graph.text(".problem"), /lacks the frame that it zooms to/);
  await graph.page.evaluate(() => (location.hash = "callers=absent&hide=missing"));
  await graph.boxes();
  assert.match(await graph.text(".problem"), /lacks a function that it hides and the function absent/);
});

viewing("a differential shows both sides, and what vanished", DIFF, [], async (graph) => {
  assert.match(await graph.text(".notes"), /Stacks that vanished had 30, 33.33% of before/);
  assert.equal(await graph.text(".legend"), "grewsameshrank");
  await graph.hover("grew");
  assert.deepEqual(await graph.numbers(), ["Before 20 (self 0)", "After 60 (self 0)",
    "Total change +40 (+200.00% of its total before)", "Self change 0 (0.00% of its self before)", "60.00% of all after"]);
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
  assert.equal((await graph.rows())[0], "100.00% 3 100.00% 3 f9999");
  await graph.press("c");
  assert.deepEqual((await graph.labels()).slice(0, 2), ["f9999", "f9998"]);
});

viewing("--nameattr links are followed", PLAIN, ["--nameattr", save("links", "idle\thref=graph.svg?idle\n")], async (graph) => {
  await graph.hover("idle");
  assert.equal((await graph.numbers()).at(-1), "Links to graph.svg?idle");
  assert.deepEqual((await graph.boxes()).filter((box) => box.height === 1).map((box) => box.y - 13), [(await graph.box("idle")).y]);
  await graph.click("idle");
  await graph.page.waitForURL(/\?idle$/);
});

viewing("waits and allocations have no sample counts but the total", ["# flamekit unit=us samples=3 total=600", "a 400", "b 200"], [], async (graph) => {
  assert.equal((await graph.numbers())[0], "Total 600 µs (3 samples)");
  await graph.hover("a");
  assert.equal((await graph.numbers())[0], "Total 400 µs");
});

viewing("the table of a memory profile has bytes", ["# flamekit unit=bytes", "a 2048", "b 1"], [], async (graph) => {
  await graph.press("t");
  assert.deepEqual(await graph.rows(), ["99.95% 2 KiB 99.95% 2 KiB a", "0.05% 1 byte 0.05% 1 byte b"]);
});

viewing("--negate names the sides as they were before the swap", ["main;grew 60 20", "main;gone 0 30"], ["--negate"], async (graph) => {
  await graph.hover("grew");
  assert.deepEqual((await graph.numbers()).slice(0, 3), ["Before 20 (self 20)", "After 60 (self 60)", "Total change +40 (+200.00% of its total before)"]);
  assert.equal((await graph.box("grew")).color, "#ff3c3c");
});

viewing("a scaled side is called so", succeed("difffold", ["-n", save("1", "# flamekit unit=x\na 1\nb 2\n"), save("2", "# flamekit unit=x\na 5\nb 5\n")]).lines, [], async (graph) => {
  await graph.hover("a");
  assert.deepEqual((await graph.numbers()).slice(0, 2), ["Before, scaled 3.333 x (self 3.333 x)", "After 5 x (self 5 x)"]);
});

viewing("a differential's table, search and widths keep to the zoom", [...DIFF, "main;grew;fresh 0 20"], [], async (graph) => {
  await graph.search("gone");
  assert.equal(await graph.text(".matched"), "Matched 30 before (33.33% of all) and 0 after (0.00% of all) (press w to see it)");
  await graph.click("grew");
  await graph.press("t");
  assert.deepEqual((await graph.rows()).slice(0, 2).sort(), ["0.00% 0 25.00% 20 +20 +25.00 pt new fresh", "100.00% 20 75.00% 60 +40 -25.00 pt 3.00× leaf"]);
  await graph.press("w");
  assert.deepEqual(await graph.labels(), ["all", "main", "grew", "leaf"]);
  await graph.press("w");
  await graph.click("fresh");
  for (const width of ["after", "both"]) {
    await graph.press("w");
    assert.deepEqual(await graph.labels(), ["all", "main", "grew", "fresh"]);
    assert.ok((await graph.numbers()).some((text) => text.endsWith(width === "both" ? "of all on both sides" : "of all after")));
  }
});

viewing("--reverse colours the function that changed", DIFF, ["--reverse"], async (graph) => {
  assert.deepEqual([(await graph.box("leaf")).color, (await graph.box("main")).color], ["#ff3c3c", "#ffffff"]);
});

viewing("--reverse keeps the wakers' colours", ["waits;sleep;--;wake;waker 1"], ["--reverse", "--colors", "chain"], async (graph) => {
  const written = [...graph.svg.matchAll(/<\/title><rect.*?fill="(.*?)"/g)].map(([, fill]) => `#${Buffer.from(fill.match(/\d+/g).map(Number)).toString("hex")}`);
  assert.deepEqual((await graph.boxes()).slice(1).map((box) => box.color), written.slice(1));
});

viewing("names and shortened labels find themselves", ["operator[] 1", "operator|| 2", "f(int*) 4", "a::Table<int>::insert 8", "rest 85"], [], async (graph) => {
  for (const [text, share] of [["operator[]", 1], ["operator||", 2], ["f(int*)", 4], ["Table::insert", 8], ["inse\u2026", 8], ["^operator|rest", 88]]) {
    await graph.search(text);
    assert.match(await graph.text(".matched"), new RegExp(`^Matched ${share}.00%`), text);
  }
});

viewing("thin matches are marked, and n starts with the widest", ["a 500000", "b;hit 1", "c 500000", "d;hit 2"], [], async (graph) => {
  await graph.search("hit");
  assert.deepEqual((await graph.boxes()).filter((box) => box.color === "#e650e6").map((box) => [Math.round(box.x), box.width]), [[510, 2], [1010, 2]]);
  await graph.press("n");
  assert.equal((await graph.numbers())[0], "Total 2");
});

viewing("both Backs undo a zoom and keep the settings", PLAIN, [], async (graph) => {
  await graph.click("load");
  await graph.click("alloc");
  await graph.press("t");
  await graph.page.goBack();
  assert.deepEqual([await graph.labels(), await graph.text(".name")], [["all", "main", "load", "parse", "parse", "alloc"], "load"]);
  await graph.page.click("text=Back");
  assert.ok((await graph.labels()).includes("serve"));
  assert.match(await graph.url(), /#panel=table$/);
  await graph.page.goForward();
  assert.ok(!(await graph.labels()).includes("serve"));
  await graph.reopen();
  assert.equal((await graph.rows()).length, 3);
});

viewing("a frame's menu acts on that frame, and a double click zooms once", PLAIN, [], async (graph) => {
  const choose = async (label, item) => {
    const box = await graph.box(label);
    await graph.page.mouse.click(box.x + 5, box.y + 7, { button: "right" });
    await graph.page.click(`.menu >> text="${item}"`);
  };
  await choose("write", "Copy the name");
  await graph.page.waitForSelector(".toast:text('Copied')");
  assert.equal(await graph.page.evaluate(() => navigator.clipboard.readText()), "write");
  await graph.hover("idle");
  await graph.page.click("header >> text=Hide");
  assert.match(await graph.text(".notes"), /Hidden: write/);
  await choose("alloc", "Callers");
  assert.deepEqual(await graph.labels(), ["alloc", "parse", "parse", "load", "main"]);
});

const TOWER = Array.from({ length: 100 }, (_, i) => `f${i}`).join(";");
viewing("a deep graph rests on its root, and hover follows scrolling", [`${TOWER} 3`, "other 1"], [], async (graph) => {
  for (const height of [600, 500, 700]) {
    await graph.page.setViewportSize({ width: 1020, height });
    const { y } = await graph.box("all");
    assert.equal(Math.round((await graph.page.locator("footer").boundingBox()).y - y), 16);
  }
  await graph.hover("f20");
  await graph.page.$eval(".scroller", (scroller) => scroller.scrollBy(0, -160));
  const box = await graph.box("f30");
  assert.equal(await graph.text(".name"), "f30");
  await graph.page.mouse.dblclick(box.x + 50, box.y + 7);
  assert.equal(await graph.text(".name"), "f30");
});

viewing("the table works by keyboard and keeps its sort", PLAIN, [], async (graph) => {
  await graph.press("t");
  await graph.page.click("th button:text-is('Total')");
  await graph.press("j", "ArrowDown", "Enter");
  assert.equal(await graph.page.$eval("input", (input) => input.value), "^serve$");
  assert.match((await graph.rows())[0], /main$/);
  await graph.press("b");
  assert.deepEqual(await graph.labels(), ["serve", "main", "serve", "parse", "write"]);
  assert.deepEqual((await graph.rows()).map((row) => row.split(" ")[4]), ["main", "write", "parse"]);
  await graph.click("write");
  await graph.reopen();
  assert.deepEqual(await graph.labels(), ["serve", "main", "serve", "write"]);
});

viewing("the footer shows all of a long name", [`${"long_name ".repeat(90)}end 1`], [], async (graph) => {
  await graph.page.setViewportSize({ width: 400, height: 800 });
  await graph.press("ArrowUp", "ArrowUp");
  const [name, footer] = [await graph.page.locator(".name").boundingBox(), await graph.page.locator("footer").boundingBox()];
  assert.ok(name.height > 100 && name.y > footer.y && name.y + name.height <= 800);
});

viewing("frames are in sight in an iframe and an object with no size", PLAIN, [], async (graph) => {
  save("embed.html", '<!doctype html><iframe src="graph.svg"></iframe><object data="graph.svg"></object>');
  await graph.page.goto(`${graph.address}/graphs/embed.html`);
  assert.equal(graph.page.frames().length, 3);
  for (const frame of graph.page.frames().slice(1)) {
    await frame.waitForSelector(".ready");
    await frame.evaluate(settled);
    assert.ok(await frame.evaluate(() => window.boxes().filter((box) => box.y > 0 && box.y + 15 < innerHeight).length >= 8));
  }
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
