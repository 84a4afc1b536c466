// Colours and labels that depend on more than a frame's function: waits, libraries and lines.
// slow: it starts a browser.
const assert = require("node:assert/strict");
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
