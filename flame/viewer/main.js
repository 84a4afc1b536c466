// Starts the viewer, and feeds it the reader's input.
import { App } from "./app.js";
import { unpack } from "./viewer_data.js";
import { fromFragment, toFragment } from "./state.js";

/** @param {App} app */
function listenToPointer(app) {
  const { canvas, scroller } = app.picture;
  canvas.onmousemove = (event) => app.hover(app.picture.frameAt(event.offsetX, event.offsetY));
  canvas.onmouseleave = () => app.hover(null);
  canvas.onclick = (event) => {
    const frame = app.picture.frameAt(event.offsetX, event.offsetY);
    const link = frame?.name.markup?.getAttribute("xlink:href");
    if (link && !event.ctrlKey && !event.metaKey) open(link, frame?.name.markup?.getAttribute("target") ?? "_top");
    else app.zoomTo(frame);
  };
  scroller.onscroll = () => app.refresh();
}

/**
 * @param {App} app
 * @param {Element | Document} target
 */
function listenToKeys(app, target) {
  const { search, scroller } = app.page;
  search.oninput = () => app.change({ search: search.value });
  target.addEventListener("keydown", (any) => {
    const event = /** @type {KeyboardEvent} */ (any);
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if ((modified && event.key === "f") || event.key === "F3") {
      app.press("/");
    } else if (event.target === search) {
      if (event.key === "Enter") app.press(event.shiftKey ? "N" : "n");
      else if (event.key === "Escape") scroller.focus();
      else return;
    } else if (modified || (event.key === "Enter" && event.target instanceof HTMLButtonElement) || !app.press(event.key)) {
      return;
    }
    event.preventDefault();
  });
}

/** @param {App} app */
function listenToWindow(app) {
  const { scroller } = app.page;
  const isStale = () => app.picture.canvas.clientWidth !== scroller.clientWidth || app.picture.canvas.clientHeight !== scroller.clientHeight;
  new ResizeObserver(() => isStale() && requestAnimationFrame(() => app.render(false))).observe(scroller);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => app.refresh();
  addEventListener("hashchange", () => {
    if (app.ownsPage && (location.hash || "#") !== toFragment(app.view.state, app.initial)) app.change(fromFragment(location.hash, app.initial));
  });
}

/** @param {SVGScriptElement} script */
async function start(script) {
  const svg = /** @type {SVGSVGElement} */ (script.ownerSVGElement);
  const viewBox = svg.getAttribute("viewBox") ?? "";
  const picture = /** @type {Element} */ (script.parentNode);
  picture.remove();
  svg.classList.add("live");
  svg.removeAttribute("viewBox");
  try {
    const profile = await unpack(script.dataset);
    if (document.readyState === "loading") await new Promise((done) => document.addEventListener("DOMContentLoaded", done));
    const app = new App(svg, profile);
    listenToPointer(app);
    listenToKeys(app, app.ownsPage ? document : svg);
    listenToWindow(app);
    if (app.ownsPage) svg.prepend(Object.assign(document.createElementNS(svg.namespaceURI, "title"), { textContent: profile.info.title }));
    svg.classList.add("ready");
  } catch (error) {
    // In a browser that lacks something, the picture as written is still there.
    svg.querySelector("foreignObject")?.remove();
    svg.append(picture);
    svg.classList.remove("live");
    svg.setAttribute("viewBox", viewBox);
    throw error;
  }
}

start(/** @type {SVGScriptElement} */ (document.currentScript));
