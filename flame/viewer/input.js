// Feeds the reader's keys and window to the app.
import { closeMenu } from "./page/menu.js";

/** @typedef {import("./app.js").App} App */

/**
 * Esc closes the list of keys, or else goes back, or else ends the search or the finding.
 * @param {App} app
 */
function escape(app) {
  if (app.view.state.panel === "keys") app.change({ panel: "" });
  else if (app.trail.length > 0 || !app.view.isHome) app.back();
  else app.change({ search: "", finding: "" });
}

/**
 * Returns whether the key was used.
 * @param {App} app
 * @param {KeyboardEvent} event
 */
function handleKey(app, event) {
  const { search } = app.page, { key, target } = event;
  // Some keyboards type brackets with AltGr, which counts as Ctrl and Alt.
  const modified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if ((modified && key === "f") || key === "F3") return app.press("/");
  if (modified || (key === "Enter" && target instanceof HTMLElement && target.matches("button, summary"))) return false;
  if (key !== "Escape" && target === search) return key === "Enter" && app.press(event.shiftKey ? "N" : "n");
  if (key !== "Escape") return app.table.handleKey(key) || app.press(key);
  if (target === search || app.table.focused) app.stage.scroller.focus();
  else escape(app);
  if (target !== search && app.table.rows.has(/** @type {HTMLElement} */ (target))) app.change({ row: "" });
  return true;
}

/** @param {App} app */
function listenToWindow(app) {
  const follow = () => app.stage.isStale && requestAnimationFrame(() => app.stage.isStale && app.render());
  new ResizeObserver(follow).observe(app.page.stage);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => app.render();
}

/**
 * @param {App} app
 * @param {SVGSVGElement} svg
 */
export function listen(app, svg) {
  const { search, menu } = app.page;
  search.oninput = () => app.type();
  svg.addEventListener("mousedown", (event) => menu.contains(/** @type {Node} */ (event.target)) || closeMenu(app));
  (svg.parentNode === document ? document : svg).addEventListener("keydown", (event) => {
    if (handleKey(app, /** @type {KeyboardEvent} */ (event))) event.preventDefault();
  });
  listenToWindow(app);
}
