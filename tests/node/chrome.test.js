// slow: it has Chromium trace a page.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { run, save } = require("./support");
const { skip, start } = require("./viewing");

// The page times itself, so that a busy machine changes the truth and the trace alike.
const SCRIPT = `
const spent = { heavy: 0, light: 0 };
function spin(name, length) {
  const start = performance.now();
  while (performance.now() < start + length);
  spent[name] += performance.now() - start;
}
function heavy() { spin("heavy", 300); }
function light() { spin("light", 100); }
async function main() {
  for (const work of [heavy, light, heavy, light, heavy, light]) await new Promise((done) => requestAnimationFrame(work) && setTimeout(done, 30));
  await new Promise(requestAnimationFrame);
  return spent;
}`;

function milliseconds(lines, pattern) {
  return lines.filter((line) => pattern.test(line)).reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0) / 1000;
}

test("a page that Chromium traced shows its split in samples, and its time in spans", { skip }, async () => {
  const [browser] = await start();
  const page = await browser.newPage();
  await page.setContent(`<script>${SCRIPT}</script>`);
  await browser.startTracing(page, { categories: ["devtools.timeline", "disabled-by-default-v8.cpu_profiler"] });
  await page.waitForTimeout(300);
  const { heavy, light } = await page.evaluate("main()");
  // Chromium drops the samples of its last, unfinished chunk.
  await page.waitForTimeout(1500);
  save("page.json", await browser.stopTracing());
  await page.close();

  const samples = run("stackfold", ["page.json"]).lines;
  const spans = run("stackfold", ["--event", "spans", "page.json"]).lines;
  for (const [found, truth] of [
    [milliseconds(samples, /^CrRendererMain;heavy[; ]/), heavy],
    [milliseconds(samples, /^CrRendererMain;light[; ]/), light],
    [milliseconds(spans, /^CrRendererMain;.*FireAnimationFrame/), heavy + light],
  ]) assert.ok(Math.abs(found - truth) < 0.08 * (heavy + light), `${found} ms, where the page measured ${truth}`);
});
