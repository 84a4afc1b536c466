// What each key does. The toolbar and the list of keys come from the same table.
import { descend, walk } from "./tree.js";

/** @typedef {import("./app.js").App} App */
/** @typedef {import("./tree.js").Frame} Frame */

/**
 * @typedef {object} Command
 * @property {string} key As KeyboardEvent has it.
 * @property {string} help
 * @property {(app: App) => void} run
 * @property {(app: App) => string} [label] Gives it a button.
 * @property {(app: App) => unknown} [pressed]
 * @property {(app: App) => unknown} [enabled]
 * @property {boolean} [differential]
 */

/**
 * @param {string} value
 * @param {string[]} values
 */
function nextOf(value, ...values) {
  return values[(values.indexOf(value) + 1) % values.length];
}

/**
 * The nearest frame that is drawn at the same depth, to one side.
 * @param {App} app
 * @param {number} step
 */
function beside({ view, picture, selected }, step) {
  if (!selected || selected.depth <= view.zoom.depth) return null;
  /** @type {Frame[]} */
  const row = [];
  walk(view.zoom, (frame) => (frame === selected || frame.width >= picture.least) && (frame.depth < selected.depth || !row.push(frame)));
  return row.includes(selected) ? row[row.indexOf(selected) + step] : null;
}

/** @param {App} app */
function widestCallee({ view, selected }) {
  if (!selected) return view.zoom;
  if (selected.depth < view.zoom.depth) return descend(selected, selected.depth + 1, view.zoom.x);
  return [...selected.children].sort((a, b) => b.width - a.width).find((child) => child.width);
}

/**
 * @param {App} app
 * @param {boolean} up
 */
function moveVertically(app, up) {
  app.select(up === app.picture.isIcicle && app.selected ? app.selected.parent : widestCallee(app));
}

/**
 * @param {App} app
 * @param {number} step
 */
function stepThroughMatches(app, step) {
  const { matches } = app.view;
  const at = app.selected ? matches.indexOf(app.selected) : -1;
  app.select(matches.at(at < 0 ? Math.min(step, 0) : (at + step) % matches.length));
}

/** @param {App} app */
function toggleCallers(app) {
  const text = app.subject?.name.text;
  if (app.view.state.callers && (!text || text === app.view.state.callers)) app.navigate({ callers: "", zoom: "" });
  else if (text) app.navigate({ callers: text, zoom: "" });
}

/** @param {App} app */
function hideSubject(app) {
  const { hide } = app.view.state;
  if (app.subject) app.navigate({ hide: `${hide}${hide && "\n"}${app.subject.name.text}` });
}

/** @param {string} text */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page served over plain HTTP has no clipboard, so leave the name selected for Ctrl-C.
    getSelection()?.selectAllChildren(/** @type {Element} */ (document.querySelector(".page .name")));
  }
}

/** @type {Command[]} */
export const COMMANDS = [
  { key: "Escape", help: "Go back", label: () => "Back", enabled: (app) => app.canGoBack, run: (app) => app.back() },
  { key: "0", help: "Show the whole profile again", label: () => "Reset", run: (app) => app.navigate({ zoom: "", callers: "", hide: "" }),
    enabled: ({ view }) => view.zoom !== view.profile.root },
  { key: "c", help: "Callers of the function, merged over the whole profile", label: () => "Callers", run: toggleCallers,
    pressed: (app) => app.view.state.callers, enabled: (app) => app.subject || app.view.state.callers },
  { key: "h", help: "Hide the function; its callees move to its callers", label: () => "Hide", enabled: (app) => app.subject, run: hideSubject },
  { key: "i", help: "Flip between flame and icicle", label: () => "Icicle", pressed: (app) => app.picture.isIcicle,
    run: (app) => app.change({ icicle: nextOf(app.view.state.icicle, "", "1") }) },
  { key: "s", help: "Sort by name or by weight", label: ({ view }) => `Sort: ${view.isChart ? "time" : view.state.sort}`, enabled: (app) => !app.view.isChart,
    run: (app) => app.change({ sort: nextOf(app.view.state.sort, "name", "weight") }) },
  { key: "d", help: "Colour by self or by total change", differential: true, label: (app) => `Colour: ${app.view.state.diffBy}`,
    run: (app) => app.change({ diffBy: nextOf(app.view.state.diffBy, "self", "total") }) },
  { key: "w", help: "Take widths from after, before or both", differential: true, label: (app) => `Width: ${app.view.width}`,
    run: (app) => app.change({ diffWidth: nextOf(app.view.width, "after", "before", "both") }) },
  { key: "t", help: "Table of the top functions", label: () => "Table", pressed: (app) => app.panel === "table", run: (app) => app.togglePanel("table") },
  { key: "?", help: "List the keys", label: () => "?", pressed: (app) => app.panel === "keys", run: (app) => app.togglePanel("keys") },
  { key: "/", help: "Search by regular expression (also Ctrl-F)", run: (app) => app.page.search.select() },
  { key: "a", help: "Ignore case in the search", pressed: (app) => app.view.state.ignoreCase,
    run: (app) => app.change({ ignoreCase: nextOf(app.view.state.ignoreCase, "", "1") }) },
  { key: "n", help: "Next match", run: (app) => stepThroughMatches(app, 1) },
  { key: "N", help: "Previous match", run: (app) => stepThroughMatches(app, -1) },
  { key: "y", help: "Copy the name", run: (app) => void copyText(app.shown.name.text) },
  { key: "Enter", help: "Zoom to the selected frame", run: (app) => app.zoomTo(app.selected) },
  { key: "ArrowUp", help: "Select the frame above", run: (app) => moveVertically(app, true) },
  { key: "ArrowDown", help: "Select the frame below", run: (app) => moveVertically(app, false) },
  { key: "ArrowLeft", help: "Select the frame to the left", run: (app) => app.select(beside(app, -1)) },
  { key: "ArrowRight", help: "Select the frame to the right", run: (app) => app.select(beside(app, 1)) },
];
