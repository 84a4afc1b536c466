// The keys that move in time, in the timeline and in the chart alike, and those of the chart's lanes.
import { ChartStage } from "../chart/stage.js";
import { findRange, rangeKey } from "./ranges.js";

/** @typedef {import("../app.js").App} App */

const ZOOM_STEP = 2;
const PAN_STEP = 0.25;

const chartOf = (/** @type {App} */ { stage }) => (stage instanceof ChartStage ? stage : null);

/**
 * Only the first step from the whole of the time is a place for Back.
 * @param {App} app
 * @param {import("./cells.js").Cells} cells
 * @param {number} factor Of the range's length, as is the next.
 * @param {number} shift
 */
function move(app, cells, factor, shift) {
  const chart = chartOf(app), { state } = app.view, all = cells.grid.cells;
  if (chart) return shift ? chart.pan(shift) : chart.zoom(factor);
  const { from, to } = findRange(cells, state.range) ?? { from: 0, to: all }, length = Math.min(Math.ceil((to - from) * factor), all);
  const first = Math.max(Math.min(Math.floor((from + to - length) / 2) + Math.sign(shift) * Math.ceil(Math.abs(shift) * length), all - length), 0);
  if (length === all) app.change({ range: "", baseline: "" });
  else app.change({ range: rangeKey(cells, { from: first, to: first + length }) }, state.range ? undefined : state);
}

/**
 * @param {import("./cells.js").Cells} cells
 * @returns {import("../commands.js").Command[]}
 */
export function timeCommands(cells) {
  return [
    { key: "+", help: "Zoom in, in time", label: () => "+", run: (app) => move(app, cells, 1 / ZOOM_STEP, 0) },
    { key: "-", help: "Zoom out, in time", label: () => "\u2212", run: (app) => move(app, cells, ZOOM_STEP, 0) },
    { key: "[", help: "Pan to earlier", label: () => "\u2190", run: (app) => move(app, cells, 1, -PAN_STEP) },
    { key: "]", help: "Pan to later", label: () => "\u2192", run: (app) => move(app, cells, 1, PAN_STEP) },
    { key: "{", help: "Previous lane", fits: chartOf, run: (app) => chartOf(app)?.sheet.turn(-1) },
    { key: "}", help: "Next lane", fits: chartOf, run: (app) => chartOf(app)?.sheet.turn(1) },
    { key: "l", help: "Collapse or open all lanes. A click on a lane's name does so for one", fits: chartOf, label: () => "Collapse",
      pressed: (app) => app.view.state.collapsed === "all", run: (app) => app.change({ collapsed: app.view.state.collapsed === "all" ? "" : "all" }) },
  ];
}
