// slow: it drives a browser.
const assert = require("node:assert/strict");
const { save, scratch, succeed } = require("./support");
const { viewing } = require("./viewing");

const MARKUP = '</script>]]><img src=x onerror="alert(1)"> &amp;';
save("src/app.c", Array.from({ length: 40 }, (_, at) => (at === 19 ? `\t${MARKUP}\n` : `line ${at + 1}\n`)).join(""));
const LINES = ["app;main:app.c:2;work:app.c:20 600", "app;main:app.c:2;work:app.c:21;memcpy 250", "app;main:app.c:2;work:app.c:33 49",
  "app;main:app.c:2;work:app.c:27 1", "app;main:app.c:3;other:gone.c:5 100"];
const SOURCE = ["--source", `${scratch}/src`];
const WORK = ["  18 line 18", "  19 line 19", `60.00% 60.00% 20         ${MARKUP}`, "0.00% 25.00% 21 line 21", "  22 line 22", "  23 line 23",
  "  31 line 31", "  32 line 32", "4.90% 4.90% 33 line 33", "  34 line 34", "  35 line 35"];

viewing("a frame opens its function's hot lines, as text and with the shares of foldtop", LINES, SOURCE, async (graph) => {
  await graph.hover("work");
  assert.equal((await graph.numbers()).at(-1), "Press o for its source");
  await graph.press("o");
  assert.deepEqual(await graph.rows(), WORK);
  assert.equal(await graph.text("aside caption"), "work, app.c: 65.00% self, 90.00% with children.");
  assert.match(await graph.text("aside p"), /^Shares are of the whole profile, .* up to 20 hot lines each of up to 200 functions: those with 0.5% or more/);
  const listed = succeed("foldtop", ["--annotate", "^work$", ...SOURCE], `${LINES.join("\n")}\n`).lines.filter((line) => /^[\s\d.%]*\s\d+ {2}/.test(line));
  const words = (line) => line.trim().replace(/\s+/g, " ");
  assert.deepEqual(listed.map(words), WORK.map(words));
  await graph.reopen();
  assert.deepEqual(await graph.rows(), WORK);
  await graph.press("o");
  assert.equal(await graph.page.isHidden("aside"), true);
});

viewing("the source follows the selection, and a function without any gets the list of those with some", LINES, SOURCE, async (graph) => {
  await graph.press("o");
  assert.deepEqual(await graph.rows(), ["65.00% 90.00% work app.c", "0.00% 100.00% main app.c"]);
  await graph.press("ArrowUp", "ArrowUp", "ArrowUp");
  assert.deepEqual(await graph.rows(), ["  1 line 1", "0.00% 90.00% 2 line 2", "0.00% 10.00% 3 line 3", "  4 line 4", "  5 line 5"]);
  await graph.click("other");
  assert.match(await graph.text("aside p"), /^No source for other:gone.c:5\./);
  await graph.page.getByRole("button", { name: "work", exact: true }).press("Enter");
  assert.deepEqual(await graph.rows(), WORK);
});

viewing("lines keep their shares when recursion is merged and the graph is reversed", ["app;work:app.c:21;work:app.c:33 3", "app;work:app.c:33 1"],
  [...SOURCE, "--recursion", "--reverse"], async (graph) => {
    await graph.hover("work");
    await graph.press("o");
    assert.deepEqual((await graph.rows()).filter((row) => row.includes("%")), ["0.00% 75.00% 21 line 21", "100.00% 100.00% 33 line 33"]);
  });

viewing("without --source the page offers none", LINES, [], async (graph) => {
  await graph.open(`${await graph.url()}#panel=source&source=work`);
  await graph.hover("work");
  await graph.press("o");
  assert.equal(await graph.page.isHidden("aside"), true);
  assert.equal(await graph.page.getByRole("button", { name: "Source" }).count(), 0);
});
