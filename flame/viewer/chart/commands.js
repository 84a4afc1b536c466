// What each key does in a chart. The toolbar and the list of keys come from the same table.
import { exactSearch } from "../data/search.js";

/** @typedef {import("./app.js").App} App */

const ZOOM_STEP = 2;
const PAN_STEP = 0.25;

/**
 * Zooms about the pointer, or else the selected frame, or else the middle.
 * @param {App} app
 * @param {number} factor
 */
function zoom(app, factor) {
  const { axis, lanes, pointer, selected } = app;
  const [from, to] = selected ? [lanes.starts[selected.first], lanes.ends[selected.last]] : [axis.from, axis.to];
  app.zoomAbout(pointer ? axis.timeAt(pointer.x) : axis.timeAt((axis.x(from) + axis.x(to)) / 2), factor);
}

/**
 * Selects a caller or the longest callee, and past a lane's last one goes on to the next lane.
 * @param {App} app
 * @param {number} step
 */
function moveVertically(app, step) {
  const { lanes, selected, axis: { from, to } } = app;
  let frame = selected && (step < 0 ? lanes.frameOf(selected.lane, selected.first, selected.row - 1)
    : lanes.longest(selected.lane, selected.row + 1, Math.max(lanes.starts[selected.first], from), Math.min(lanes.ends[selected.last], to)));
  for (let at = selected ? selected.lane.position + step : 0; !frame && lanes.all[at]; at += selected ? step : 1) frame = lanes.longest(lanes.all[at], 0, from, to);
  app.select(frame);
}

/**
 * @param {App} app
 * @param {number} step
 */
function moveSideways(app, step) {
  if (app.selected) app.select(app.lanes.beside(app.selected, step));
  else app.pan(step * PAN_STEP);
}

/**
 * @param {App} app
 * @param {number} step
 */
function stepThroughMatches(app, step) {
  const frames = app.matches?.frames ?? [], at = app.selected ? frames.indexOf(app.selected) : -1;
  app.select(frames.at(at < 0 ? Math.min(step, 0) : (at + step) % frames.length));
}

/** @param {App} app */
function findEverywhere(app) {
  const { shown, lanes: { tree } } = app, name = shown && tree.names[shown.block ? shown.block.name : tree.name[shown.node]];
  if (name) app.change({ search: exactSearch(name.text) });
}

/** @param {App} app */
function goBack(app) {
  if (app.state.panel) app.change({ panel: "" });
  else if (app.trail.length > 0) app.trail.back();
  else app.change(app.state.range ? { range: "" } : { search: "" });
}

/** @type {{ key: string, help: string, run: (app: App) => void, label?: string, pressed?: (app: App) => unknown }[]} */
export const COMMANDS = [
  { key: "Escape", label: "Back", help: "Undo the last zoom, as the browser's Back does", run: goBack },
  { key: "0", label: "Reset", help: "Show the whole chart again", run: (app) => app.navigate(app.lanes.start, app.lanes.end) },
  { key: "+", label: "+", help: "Zoom in (also w, or Ctrl and the wheel)", run: (app) => zoom(app, 1 / ZOOM_STEP) },
  { key: "-", label: "\u2212", help: "Zoom out (also s)", run: (app) => zoom(app, ZOOM_STEP) },
  { key: "[", label: "\u2190", help: "Pan to earlier (also drag, or Shift and the wheel)", run: (app) => app.pan(-PAN_STEP) },
  { key: "]", label: "\u2192", help: "Pan to later", run: (app) => app.pan(PAN_STEP) },
  { key: "l", label: "Collapse", help: "Collapse or open all lanes. A click on a lane's name does so for one", pressed: (app) => app.state.hide === "all",
    run: (app) => app.change({ hide: app.state.hide === "all" ? "" : "all" }) },
  { key: "j", help: "Scroll to the next lane", run: (app) => app.sheet.turn(1) },
  { key: "k", help: "Scroll to the previous lane", run: (app) => app.sheet.turn(-1) },
  { key: "Enter", help: "Zoom to the selected frame", run: (app) => app.zoomTo(app.selected) },
  { key: "f", help: "Find the function everywhere", run: findEverywhere },
  { key: "?", label: "?", help: "List the keys", pressed: (app) => app.state.panel, run: (app) => app.change({ panel: app.state.panel ? "" : "keys" }) },
  { key: "/", help: "Search by name or regular expression (also Ctrl-F)", run: (app) => app.page.search.select() },
  { key: "a", label: "Aa", help: "Ignore case in the search", pressed: (app) => app.state.ignoreCase,
    run: (app) => app.change({ ignoreCase: app.state.ignoreCase ? "" : "1" }) },
  { key: "N", label: "\u2039", help: "Previous match", run: (app) => stepThroughMatches(app, -1) },
  { key: "n", label: "\u203a", help: "Next match, from the longest down", run: (app) => stepThroughMatches(app, 1) },
  { key: "ArrowUp", help: "Select the caller, or the lane above", run: (app) => moveVertically(app, -1) },
  { key: "ArrowDown", help: "Select the longest callee, or the lane below", run: (app) => moveVertically(app, 1) },
  { key: "ArrowLeft", help: "Select the frame before; with none selected, pan", run: (app) => moveSideways(app, -1) },
  { key: "ArrowRight", help: "Select the frame after; with none selected, pan", run: (app) => moveSideways(app, 1) },
];

/** @type {Record<string, string>} */
export const OTHER_KEYS = { "w": "+", "=": "+", "s": "-", "F3": "/" };
