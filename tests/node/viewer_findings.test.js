// slow: it drives a browser.
const assert = require("node:assert/strict");
const { save, succeed } = require("./support");
const { viewing } = require("./viewing");

const HEADER = "# flamekit event=cpu-clock unit=samples";
const LINES = [HEADER, "app;main;append_row;memmove 5000", "app;main;load;crunch 2000", "app;main;save;crunch 1000", "app;main;tidy 300", "app;main;tidy;strcmp 200",
  "app;main;a 400", "app;main;b 400", "app;main;c 400", "app;main;d 300"];
const litLabels = async (graph) => (await graph.boxes()).filter((box) => box.color === "#e650e6").map((box) => box.label);
const texts = (graph, part) => graph.page.locator(`.finding ${part}`).allTextContents();

viewing("the findings are those of foldtop, and the first is in sight from the start", LINES, [], async (graph) => {
  const { findings } = JSON.parse(succeed("foldtop", ["--explain", "--to", "json"], `${LINES.join("\n")}\n`).out);
  assert.match(await graph.text(".findings"), /^Findings \(2\): 50%.* append_row/);
  assert.equal(await graph.page.isHidden("aside"), true);
  await graph.page.click(".findings");
  assert.deepEqual(await texts(graph, "b"), ["library-call", "hot-function"]);
  assert.deepEqual([await texts(graph, "span"), await texts(graph, "small")], [findings.map(({ text }) => text), findings.map(({ evidence }) => evidence)]);
  assert.match(await graph.text("aside p"), /^Findings are of the whole profile,/);
  assert.doesNotMatch(await graph.text("aside"), /foldtop --/);
  await graph.page.click(".finding >> nth=0");
  assert.deepEqual(await litLabels(graph), ["memmove"]);
});

viewing("a finding is chosen by keys, is in the link, and gives way to a search", LINES, [], async (graph) => {
  await graph.press("2");
  assert.deepEqual([await litLabels(graph), await graph.text(".matched")], [["crunch", "crunch"], "Finding 2 (1 of 2 frames)"]);
  assert.match(await graph.url(), /#finding=2&panel=findings$/);
  await graph.reopen();
  assert.deepEqual([await litLabels(graph), await graph.page.locator('.finding[aria-pressed="true"] b').allTextContents()], [["crunch", "crunch"], ["hot-function"]]);
  await graph.page.focus(".finding >> nth=0");
  await graph.press("Enter");
  assert.deepEqual(await litLabels(graph), ["memmove"]);
  await graph.press("Tab", "Enter", "Escape");
  assert.deepEqual(await litLabels(graph), []);
  await graph.press("1");
  await graph.search("load");
  assert.deepEqual([await litLabels(graph), await graph.text(".matched")], [["load"], "Matched 20.00% of all (1 frame)"]);
  await graph.open(`${graph.address}/graphs/graph.svg#finding=7`);
  assert.match(await graph.text(".problem"), /lacks that finding/);
});

// A finding has frames, not names: the kernel's memmove is under a system call.
const SPLIT = [HEADER, "app;main;append_row;memmove 6000", "app;main;flush;write;entry_SYSCALL_64;do_syscall_64;__x64_sys_write;memmove 4000"];
for (const [args, width] of [[[], 0.6], [["--reverse"], 1], [["--flamechart"], 0.6], [["--detail", "6"], 0.6]])
  viewing(`only a finding's own frames are lit, with ${args.join(" ") || "no options"}`, SPLIT, args, async (graph) => {
    const check = async () => {
      const boxes = await graph.boxes(), whole = (await graph.box("all")).width;
      assert.deepEqual(boxes.filter((box) => box.color === "#e650e6").map((box) => [box.label, (box.width / whole).toFixed(1)]), [["memmove", width.toFixed(1)]]);
    };
    await graph.press("1");
    await check();
    await graph.hover("main");
    await graph.press("h");
    await check();
  });

const sample = (count, ...frames) => `app 1 1.0: 1 cycles:\n${frames.map(([name, file]) => `\t400 ${name} (/none/${file})\n`).join("")}\n`.repeat(count);
const MAIN = ["main", "app"];
const SCRIPT = [sample(50, ["a", "one.so"], MAIN), sample(50, ["a", "two.so"], MAIN), sample(800, ["crunch", "app"], ["b", "app"], MAIN), sample(100, ["c", "app"], MAIN)];
for (const args of [[], ["--timeline"]])
  viewing(`findings keep their frames when namesakes of two libraries are merged ${args}`, SCRIPT, args, async (graph) => {
    assert.deepEqual(await graph.labels(), ["all", "app", "main", "a", "b", "crunch", "c"]);
    await graph.press("1");
    assert.deepEqual(await litLabels(graph), ["crunch"]);
  });

viewing("with several values, the findings say which they are of", LINES, ["--event", "all", "-", save("bytes", "# flamekit event=alloc unit=bytes\napp;main 9\n")],
  async (graph) => {
    await graph.press("e", "!");
    assert.match(await graph.text("aside p"), /^Findings are of the whole profile's cpu-clock,/);
  });

viewing("a differential has no findings", ["app;main;memmove 5000 9000", "app;main;a 1000 1000"], ["--diff"], async (graph) => {
  await graph.press("!", "1");
  assert.deepEqual([await graph.page.locator(".findings").count(), await graph.page.isHidden("aside")], [0, true]);
});
