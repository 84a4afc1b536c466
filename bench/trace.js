// Writes a trace of 200 MB: Chromium's own of a busy page, repeated with later times.
// usage: node trace.js FILE
const fs = require("node:fs");
const { launch } = require("../tests/node/browser");

const SIZE = 200e6;
const CATEGORIES = ["devtools.timeline", "disabled-by-default-devtools.timeline", "disabled-by-default-v8.cpu_profiler", "toplevel", "v8", "blink", "cc"];
const WORK = `(async () => {
  for (let frame = 0; frame < 120; frame++) {
    document.body.innerHTML = Array.from({ length: 200 }, (_, i) => "<p>" + Math.sin(frame * i)).sort().join("");
    await new Promise(requestAnimationFrame);
  }
})()`;

async function main(file) {
  const browser = await launch();
  const page = await browser.newPage();
  await browser.startTracing(page, { categories: CATEGORIES });
  await page.evaluate(WORK);
  const events = JSON.parse(await browser.stopTracing()).traceEvents.filter((event) => event.ph !== "B");
  await browser.close();
  fs.writeFileSync(file, '{"traceEvents":[\n');
  for (let round = 0; fs.statSync(file).size < SIZE; round++) {
    const moved = events.map((event) => ({ ...event, ts: event.ts + round * 600e6, id: event.id && `${event.id}${round}` }));
    fs.appendFileSync(file, (round ? ",\n" : "") + moved.map((event) => JSON.stringify(event)).join(",\n"));
  }
  fs.appendFileSync(file, "]}\n");
}

main(process.argv[2]);
