// Feeds the reader's pointer to a chart.
import { followLink, openMenu } from "../page/menu.js";
import { OVERVIEW_HEIGHT } from "./ruler.js";

/** @typedef {import("./stage.js").ChartStage} Chart */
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
    if (event.button || document.querySelector(".menu:not([hidden])")) return;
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
 * @param {Chart} chart
 * @param {import("./axis.js").Axis} axis
 * @param {number} firstX
 * @returns {Gesture}
 */
function choosingRange(chart, axis, firstX) {
  const timeAt = (/** @type {number} */ x) => Math.min(Math.max(axis.timeAt(x), axis.from), axis.to);
  return {
    move(x) {
      chart.band = [timeAt(Math.min(x, firstX)), timeAt(Math.max(x, firstX))];
      chart.ruler.draw();
      chart.app.refresh();
    },
    drop() {
      const [from, to] = chart.band ?? [];
      chart.band = chart.selected = null;
      if (from < to) chart.navigate(from, to);
      else chart.app.render();
    },
    click: () => chart.pan((timeAt(firstX) - chart.axis.from) / (chart.axis.to - chart.axis.from) - 0.5),
  };
}

/**
 * @param {Chart} chart
 * @param {PointerEvent} event
 * @returns {Gesture}
 */
function panning(chart, event) {
  const { axis: { from, to, scale }, scroller } = chart, { offsetX, offsetY } = event;
  let lastY = offsetY;
  return {
    move(x, y) {
      scroller.scrollTop -= y - lastY;
      chart.pointer = { x, y: (lastY = y) };
      if (chart.view.state.range) chart.slide(from - (x - offsetX) / scale, to - (x - offsetX) / scale);
    },
    click() {
      const found = chart.sheet.find({ x: offsetX, y: offsetY }), { hovered, name } = chart;
      if (found && found.row < 0) chart.toggle(found.lane);
      else if (hovered && name?.link && !event.ctrlKey && !event.metaKey) followLink(name);
      else if (hovered) chart.zoomToSelected(hovered);
      else chart.selected = null;
      chart.app.refresh();
    },
  };
}

/**
 * @param {Chart} chart
 * @param {WheelEvent} event
 * @param {boolean} zooms
 */
function turnWheel(chart, event, zooms) {
  const { axis } = chart, pixels = event.deltaMode ? 30 : 1;
  const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
  if (sideways) chart.pan((sideways * pixels) / axis.width);
  else if (zooms) chart.zoom(2 ** ((event.deltaY * pixels) / WHEEL_PIXELS_TO_DOUBLE), event.offsetX);
  else return;
  event.preventDefault();
}

/** @param {Chart} chart */
export function listen(chart) {
  const { app, scroller, ruler: { canvas: ruler }, sheet: { canvas } } = chart;
  listenToDrags(ruler, (event) => choosingRange(chart, event.offsetY < OVERVIEW_HEIGHT ? chart.ruler.whole : chart.axis, event.offsetX));
  listenToDrags(canvas, (event) => (event.shiftKey ? choosingRange(chart, chart.axis, event.offsetX) : panning(chart, event)),
    (event) => app.page.menu.hidden && chart.point({ x: event.offsetX, y: event.offsetY }));
  canvas.onpointerleave = () => chart.point(null);
  canvas.oncontextmenu = (event) => openMenu(app, chart.hovered?.block ? null : chart.hovered, event);
  canvas.addEventListener("wheel", (event) => turnWheel(chart, event, event.ctrlKey || event.metaKey), { passive: false });
  ruler.addEventListener("wheel", (event) => turnWheel(chart, event, true), { passive: false });
  scroller.onscroll = () => {
    app.scrolled();
    chart.point(chart.pointer);
  };
}
