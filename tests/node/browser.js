// Headless Chromium, and a server on loopback for the pages that it opens.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

const TYPES = { ".svg": "image/svg+xml", ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

/** $CHROMIUM, or else the browser on PATH, or nothing. */
function findChromium() {
  const folders = process.env.PATH.split(":");
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
}

function launch() {
  return chromium.launch({ executablePath: findChromium(), args: ["--disable-background-networking", "--disable-component-update"] });
}

/** Serves each folder under its key, and resolves to the server and its address. */
function serve(folders) {
  const server = http.createServer((request, response) => {
    const [, key, ...rest] = new URL(request.url, "http://localhost").pathname.split("/");
    if (!folders[key]) return response.writeHead(204).end();
    fs.readFile(path.join(folders[key], ...rest), (error, bytes) =>
      response.writeHead(error ? 404 : 200, { "content-type": TYPES[path.extname(rest.at(-1))] ?? "text/plain" }).end(bytes));
  });
  return new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve({ server, address: `http://127.0.0.1:${server.address().port}` })));
}

/** Runs in the page. Afterwards `boxes()` gives what the last drawing put on each canvas that is shown. */
function recordDrawing() {
  const prototype = CanvasRenderingContext2D.prototype;
  const { clearRect, fillRect, fillText, measureText } = prototype;
  window.measured = 0;
  window.boxes = () => [...document.querySelectorAll(".scroller:not([hidden]) canvas")].flatMap((canvas) => canvas.boxes);
  prototype.measureText = function (...args) { return window.measured++, measureText.apply(this, args); };
  prototype.clearRect = function (...args) { return (this.canvas.boxes = []), clearRect.apply(this, args); };
  prototype.fillText = function (label, ...args) { return (this.canvas.boxes.at(-1).label = label), fillText.call(this, label, ...args); };
  prototype.fillRect = function (x, y, width, height) {
    const { e, f } = this.getTransform(), origin = this.canvas.getBoundingClientRect();
    (this.canvas.boxes ??= []).push({ x: x + e + origin.x, y: y + f + origin.y, width, height, color: this.fillStyle });
    fillRect.call(this, x, y, width, height);
  };
}

/** Runs in the page, until the viewer has started, gone back as far as it was told to, and drawn. */
async function settled() {
  for (let calm = 0; calm < 3; calm = document.querySelector(".ready:not([aria-busy])") ? calm + 1 : 0) await new Promise(requestAnimationFrame);
}

module.exports = { findChromium, launch, recordDrawing, serve, settled };
