// Headless Firefox, driven over WebDriver BiDi, as Playwright cannot drive a stock build.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { ws: WebSocket } = require("playwright-core/lib/utilsBundle");
const { save } = require("./support");

// With no look-up of names, the services built into Firefox stay off the network.
const PREFERENCES = { "network.dns.disabled": true, "network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false };
const KEYS = { Escape: "\ue00c", Enter: "\ue006", ArrowUp: "\ue013", ArrowDown: "\ue015" };

/** Returns a folder for `--profile`. */
function makeProfile() {
  const preferences = Object.entries(PREFERENCES).map(([key, value]) => `user_pref("${key}", ${value});\n`);
  return path.dirname(save("firefox/user.js", preferences.join("")));
}

/** $FIREFOX, or else the browser on PATH, or nothing. */
function findFirefox() {
  return process.env.FIREFOX ?? process.env.PATH.split(":").map((folder) => path.join(folder, "firefox-esr")).find((file) => fs.existsSync(file));
}

/** Resolves to a function that sends a command and resolves to its result. */
async function connect(browser) {
  const address = await new Promise((resolve, reject) => {
    let log = "";
    browser.stderr.on("data", (text) => /ws:\S+\n/.test((log += text)) && resolve(log.match(/ws:\S+/)[0]));
    browser.on("exit", () => reject(new Error(`Firefox ended: ${log}`)));
  });
  const socket = new WebSocket(`${address}/session`), waiting = [];
  await once(socket, "open");
  socket.on("message", (text) => {
    const { id, type, result, message } = JSON.parse(text);
    if (type === "error") waiting[id].reject(new Error(message));
    else waiting[id]?.resolve(result);
  });
  return (method, params) => new Promise((resolve, reject) => socket.send(JSON.stringify({ id: waiting.push({ resolve, reject }) - 1, method, params })));
}

/** Resolves to one page, which has a few of the methods of Playwright's. Closing it ends the browser. */
async function openFirefox(viewport) {
  const profile = makeProfile();
  const browser = spawn(findFirefox(), ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"],
    { stdio: ["ignore", "ignore", "pipe"], env: { ...process.env, HOME: profile } });
  process.on("exit", () => browser.kill());
  const send = await connect(browser);
  await send("session.new", { capabilities: {} });
  const { context } = await send("browsingContext.create", { type: "tab" });
  await send("browsingContext.setViewport", { context, viewport });
  const act = (type, ...actions) => send("input.performActions", { context, actions: [{ type, id: type, actions }] });
  return {
    addInitScript: (script) => send("script.addPreloadScript", { functionDeclaration: String(script) }),
    goto: (url) => send("browsingContext.navigate", { context, url, wait: "complete" }),
    goBack: () => send("browsingContext.traverseHistory", { context, delta: -1 }),
    evaluate: async (script, argument) => {
      const expression = `Promise.resolve((${script})(${JSON.stringify(argument)})).then((value) => JSON.stringify(value ?? null))`;
      const { result, exceptionDetails } = await send("script.evaluate", { expression, target: { context }, awaitPromise: true });
      if (exceptionDetails) throw new Error(exceptionDetails.text);
      return JSON.parse(result.value);
    },
    keyboard: { press: (key) => act("key", ...["keyDown", "keyUp"].map((type) => ({ type, value: KEYS[key] ?? key }))) },
    mouse: {
      click: (x, y) => act("pointer", { type: "pointerMove", x: Math.round(x), y: Math.round(y) },
        ...["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }))),
    },
    close: () => Promise.all([once(browser, "exit"), send("browser.close", {})]),
  };
}

module.exports = { findFirefox, makeProfile, openFirefox };
