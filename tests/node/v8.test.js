// slow: it profiles Node, and has speedscope judge the results in a browser.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { root, run, save, scratch, succeed } = require("./support");
const { skip, start } = require("./viewing");

const STEPS = Array.from({ length: 12 }, (_, i) => `function step${i}() {
  const list = [];
  for (const end = Date.now() + ${4 * (i + 1)}; Date.now() < end;) for (let i = 0; i < 2e4; i++) list[i % ${900 * (i + 1)}] = { i };
  kept.push(list);
}
step${i}();`);
save("app.js", `globalThis.kept = [];\n${STEPS.join("\n")}\nsetTimeout(() => step0(), 50);\n`);
succeed(process.execPath, ["--cpu-prof", "--cpu-prof-interval=200", "--cpu-prof-name=app.cpuprofile", "app.js"]);
succeed(process.execPath, ["--heap-prof", "--heap-prof-interval=1024", "--heap-prof-name=app.heapprofile", "app.js"]);

/** Opens a file in speedscope, and saves what its own export then gives. */
async function exportedBySpeedscope(name) {
  const [browser, { address }] = await start();
  const page = await browser.newPage();
  await page.route((url) => url.protocol === "http:" && url.hostname !== "127.0.0.1", (route) => route.abort());
  await page.goto(`${address}/speedscope/index.html#profileURL=${address}/graphs/${name}`);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
  await download.saveAs(path.join(scratch, "exported.json"));
  await page.close();
  return JSON.parse(fs.readFileSync(path.join(scratch, "exported.json"), "utf8"));
}

/** Sums [name, weight] pairs, and gives the total and the ten heaviest names. speedscope shows no column. */
function summary(leaves) {
  const sums = new Map();
  for (const [given, weight] of leaves) {
    // speedscope leaves out a heap profile's samples that have no node, and shows no place after a name.
    if (given === "[unknown]") continue;
    const name = given.replace(/^\(anonymous.*/, "(anonymous)").replace(/ \S+\.js(:\d+)*$/, "");
    sums.set(name, (sums.get(name) ?? 0) + weight);
  }
  const sorted = [...sums].filter(([, weight]) => weight).sort(([a, x], [b, y]) => y - x || a.localeCompare(b));
  return { total: sorted.reduce((sum, [, weight]) => sum + weight, 0), top: sorted.slice(0, 10) };
}

function theirs({ shared, profiles }) {
  const leaves = [];
  for (const { events } of profiles) {
    const open = [];
    events.forEach(({ type, frame, at }, i) => {
      if (open.length) leaves.push([shared.frames[open.at(-1)].name, at - events[i - 1].at]);
      if (type === "O") open.push(frame);
      else open.pop();
    });
  }
  return summary(leaves);
}

const ours = (...args) => summary(succeed("stackfold", args).lines.map((line) => line.match(/([^;]*) (\d+)$/)).map(([, name, weight]) => [name, Number(weight)]));

for (const name of ["app.cpuprofile", "app.heapprofile"]) {
  test(`the total and the top ten of ${name} are speedscope's`, { skip }, async () => {
    const expected = theirs(await exportedBySpeedscope(name));
    assert.equal(expected.top.length, 10);
    assert.deepEqual(ours(name), expected);
    assert.deepEqual(ours("exported.json"), expected);
  });

  test(`${name} reads the same in any order, layout and encoding`, () => {
    const profile = JSON.parse(fs.readFileSync(path.join(scratch, name), "utf8"));
    const reversed = (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value);
    const pretty = JSON.stringify(profile, reversed, 2).replaceAll("\n", "\r\n");
    for (const [program, ...args] of [["stackfold", "--srcline"], ["foldtop", "--to", "tsv"]]) {
      const expected = succeed(program, [...args, name]).out;
      assert.match(expected, /step11/);
      for (const text of [pretty, `\ufeff${JSON.stringify(profile, reversed)}`, Buffer.from(`\ufeff${pretty}`, "utf16le")]) {
        assert.equal(succeed(program, [...args, "--strict"], text).out, expected);
      }
    }
  });
}

test("speedscope opens what fold writes, with its unit", { skip }, async () => {
  const inputs = [["app.cpuprofile", "microseconds"], ["app.heapprofile", "bytes"], [path.join(root, "testdata/demo.perf"), "nanoseconds"], [save("a.folded", "a;b 3\nc 4\n"), "none"]];
  for (const [input, unit] of inputs) {
    succeed("stackfold", ["--to", "speedscope", input, "-o", "written.json"]);
    const exported = await exportedBySpeedscope("written.json");
    assert.equal(exported.profiles[0].unit, unit);
    assert.deepEqual(theirs(exported), ours(input));
  }
});

test("the other programs take Node's profile, with its times", () => {
  assert.match(run("stackfold", ["app.cpuprofile"]).err, /left out \d+ idle samples?, [\d.]+% of the time/);
  const steps = succeed("stackfold", ["--timed", "app.cpuprofile"]).out.match(/(?<=;)step(3|7|11)\b/g);
  assert.deepEqual([...new Set(steps)], ["step3", "step7", "step11"]);
  assert.match(succeed("flame", ["--timeline", "--strict", "app.cpuprofile"]).out, /timeline/);
  assert.equal(succeed("flame", ["--flamechart", "app.cpuprofile"]).out.match(/class="lane"/g).length, 1);
  assert.match(succeed("foldtop", ["--annotate", "^step11$", "app.cpuprofile"]).out, /i % 10800/);
  assert.match(succeed("difffold", ["--fail-total", "1", "app.cpuprofile", "app.cpuprofile"]).out, /^Passed/);
});
