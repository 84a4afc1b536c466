// Times loading graphs, zooming, reversing, and selecting in a timeline, in headless Chromium, each until it has been painted.
// usage: node viewer.js LABEL FILE [LABEL FILE]...   The first is ours.
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { launch } = require("../tests/node/browser");

const ROUNDS = 3;
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

/** Runs in the page. It zooms to the widest frame that is narrower than 60% of the graph. Before that it selects most of a timeline. */
async function measure() {
  const painted = async () => {
    await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now();
  };
  const timeSelection = async () => {
    const press = (key, shiftKey) => map.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
    press("ArrowRight");
    await new Promise((resolve) => setTimeout(resolve, 500));
    const before = await painted();
    press("End", true);
    const time = (await painted()) - before;
    if (!location.hash.includes("range")) throw new Error("the keys did not select");
    press("x");
    return time;
  };
  const ours = document.querySelector(".live");
  while (ours && !document.querySelector(".ready")) await painted();
  const load = await painted();
  const written = ours ? new DOMParser().parseFromString(await window.source(), "text/xml") : document;
  const boxes = [...written.querySelectorAll("#frames rect")].map((rect) => {
    const [x, y, width] = ["x", "y", "width"].map((key) => parseFloat(rect.getAttribute(key)));
    return { rect, x, y, width };
  });
  const root = boxes.reduce((lowest, box) => (box.y > lowest.y ? box : lowest));
  const target = boxes.filter((box) => box.width < root.width * 0.6).sort((a, b) => b.width - a.width || b.y - a.y)[0];
  const map = document.querySelector(".timeline canvas");
  const select = map && (await timeSelection());
  const canvas = document.querySelector(".scroller canvas"), place = canvas?.getBoundingClientRect();
  const point = place && { clientX: target.x + target.width / 2, clientY: place.bottom - (root.y - target.y) - 8 };
  await new Promise((resolve) => setTimeout(resolve, 500));
  const start = await painted();
  (canvas ?? target.rect).dispatchEvent(new MouseEvent("click", { bubbles: true, ...point }));
  const zoom = (await painted()) - start;
  if (ours && !location.hash.includes("zoom")) throw new Error("the click did not zoom");
  await new Promise((resolve) => setTimeout(resolve, 500));
  const unreversed = await painted();
  canvas?.dispatchEvent(new KeyboardEvent("keydown", { key: "R", bubbles: true }));
  const reverse = ours && (await painted()) - unreversed;
  if (ours && !location.hash.includes("reverse")) throw new Error("the key did not reverse");
  return { load, zoom, reverse, select };
}

async function main(args) {
  const graphs = args.filter((_, i) => i % 2).map((file, i) => ({ label: args[2 * i], file, runs: [] }));
  const browser = await launch();
  for (let round = 0; round < ROUNDS; round++) {
    for (const graph of graphs) {
      const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
      await page.exposeFunction("source", () => fs.readFileSync(graph.file, "utf8"));
      await page.goto(pathToFileURL(graph.file).href);
      graph.runs.push(await page.evaluate(measure));
      await page.close();
    }
  }
  await browser.close();
  for (const { label, file, runs } of graphs) {
    const figures = ["load", "zoom"].map((key) => {
      const [time, ours] = [runs, graphs[0].runs].map((all) => median(all.map((run) => run[key])));
      return `${key} ${(time / 1000).toFixed(3)} s ${(time / ours).toFixed(2).padStart(6)}x ours`;
    });
    const own = ["reverse", "select"].filter((key) => runs[0][key]).map((key) => `   ${key} ${(median(runs.map((run) => run[key])) / 1000).toFixed(3)} s`);
    console.log(`  ${label.padEnd(16)} ${figures.join("   ")}   ${(fs.statSync(file).size / 1e6).toFixed(2)} MB${own.join("")}`);
  }
}

main(process.argv.slice(2));
