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

module.exports = { findChromium, launch, serve };
