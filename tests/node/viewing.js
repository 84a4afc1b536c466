// Opens graphs in a browser, for the tests of the viewers.
const assert = require("node:assert/strict");
const path = require("node:path");
const { after, test } = require("node:test");
const { findChromium, launch, recordDrawing, serve, settled } = require("./browser");
const { root, save, scratch, succeed } = require("./support");

const skip = !findChromium() && "Chromium is not installed";
let started;
const start = () => (started ??= Promise.all([launch(), serve({ graphs: scratch, speedscope: path.join(root, "node_modules/speedscope/dist/release") })]));
after(async () => {
  const [browser, site] = (await started) ?? [];
  await browser?.close();
  site?.server.close();
});

/** A test of the graph of some folded lines. It fails on any console error or request for another file. */
function viewing(name, lines, args, body) {
  test(`viewer: ${name}`, { skip }, async () => {
    const [browser, { address }] = await start();
    const svg = succeed("flame", args, `${lines.join("\n")}\n`).out;
    save("graph.svg", svg);
    const context = await browser.newContext({ viewport: { width: 1020, height: 600 }, permissions: ["clipboard-read", "clipboard-write"] });
    const page = await context.newPage(), errors = [];
    page.setDefaultTimeout(20000);
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("dialog", (dialog) => errors.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => /graph\.svg|embed\.html|favicon/.test(request.url()) || errors.push(request.url()));
    await page.addInitScript(recordDrawing);
    const settle = () => page.evaluate(settled);
    const graph = {
      page,
      svg,
      address,
      open: async (url = `${address}/graphs/graph.svg`) => { await page.goto("about:blank"); await page.goto(url); await page.waitForSelector(".ready"); },
      // Playwright's own page.url() may lag behind the page.
      url: () => page.evaluate(() => location.href),
      reopen: async () => graph.open(await graph.url()),
      boxes: async () => (await settle(), page.evaluate(() => window.boxes())),
      labels: async () => (await graph.boxes()).map((box) => box.label).filter(Boolean),
      box: async (label) => (await graph.boxes()).find((box) => box.label === label) ?? assert.fail(`no frame ${label}`),
      hover: async (label) => { const box = await graph.box(label); await page.mouse.move(box.x + box.width / 2, box.y + 7); },
      click: async (label) => { await graph.hover(label); await page.mouse.down(); await page.mouse.up(); await page.mouse.move(0, 0); },
      press: async (...keys) => { for (const key of keys) await page.keyboard.press(key).then(settle); },
      search: async (text) => { await graph.press("/"); await page.keyboard.insertText(text); await graph.press("Escape"); },
      text: (selector) => page.textContent(selector),
      numbers: () => page.locator(".numbers span").allTextContents(),
      rows: () => page.$$eval("aside tbody tr", (rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent).join(" "))),
    };
    await graph.open();
    await body(graph);
    await context.close();
    assert.deepEqual(errors, []);
  });
}

module.exports = { skip, start, viewing };
