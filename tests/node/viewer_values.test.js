// slow: it drives a browser.
const assert = require("node:assert/strict");
const { save } = require("./support");
const { viewing } = require("./viewing");

const file = (name, ...lines) => save(name, `${lines.join("\n")}\n`);
const CPU = ["# flamekit event=cpu-clock:pppH unit=ns samples=8 total=8000000", "app;main;parse 4000000", "app;main;parse;scan 2000000", "app;main;spin 2000000"];
const BYTES = file("bytes", "# flamekit event=alloc unit=bytes", "app;main;parse 1024", "app;main;parse;grow 3072", "app;cache 4096");
const TINY = file("tiny", "# flamekit event=locks unit=seconds", "app;main;parse 0.000001", "app;wait 0.000003");
const ALL = ["--event", "all", "-", BYTES, TINY];

const pressed = (graph) => graph.text('.values [aria-pressed="true"]');
const choose = (graph, name) => graph.page.getByRole("button", { name, exact: true }).click();

viewing("a switch goes between values, each with its own frames, numbers and title", CPU, ALL, async (graph) => {
  assert.deepEqual(await graph.page.locator(".values button").allTextContents(), ["cpu-clock", "alloc", "locks"]);
  assert.deepEqual(await graph.labels(), ["all", "app", "main", "parse", "scan", "spin"]);
  await graph.hover("parse");
  assert.deepEqual(await graph.numbers(), ["Total 6 ms (6 samples)", "Self 4 ms (50.00%)", "75.00% of all", "alloc: 4 KiB (50.00%)", "locks: 0.000001 seconds (25.00%)"]);
  await choose(graph, "alloc");
  assert.deepEqual([await pressed(graph), await graph.text("h1"), await graph.page.title()], ["alloc", "Flame Graph: alloc", "Flame Graph: alloc"]);
  assert.deepEqual(await graph.labels(), ["all", "app", "cache", "main", "parse", "grow"]);
  assert.equal(Math.round((await graph.box("grow")).width), 375);
  await graph.hover("parse");
  assert.deepEqual(await graph.numbers(), ["Total 4 KiB", "Self 1 KiB (12.50%)", "50.00% of all", "cpu-clock: 6 ms (75.00%)", "locks: 0.000001 seconds (25.00%)"]);
  await graph.press("t");
  assert.deepEqual((await graph.rows()).slice(0, 3), ["50.00% 4 KiB 50.00% 4 KiB cache", "37.50% 3 KiB 37.50% 3 KiB grow", "12.50% 1 KiB 50.00% 4 KiB parse"]);
  await graph.press("e");
  assert.equal((await graph.rows())[0], "75.00% 0.000003 seconds 75.00% 0.000003 seconds wait");
  await graph.press("e");
  assert.equal(await graph.text("h1"), "Flame Graph: cpu-clock");
  await graph.press("E", "?");
  assert.equal(await pressed(graph), "locks");
  assert.match(await graph.text(".keys"), /eNext value/);
});

viewing("the zoom, the search and hidden functions stay, and the link holds the value", CPU, ALL, async (graph) => {
  await graph.hover("main");
  await graph.press("h");
  await graph.click("parse");
  await graph.search("scan|grow");
  assert.equal(await graph.text(".matched"), "Matched 33.33% of zoom (1 frame), as a pattern");
  await graph.press("e");
  for (let visit = 0; visit < 2; visit++) {
    assert.deepEqual(await graph.labels(), ["all", "app", "parse", "grow"]);
    assert.equal(await graph.text(".matched"), "Matched 75.00% of zoom (1 frame), as a pattern");
    assert.match(await graph.url(), /value=alloc/);
    await graph.reopen();
  }
  await graph.press("0");
  assert.equal(await pressed(graph), "alloc");
  await graph.open(`${graph.address}/graphs/graph.svg#value=cycles`);
  assert.equal(await graph.text(".problem"), "The link does not fit this graph, which lacks the value cycles.");
  assert.equal(await pressed(graph), "cpu-clock");
});

viewing("a zoom with no weight in a value gives way to its caller, and comes back", CPU, ALL, async (graph) => {
  await graph.click("spin");
  await graph.press("e");
  assert.deepEqual(await graph.labels(), ["all", "app", "main", "parse", "grow"]);
  assert.equal(await graph.text(".notes"), "spin has no alloc here, so the graph is zoomed out.");
  assert.deepEqual((await graph.numbers()).slice(0, 4), ["Total 4 KiB", "Self 0 bytes (0.00%)", "50.00% of all", "100.00% of zoom"]);
  await graph.press("E");
  assert.deepEqual([await graph.labels(), await graph.text(".notes")], [["all", "app", "main", "spin"], ""]);
  await graph.press("c", "e");
  assert.deepEqual(await graph.labels(), ["spin"]);
  assert.match(await graph.text(".notes"), /spin has no alloc\.$/);
});

viewing("--detail and --minwidth go by the chosen value", CPU, [...ALL, "--detail", "5", "--minwidth", "30%"], async (graph) => {
  assert.deepEqual(await graph.labels(), ["all", "app", "main", "parse"]);
  await graph.press("E");
  await graph.hover("wait");
  assert.deepEqual(await graph.labels(), ["all", "app", "wait"]);
  assert.deepEqual((await graph.numbers()).slice(0, 3), ["Total 0.000003 seconds", "Self 0.000003 seconds (75.00%)", "75.00% of all"]);
});

viewing("a value that is zero everywhere cannot be chosen, and --title stays", CPU, [...ALL, "--focus", "cache|wait", "--title", "Mine"], async (graph) => {
  assert.deepEqual(await graph.labels(), ["all", "app", "cache"]);
  assert.equal(await graph.text(".values :disabled"), "cpu-clock");
  await graph.press("e");
  assert.deepEqual([await pressed(graph), await graph.text("h1")], ["locks", "Mine"]);
});

const MARKUP = "<img/src=x/onerror=alert(1)>]]>&";
viewing("values' names stay text, and tell namesakes apart", [`# flamekit event=${MARKUP} unit=<b>`, "a 2"], ["--event", "all", "-",
  file("loose", "# flamekit event=cycles:p", "b 3"), file("precise", "# flamekit event=cycles:pp", "c 4"), file("bare", "d 5")], async (graph) => {
  assert.deepEqual(await graph.page.locator(".values button").allTextContents(), [MARKUP, "cycles", "cycles (2)", "unnamed"]);
  for (const total of ["Total 3", "Total 4", "Total 5", "Total 2 <b>"]) {
    await graph.press("e");
    assert.equal((await graph.numbers())[0], total);
  }
  assert.equal(await graph.text("h1"), `Flame Graph: ${MARKUP}`);
});

viewing("one value has no switch", CPU, ["--event", "all"], async (graph) => {
  await graph.press("e", "?");
  assert.equal(await graph.page.locator(".values").count(), 0);
  assert.doesNotMatch(await graph.text(".keys"), /value/);
});
