// Colours and labels that depend on more than a frame's function: waits, libraries and lines.
// slow: it starts a browser.
const assert = require("node:assert/strict");
const { save, succeed } = require("./support");
const { viewing } = require("./viewing");

const isBlue = ({ color }) => color.slice(5) > color.slice(1, 3);

async function assertDrawnAsWritten(graph) {
  const written = [...graph.svg.matchAll(/<\/title><rect.*?fill="(.*?)"/g)].map(([, fill]) => `#${Buffer.from(fill.match(/\d+/g).map(Number)).toString("hex")}`);
  assert.deepEqual((await graph.boxes()).slice(1).map((box) => box.color), written.slice(1));
}

const WALL = ["main;parse;read 300", "main;parse;read;[off-cpu] 100", "main;serve;read;[off-cpu] 600"];

viewing("a wall-clock frame is blue where it mostly waits", WALL, [], async (graph) => {
  const colors = async () => (await graph.boxes()).slice(1).map((box) => `${box.label} ${isBlue(box) ? "waits" : "runs"}`).sort();
  assert.deepEqual(await colors(), ["[off-cpu] waits", "[off-cpu] waits", "main waits", "parse runs", "read runs", "read waits", "serve waits"]);
  await assertDrawnAsWritten(graph);
  assert.match(graph.svg, /id="legend">.*>mostly running<.*>mostly waiting</);
  await graph.hover("serve");
  assert.equal((await graph.numbers())[0], "Total 600 \u00b5s");
});

viewing("waits are blue in a reversed graph too", WALL, ["--reverse"], async (graph) => {
  assert.equal((await graph.boxes()).slice(1).filter(isBlue).length, 6);
  await assertDrawnAsWritten(graph);
});

const PLACED = ["app`main:main.c:3;libc.so.6`memcpy:copy.S:41 60", "app`main:main.c:3;lib&x.so`ns::pack:pack.h:7_[i] 30", "idle 10"];

viewing("a library and a line are in the details and not in the label", PLACED, [], async (graph) => {
  assert.deepEqual((await graph.labels()).sort(), ["all", "idle", "main", "memcpy", "ns::pack"]);
  assert.match(graph.svg, /<title>libc\.so\.6`memcpy:copy\.S:41 \(60 .*>memcpy<\/text>/);
  await graph.hover("ns::pack");
  assert.deepEqual((await graph.numbers()).slice(-3), ["in lib&x.so", "at pack.h:7", "inlined"]);
  await graph.search("libc.so.6`");
  assert.match(await graph.text(".matched"), /^Matched 60.00%/);
});

viewing("--colors dso gives each library a hue, heaviest first in the legend", PLACED, ["--colors", "dso"], async (graph) => {
  const legend = [...graph.svg.match(/id="legend">.*/)[0].matchAll(/>([^<>]+)<\/text>/g)].map(([, label]) => label);
  assert.deepEqual(legend, ["libc.so.6", "lib&amp;x.so", "app", "other"]);
  const strongest = async (label) => {
    const channels = [...Buffer.from((await graph.box(label)).color.slice(1), "hex")];
    return new Set(channels).size === 1 ? "grey" : ["red", "green", "blue"][channels.indexOf(Math.max(...channels))];
  };
  assert.deepEqual(await Promise.all(["memcpy", "ns::pack", "main", "idle"].map(strongest)), ["red", "green", "blue", "grey"]);
  await assertDrawnAsWritten(graph);
});

const states = async (graph) => (await graph.boxes()).slice(1).filter((box) => box.label).map((box) => `${box.label} ${isBlue(box) ? "waits" : "runs"}`).sort();
const waiting = async (graph, label) => (await graph.hover(label), (await graph.numbers()).find((text) => text.startsWith("Waiting")));
const WITHOUT_MARKS = ["main waits", "parse runs", "read runs", "read waits", "serve waits"];

for (const [how, args] of [["h", []], ["--hide", ["--hide", "off-cpu"]]]) {
  viewing(`waits stay waits when ${how} hides their mark`, WALL, args, async (graph) => {
    if (how === "h") await graph.hover("[off-cpu]").then(() => graph.press("h"));
    assert.deepEqual(await states(graph), WITHOUT_MARKS);
    assert.equal(await waiting(graph, "parse"), "Waiting 100 \u00b5s (25.00% of its total)");
    assert.equal(await waiting(graph, "main"), "Waiting 700 \u00b5s (70.00% of its total)");
    await graph.press("R");
    assert.deepEqual(await states(graph), ["main runs", "main waits", "parse runs", "read waits", "serve waits"]);
    assert.equal(await waiting(graph, "read"), "Waiting 700 \u00b5s (70.00% of its total)");
  });
}

viewing("waits stay waits when --detail leaves their mark out", WALL, ["--detail", "3"], async (graph) => {
  assert.deepEqual(await states(graph), ["main waits", "read waits", "serve waits"]);
  assert.equal(await waiting(graph, "main"), "Waiting 700 \u00b5s (70.00% of its total)");
});

const TIMED = ["# flamekit event=wall unit=us", "@0.000000;main;parse 300", "@0.100000;main;serve;[off-cpu] 700"];

viewing("the graph of a chart's page keeps its waits under --hide", TIMED, ["--flamechart", "--hide", "off-cpu"], async (graph) => {
  await graph.press("g");
  assert.equal(isBlue(await graph.box("[off-cpu]")), true);
  assert.equal(await waiting(graph, "main"), "Waiting 700 \u00b5s (70.00% of its total)");
  assert.equal(isBlue(await graph.box("serve")), true);
});

viewing("waits stay waits under --cp", WALL, ["--cp"], async (graph) => {
  assert.deepEqual(await states(graph), ["[off-cpu] waits", "[off-cpu] waits", ...WITHOUT_MARKS]);
});

const CRATES = ["start;app::run;serde::parse 50", "start;app::run 30", "start;read_[k] 20"];
const legend = (graph) => graph.page.locator(".about .legend span").allTextContents();
const colors = async (graph) => (await graph.boxes()).slice(1).map((box) => box.color);

viewing("p colours by package as --colors package does, and the link holds that", CRATES, ["--colors", "package"], async (graph) => {
  await assertDrawnAsWritten(graph);
  const byPackage = await colors(graph);
  assert.deepEqual(await legend(graph), ["serde", "app", "kernel", "other"]);
  await graph.press("p");
  assert.deepEqual(await legend(graph), []);
  const byName = await colors(graph);
  save("graph.svg", succeed("flame", [], `${CRATES.join("\n")}\n`).out);
  await graph.open();
  assert.deepEqual(await colors(graph), byName);
  await graph.page.click("text=Packages");
  assert.match(await graph.url(), /#colors=package$/);
  await graph.reopen();
  assert.deepEqual([await colors(graph), await legend(graph)], [byPackage, ["serde", "app", "kernel", "other"]]);
});

viewing("a graph with no packages, waits or doubts offers none", ["main;parse 5"], [], async (graph) => {
  assert.equal(await graph.page.locator("button:text('Packages'), .doubts").count(), 0);
  assert.equal(await waiting(graph, "parse"), undefined);
});

viewing("the page tells what was doubtful", ["main 5", "no count"], [], async (graph) => {
  assert.match(await graph.text(".doubts summary"), /^Warning: line 2: .*skipped 1 bad line$/);
});
