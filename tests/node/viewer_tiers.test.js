// slow: it drives a browser.
const assert = require("node:assert/strict");
const { viewing } = require("./viewing");

const LINES = ["node;a;JS:~parse 1", "node;a;JS:*parse 2", "node;b_[0];JS:^parse_[j] 3", "node;b_[j];JS:*render_[j] 4"];

viewing("the tiers of a JIT function are frames of their own, but one function", LINES, [], async (graph) => {
  assert.deepEqual((await graph.labels()).filter((label) => label.includes("parse")).sort(), ["JS:*parse", "JS:^parse", "JS:~parse"]);
  await graph.press("t");
  assert.deepEqual((await graph.rows()).map((row) => row.split(" ").at(-1)), ["JS:parse", "JS:render", "node", "b", "a"]);
  assert.match((await graph.rows())[0], /^60\.00%/);
  await graph.press("t");
  await graph.hover("JS:~parse");
  await graph.press("c");
  assert.deepEqual((await graph.labels()).sort(), ["JS:parse", "a", "b", "node", "node"]);
});
