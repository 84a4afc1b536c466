// Feeds the reader's pointer, keys and window to a chart.
import { followLink } from "../page/menu.js";
import { COMMANDS, OTHER_KEYS } from "./commands.js";
import { OVERVIEW_HEIGHT } from "./ruler.js";

/** @typedef {import("./app.js").App} App */
/** @typedef {{ move: (x: number, y: number) => void, drop?: () => void, click: () => void }} Gesture */

const CLICK_PIXELS = 4;
const WHEEL_PIXELS_TO_DOUBLE = 200;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(event: PointerEvent) => Gesture} begin
 * @param {(event: PointerEvent) => void} [hover]
 */
function listenToDrags(canvas, begin, hover) {
  /** @type {{ gesture: Gesture, x: number, y: number, hasMoved: boolean } | null} */
  let drag = null;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    hover?.(event);
    drag = { gesture: begin(event), x: event.offsetX, y: event.offsetY, hasMoved: false };
  };
  canvas.onpointermove = (event) => {
    if (!drag) return hover?.(event);
    drag.hasMoved ||= Math.hypot(event.offsetX - drag.x, event.offsetY - drag.y) >= CLICK_PIXELS;
    if (drag.hasMoved) drag.gesture.move(event.offsetX, event.offsetY);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (drag?.hasMoved) drag.gesture.drop?.();
    else if (event.type === "pointerup") drag?.gesture.click();
    drag = null;
  };
}

/**
 * Drags out a range. A click moves the middle of the present one there.
 * @param {App} app
 * @param {import("./axis.js").Axis} axis
 * @param {number} firstX
 * @returns {Gesture}
 */
function choosingRange(app, axis, firstX) {
  const timeAt = (/** @type {number} */ x) => Math.min(Math.max(axis.timeAt(x), axis.from), axis.to);
  return {
    move(x) {
      app.band = [timeAt(Math.min(x, firstX)), timeAt(Math.max(x, firstX))];
      app.ruler.draw();
      app.refresh();
    },
    drop() {
      const [from, to] = app.band ?? [];
      app.band = app.selected = null;
      if (from < to) app.navigate(from, to);
      else app.render();
    },
    click: () => app.pan((timeAt(firstX) - app.axis.from) / (app.axis.to - app.axis.from) - 0.5),
  };
}

/**
 * @param {App} app
 * @param {PointerEvent} event
 * @returns {Gesture}
 */
function panning(app, event) {
  const { axis: { from, to, scale }, page: { scroller } } = app, { offsetX, offsetY } = event;
  let lastY = offsetY;
  return {
    move(x, y) {
      scroller.scrollTop -= y - lastY;
      app.pointer = { x, y: (lastY = y) };
      if (app.state.range) app.slide(from - (x - offsetX) / scale, to - (x - offsetX) / scale);
    },
    click() {
      const found = app.sheet.find({ x: offsetX, y: offsetY }), name = found?.block?.frames === 1 ? app.lanes.tree.names[found.block.name] : null;
      if (found && found.row < 0) app.toggle(found.lane);
      else if (name?.link && !event.ctrlKey && !event.metaKey) followLink(name);
      else if (app.hovered) app.zoomTo(app.hovered);
      else app.selected = null;
      app.refresh();
    },
  };
}

/**
 * @param {App} app
 * @param {WheelEvent} event
 * @param {boolean} zooms
 */
function turnWheel(app, event, zooms) {
  const { axis } = app, pixels = event.deltaMode ? 30 : 1;
  const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
  if (sideways) app.pan((sideways * pixels) / axis.width);
  else if (zooms) app.zoomAbout(axis.timeAt(event.offsetX), 2 ** ((event.deltaY * pixels) / WHEEL_PIXELS_TO_DOUBLE));
  else return;
  event.preventDefault();
}

/**
 * Returns whether the key was used.
 * @param {App} app
 * @param {KeyboardEvent} event
 */
function handleKey(app, event) {
  const { search, scroller } = app.page, isModified = event.ctrlKey || event.metaKey || event.altKey;
  let key = OTHER_KEYS[event.key] ?? event.key;
  // Some keyboards type brackets with AltGr, which counts as Ctrl and Alt.
  if (isModified && !event.getModifierState("AltGraph")) key = key === "f" ? "/" : "";
  else if (event.target === search && key === "Escape") return scroller.focus(), true;
  else if (event.target === search) key = key !== "Enter" ? "" : event.shiftKey ? "N" : "n";
  else if (event.target instanceof HTMLButtonElement && key === "Enter") key = "";
  const command = COMMANDS.find((candidate) => candidate.key === key);
  command?.run(app);
  return Boolean(command);
}

/**
 * @param {App} app
 * @param {SVGSVGElement} svg
 */
export function listen(app, svg) {
  const { ruler, scroller, search } = app.page, { canvas } = app.sheet;
  const point = (/** @type {App["pointer"]} */ pointer) => {
    app.pointer = pointer;
    app.refresh();
  };
  listenToDrags(ruler, (event) => choosingRange(app, event.offsetY < OVERVIEW_HEIGHT ? app.ruler.whole : app.axis, event.offsetX));
  listenToDrags(canvas, (event) => (event.shiftKey ? choosingRange(app, app.axis, event.offsetX) : panning(app, event)),
    (event) => point({ x: event.offsetX, y: event.offsetY }));
  canvas.onpointerleave = () => point(null);
  canvas.addEventListener("wheel", (event) => turnWheel(app, event, event.ctrlKey || event.metaKey), { passive: false });
  ruler.addEventListener("wheel", (event) => turnWheel(app, event, true), { passive: false });
  scroller.onscroll = () => app.refresh();
  search.oninput = () => app.change({ search: search.value });
  const keyboard = svg.parentNode === document ? document : svg;
  keyboard.addEventListener("keydown", (event) => handleKey(app, /** @type {KeyboardEvent} */ (event)) && event.preventDefault());
  const follow = () => (Math.min(app.info.width || Infinity, scroller.clientWidth) === app.axis.width ? app.refresh() : app.render());
  new ResizeObserver(() => requestAnimationFrame(follow)).observe(scroller);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => app.render();
}
