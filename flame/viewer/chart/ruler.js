// Above the lanes: the whole recording in small, with the range marked on it, and then the range's own axis.
import { MATCH_COLOR } from "../graph/colors.js";
import { Axis, MARGIN } from "./axis.js";

export const OVERVIEW_HEIGHT = 30;
const AXIS_HEIGHT = 20;
const BUSY_COLOR = "#e8853a";

/**
 * Sizes a canvas, clears it, and returns its context.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @param {string} font
 */
export function prepare(canvas, width, height, font) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const size = { width: Math.floor(width * devicePixelRatio), height: Math.floor(height * devicePixelRatio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return Object.assign(context, { font, textBaseline: "middle" });
}

/**
 * By pixel: how many threads were on the segments that COUNTS accepts, on average.
 * @param {import("./lanes.js").Lanes} lanes
 * @param {Axis} axis
 * @param {(at: number) => unknown} counts
 */
function loadOf({ starts, ends }, axis, counts) {
  const steps = new Float64Array(Math.max(Math.ceil(axis.width), 2 * MARGIN) + 3);
  const step = (/** @type {number} */ x, /** @type {number} */ sign) => {
    steps[Math.floor(x)] += sign * (1 - (x % 1));
    steps[Math.floor(x) + 1] += sign * (x % 1);
  };
  for (let at = 0; at < starts.length; at++) {
    if (!counts(at)) continue;
    step(axis.x(starts[at]), 1);
    step(axis.x(ends[at]), -1);
  }
  let sum = 0;
  return steps.map((change) => (sum += change));
}

export class Ruler {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./stage.js").ChartStage} chart
   */
  constructor(canvas, chart) {
    this.canvas = canvas;
    this.chart = chart;
    this.whole = new Axis(0, 1, 0);
    /** @type {import("./matches.js").Matches | null} */
    this.matches = null;
    this.nodes = chart.lanes.nodes;
    /** @type {Float64Array[]} */
    this.loads = [];
  }

  measure() {
    const { lanes, matches, axis } = this.chart;
    if (axis.width === this.whole.width && matches === this.matches && lanes.nodes === this.nodes) return;
    this.nodes = lanes.nodes;
    this.whole = new Axis(lanes.start, lanes.end, axis.width);
    this.matches = matches;
    // The height is that of the threads that ran, unless there are only waits.
    const hasRuns = lanes.isWait.includes(0);
    this.loads = [loadOf(lanes, this.whole, (at) => lanes.nodes[at] && (!hasRuns || !lanes.isWait[at]))];
    if (matches) this.loads.push(loadOf(lanes, this.whole, (at) => matches.nodeIn(at)));
  }

  draw() {
    this.measure();
    const { axis, font, band } = this.chart, { whole, loads } = this, style = getComputedStyle(this.canvas);
    const context = prepare(this.canvas, axis.width, OVERVIEW_HEIGHT + AXIS_HEIGHT, font), most = Math.max(1, ...loads[0]);
    loads.forEach((load, i) => {
      context.fillStyle = i ? MATCH_COLOR : BUSY_COLOR;
      load.forEach((threads, x) => {
        const height = Math.max(Math.min(threads / most, 1) * (OVERVIEW_HEIGHT - 2), i ? 3 : 1);
        if (threads > 1e-6) context.fillRect(x, OVERVIEW_HEIGHT - height, 1, height);
      });
    });
    const [from, to] = band ?? [axis.from, axis.to], left = whole.x(from), right = whole.x(to);
    context.fillStyle = "#8886";
    context.fillRect(MARGIN, 0, left - MARGIN, OVERVIEW_HEIGHT);
    context.fillRect(right, 0, whole.x(whole.to) - right, OVERVIEW_HEIGHT);
    context.strokeStyle = context.fillStyle = style.getPropertyValue("--faint");
    context.strokeRect(left, 0.5, right - left, OVERVIEW_HEIGHT);
    for (const { x, label } of axis.ticks) {
      context.fillRect(Math.round(x), OVERVIEW_HEIGHT + 5, 1, AXIS_HEIGHT);
      if (x + 4 + label.length * 6 < axis.width) context.fillText(label, x + 4, OVERVIEW_HEIGHT + AXIS_HEIGHT / 2 + 2);
    }
  }
}
