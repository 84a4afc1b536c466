// Feeds the reader's pointer, keys and window to the app.
import { closeMenu, followLink, openMenu } from "./page/menu.js";

/** @typedef {import("./app.js").App} App */

/**
 * @param {App} app
 * @param {import("./graph/canvas.js").Picture} picture
 */
function listenToPointer(app, picture) {
  const { canvas, scroller } = picture;
  const point = (/** @type {App["pointer"]} */ pointer) => {
    app.pointer = app.page.menu.hidden ? pointer : null;
    if (app.findHovered()) app.refresh();
  };
  let closedMenu = false;
  canvas.onmousemove = (event) => point({ picture, x: event.offsetX, y: event.offsetY });
  canvas.onmouseleave = () => point(null);
  canvas.onmousedown = () => void (closedMenu = !app.page.menu.hidden);
  canvas.onclick = (event) => {
    // The first click of a double click has put another frame under the second.
    if (event.detail > 1 || closedMenu) return;
    const frame = picture.frameAt(event.offsetX, event.offsetY);
    if (frame?.name.link && !event.ctrlKey && !event.metaKey) followLink(frame.name);
    else app.zoomTo(frame);
  };
  canvas.oncontextmenu = (event) => {
    const frame = picture.frameAt(event.offsetX, event.offsetY);
    if (!frame) return;
    event.preventDefault();
    app.select(frame);
    openMenu(app, event.clientX, event.clientY);
  };
  scroller.onscroll = () => {
    app.findHovered();
    app.refresh();
  };
}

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
  const { search, scrollers } = app.page, { key, target } = event;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if ((modified && key === "f") || key === "F3") return app.press("/");
  if (modified || (key === "Enter" && target instanceof HTMLButtonElement)) return false;
  if (key !== "Escape" && target === search) return key === "Enter" && app.press(event.shiftKey ? "N" : "n");
  if (key !== "Escape") return app.table.handleKey(key) || app.press(key);
  if (target === search || app.table.focusedName) scrollers[0].focus();
  else escape(app);
  return true;
}

/** @param {App} app */
function listenToWindow(app) {
  const isStale = () => app.pictures.some((picture) => picture.isStale);
  const observer = new ResizeObserver(() => isStale() && requestAnimationFrame(() => isStale() && app.render(false)));
  for (const scroller of app.page.scrollers) observer.observe(scroller);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => app.refresh();
}

/**
 * @param {App} app
 * @param {SVGSVGElement} svg
 */
export function listen(app, svg) {
  const { search, menu, panel } = app.page;
  for (const picture of app.allPictures) listenToPointer(app, picture);
  search.oninput = () => app.change({ search: search.value });
  panel.addEventListener("focusin", () => {
    app.hovered = app.pointer = null;
    app.updateButtons();
  });
  svg.addEventListener("mousedown", (event) => menu.contains(/** @type {Node} */ (event.target)) || closeMenu(app));
  (svg.parentNode === document ? document : svg).addEventListener("keydown", (event) => {
    if (handleKey(app, /** @type {KeyboardEvent} */ (event))) event.preventDefault();
  });
  listenToWindow(app);
}
