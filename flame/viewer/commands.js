// What each key does. The toolbar, the menu and the list of keys come from the same table.
import { exactSearch } from "./data/search.js";
import { widthOf } from "./graph/frame.js";
import { chooseFinding } from "./page/findings.js";
import { HOME, ROOT } from "./state.js";

/** @typedef {import("./app.js").App} App */

/**
 * @typedef {object} Command
 * @property {string} key As KeyboardEvent has it.
 * @property {string} help Empty if that of another key covers it.
 * @property {(app: App) => void} run
 * @property {(app: App) => string} [label] Gives it a button.
 * @property {string} [menu] Gives it a line in a frame's menu.
 * @property {(app: App) => unknown} [pressed]
 * @property {(app: App) => unknown} [enabled]
 * @property {(app: App) => unknown} [fits] Without that, neither its button nor its help is shown.
 */

/**
 * @param {string} value
 * @param {string[]} values
 */
function nextOf(value, ...values) {
  return values[(values.indexOf(value) + 1) % values.length];
}

/**
 * The zoom of each direction chooses the stacks that the other shows.
 * @param {App} app
 */
function reverse(app) {
  const { state: { zoom, within, reverse }, showsLanes } = app.view;
  app.navigate(showsLanes && reverse ? { view: "graph" } : { view: "graph", reverse: nextOf(reverse, "", "1"), zoom: within, within: zoom });
}

/**
 * Shows the subject's callers, alone or with its callees. If that is shown already, shows the whole profile.
 * @param {App} app
 * @param {string} sandwich
 */
function toggleNeighbours(app, sandwich) {
  const { state } = app.view, callers = app.subject?.key ?? state.callers;
  const isShown = callers === state.callers && sandwich === state.sandwich;
  app.navigate({ ...ROOT, ...(isShown ? {} : { callers, sandwich }) });
}

/**
 * Passes over a width in which a zoom would have none.
 * @param {App} app
 */
function switchWidth(app) {
  const { width, panes } = app.view;
  const shows = (/** @type {"after" | "before"} */ side) => panes.every(({ zoom }) => widthOf(side, zoom.after, zoom.before));
  app.change({ diffWidth: nextOf(width, .../** @type {const} */ (["after", "before"]).filter(shows), "both") });
}

/** @param {App} app */
async function copyName(app) {
  const text = app.subject?.text ?? app.page.name.textContent ?? "";
  try {
    await navigator.clipboard.writeText(text);
    app.tell("Copied the name");
  } catch {
    // A page served over plain HTTP has no clipboard.
    app.page.name.textContent = text;
    getSelection()?.selectAllChildren(app.page.name);
    app.tell("Press Ctrl-C to copy the name");
  }
}

/**
 * @param {App} app
 * @param {string} panel
 */
function togglePanel(app, panel) {
  app.change({ panel: app.view.state.panel === panel ? "" : panel });
}

const hasFunction = (/** @type {App} */ app) => app.subject || app.view.state.callers;
const isDifferential = (/** @type {App} */ { view }) => view.info.differential;
const isGraph = (/** @type {App} */ { view }) => !view.showsLanes;

/**
 * Shows the subject's lines. If they are shown already, closes the panel.
 * @param {App} app
 */
function toggleSource(app) {
  const { state } = app.view, source = app.subject?.text ?? "";
  const isShown = state.panel === "source" && (!source || source === state.source);
  app.change(isShown ? { panel: "", source: "" } : { panel: "source", source });
}

/**
 * The commands for the findings, the source and the chart, as far as the page has those.
 * @param {import("./view.js").Source} profile
 * @returns {Command[]}
 */
export function commandsFor({ info, findings = [], hotLines, makeChart }) {
  /** @type {Command[]} */
  const commands = findings.slice(0, 9).map((_, at) =>
    ({ key: String(at + 1), help: at ? "" : "Light the frames of the first finding; 2 to 9 for the others", run: (app) => chooseFinding(app, at + 1) }));
  if (findings.length) commands.unshift({ key: "!", help: "List the findings", pressed: (app) => app.view.state.panel === "findings", run: (app) => togglePanel(app, "findings") });
  if (hotLines) commands.push({ key: "o", help: "Open the function's hot lines", label: () => "Source", menu: "Source",
    pressed: (app) => app.view.state.panel === "source", run: toggleSource });
  if (info.packages) commands.push({ key: "p", help: "Colour by package", fits: (app) => !app.view.info.differential, label: () => "Packages",
    pressed: (app) => app.view.colorsByPackage, run: (app) => app.change({ colors: app.view.colorsByPackage ? "" : "package" }) });
  if (makeChart) commands.push({ key: "g", help: "Go between graph and chart", label: () => "Chart", pressed: (app) => app.view.showsLanes,
    run: (app) => app.navigate({ ...(app.view.state.callers && ROOT), view: app.view.showsLanes ? "graph" : "chart", finding: "" }) });
  return commands;
}

