// How the page reads a search, and that it rounds as foldtop does.
// slow: it starts a browser.
const assert = require("node:assert/strict");
const { succeed } = require("./support");
const { viewing } = require("./viewing");

const LINES = ["java;libjvm.so`Interpreter:interp.cpp:7 1", "java;libjvm.so`InterpreterRuntime::resolve 2", "node;RegExp: import|require 4", "node;import 8", "node;require 16",
  "node;JS:^parse /a.js:1:2 32", "node;parse2 64", "python;run (app.py:9) 128", "sh;[kernel.kallsyms]`schedule_[k] 256", "sh;idle 489"];

async function share(graph, search) {
  await graph.search(search);
  return (await graph.text(".matched")).match(/^Matched ([\d.]+)%/)[1];
}

viewing("a pattern has the share that foldtop --focus keeps", LINES, [], async (graph) => {
  for (const [pattern, weight] of [["^Interpreter$", 1], ["Interpreter", 3], ["import|require", 28], ["require|import", 28], ["^parse", 64], ["^JS:parse ", 32],
    ["^run$", 128], ["_\\[k\\]$", 256], ["parse[[:digit:]]", 64]]) {
    const { total } = JSON.parse(succeed("foldtop", ["--focus", pattern, "--to", "json"], `${LINES.join("\n")}\n`).out);
    assert.deepEqual([await share(graph, pattern), total], [(weight / 10).toFixed(2), weight], pattern);
  }
});

viewing("a pasted name finds itself, with or without a space beside it", LINES, [], async (graph) => {
  for (const [text, expected] of [[" schedule", "25.60"], ["run (app.py:9) ", "12.80"], ["[kernel.kallsyms]", "25.60"], ["RegExp: import|require", "0.40"], ["sched ", "25.60"]])
    assert.equal(await share(graph, text), expected, text);
});

viewing("the page says how it read a search that has two readings", LINES, [], async (graph) => {
  for (const [text, ending] of [["import|require", "), as a pattern"], ["run (app.py:9)", "), as a name"], ["run (app", "), as text"], ["import", "frames)"]]) {
    await graph.search(text);
    assert.equal((await graph.text(".matched")).slice(-ending.length), ending, text);
  }
});

for (const [unit, weight, shown] of [["ns", 6215e6, "6.22 s"], ["us", 1005, "1.01 ms"], ["ms", 6215, "6.22 s"], ["bytes", 1152, "1.13 KiB"]]) {
  const lines = [`# flamekit unit=${unit}`, `wide ${(weight * 31) / 32}`, `thin;a ${weight / 32}`];
  viewing(`${weight} ${unit} and a share of 1/32 round as in foldtop`, lines, [], async (graph) => {
    const table = succeed("foldtop", [], `${lines.join("\n")}\n`).out;
    assert.ok(table.includes(shown) && table.includes("3.12"), table);
    assert.deepEqual([(await graph.numbers())[0], await share(graph, "thin")], [`Total ${shown}`, "3.12"]);
  });
}