/** @type {Command[]} */
export const COMMANDS = [
  { key: "Escape", help: "Undo the last zoom or change of view, as the browser's Back does", label: () => "Back",
    enabled: (app) => app.trail.length || !app.view.isHome, run: (app) => app.back() },
  { key: "0", help: "Show the whole profile again", label: () => "Reset", enabled: (app) => !app.view.isHome, run: (app) => app.navigate(HOME) },
  { key: "Enter", help: "Zoom to the selected frame", menu: "Zoom", run: (app) => app.stage.zoomToSelected() },
  { key: "c", help: "Callers of the function, merged over the whole profile", label: () => "Callers", menu: "Callers", enabled: hasFunction,
    pressed: ({ view }) => view.state.callers && !view.state.sandwich, run: (app) => toggleNeighbours(app, "") },
  { key: "b", help: "Both callers and callees of the function", label: () => "Sandwich", menu: "Callers and callees", enabled: hasFunction,
    pressed: ({ view }) => view.state.sandwich, run: (app) => toggleNeighbours(app, "1") },
  { key: "h", help: "Hide the function; its callees move to its callers", label: () => "Hide", menu: "Hide", enabled: (app) => app.subject,
    run: (app) => app.hide(app.subject?.key ?? "") },
  { key: "f", help: "Find the function everywhere", menu: "Find everywhere", enabled: (app) => app.subject,
    run: (app) => app.change({ search: exactSearch(app.subject?.text ?? "") }) },
  { key: "y", help: "Copy the name", menu: "Copy the name", run: (app) => void copyName(app) },
  { key: "R", help: "Reverse the graph, so that it starts from what was running", label: () => "Reverse",
    pressed: ({ view }) => view.state.reverse && !view.showsLanes, enabled: (app) => !app.view.state.callers, run: reverse },
  { key: "i", help: "Flip between flame and icicle", fits: isGraph, label: () => "Icicle", pressed: (app) => app.view.state.icicle,
    enabled: (app) => !app.view.state.sandwich, run: (app) => app.change({ icicle: nextOf(app.view.state.icicle, "", "1") }) },
  { key: "s", help: "Sort by name or by weight", fits: isGraph, label: ({ view }) => `Sort: ${view.isInOrder ? "input" : view.state.sort}`,
    enabled: (app) => !app.view.isInOrder,
    run: (app) => app.change({ sort: nextOf(app.view.state.sort, "name", "weight") }) },
  { key: "d", help: "Colour by self or by total change", fits: isDifferential, label: (app) => `Colour: ${app.view.state.diffBy}`,
    run: (app) => app.change({ diffBy: nextOf(app.view.state.diffBy, "self", "total") }) },
  { key: "w", help: "Take widths from after, before or both", fits: isDifferential, label: (app) => `Width: ${app.view.width}`, run: switchWidth },
  { key: "t", help: "Table of the top functions", label: () => "Table", pressed: (app) => app.view.state.panel === "table",
    run: (app) => togglePanel(app, "table") },
  { key: "j", help: "Next row of the table", run: (app) => app.table.step(1) },
  { key: "k", help: "Previous row of the table", run: (app) => app.table.step(-1) },
  { key: "?", help: "List the keys", label: () => "?", pressed: (app) => app.view.state.panel === "keys", run: (app) => togglePanel(app, "keys") },
  { key: "/", help: "Search by name or regular expression (also Ctrl-F)", run: (app) => app.page.search.select() },
  { key: "a", help: "Ignore case in the search", pressed: (app) => app.view.state.ignoreCase,
    run: (app) => app.change({ ignoreCase: nextOf(app.view.state.ignoreCase, "", "1") }) },
  { key: "n", help: "Next match, from the widest down", run: (app) => app.stage.stepThroughMatches(1) },
  { key: "N", help: "Previous match", run: (app) => app.stage.stepThroughMatches(-1) },
  { key: "ArrowUp", help: "Select the frame above", run: (app) => app.stage.moveVertically(-1) },
  { key: "ArrowDown", help: "Select the frame below", run: (app) => app.stage.moveVertically(1) },
  { key: "ArrowLeft", help: "Select the frame to the left", run: (app) => app.stage.moveSideways(-1) },
  { key: "ArrowRight", help: "Select the frame to the right", run: (app) => app.stage.moveSideways(1) },
];
