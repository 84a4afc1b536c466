// Draws the cells of time, their axes and the selected ranges, finds the cell at a point, and words what is chosen.
import { cssColor } from "../data/name.js";
import { MATCH_COLOR } from "../graph/colors.js";
import { html } from "../page/dom.js";
import { amount, grouped } from "../page/numbers.js";
import { describeRange, duration, findRange, rangeKey, seconds, timeOption } from "./ranges.js";

/** @typedef {import("./cells.js").Range} Range */
/** @typedef {{ sums: Float64Array, color: string, strength: number }} Layer The fullest cell has STRENGTH for its opacity. */

const MARGIN = 10;
const GUTTER = 60;
const AXIS_HEIGHT = 16;
const LEAST_OPACITY = 0.1;
const LABEL_GAP = 24;
/** During a search, the cells of all else fade to this. */
const UNMATCHED = { color: "#888", strength: 0.3 };

/** @param {Float64Array} sums */
function largest(sums) {
  return sums.reduce((most, sum) => Math.max(most, sum), 0);
}

/**
 * The first of 1, 2, 5, 10, 20 and so on that is not below a number.
 * @param {number} least
 */
function roundUp(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}

export class HeatMap {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./cells.js").Cells} cells
   * @param {import("../data/unpack.js").Description} info
   */
  constructor(canvas, cells, info) {
    this.canvas = canvas;
    this.cells = cells;
    this.info = info;
    this.className = cells.grid.rows > 1 ? "map" : "strip";
    this.home = "All time";
    this.heat = cells.byCell(cells.isWarm);
    /** @type {Float64Array | null} */
    this.matched = null;
    this.left = MARGIN + (cells.grid.rows > 1 ? GUTTER : 0);
    /** A pixel for each cell, which is stretched over the map. */
    this.image = new OffscreenCanvas(cells.columns, cells.grid.rows);
  }

  get cellWidth() {
    return Math.max(this.canvas.clientWidth - this.left - MARGIN, 1) / this.cells.columns;
  }

  get cellHeight() {
    return Math.max(this.canvas.clientHeight - AXIS_HEIGHT, 1) / this.cells.grid.rows;
  }

  /**
   * The cell that is nearest to a point of the window.
   * @param {{ clientX: number, clientY: number }} point
   */
  cellAt({ clientX, clientY }) {
    const { columns, grid } = this.cells, { x, y } = this.canvas.getBoundingClientRect();
    const within = (/** @type {number} */ place, /** @type {number} */ count) => Math.max(Math.min(Math.floor(place), count - 1), 0);
    const column = within((clientX - x - this.left) / this.cellWidth, columns);
    return Math.min(column * grid.rows + within((clientY - y) / this.cellHeight, grid.rows), grid.cells - 1);
  }

  /** @param {string} key */
  find(key) {
    return findRange(this.cells, key);
  }

  /** @param {Range} range */
  keyOf(range) {
    return rangeKey(this.cells, range);
  }

  /** @param {Uint8Array | null} matches */
  paint(matches) {
    const sums = this.heat;
    this.matched = matches && this.cells.byCell(matches);
    this.paintLayers(this.matched ? [{ sums, ...UNMATCHED }, { sums: this.matched, color: MATCH_COLOR, strength: 1 }]
      : [{ sums, color: cssColor(this.info.grew), strength: 1 }]);
  }

  /** @param {Layer[]} layers From the lowest up. */
  paintLayers(layers) {
    const { columns, grid: { rows, cells } } = this.cells;
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (this.image.getContext("2d", { willReadFrequently: true }));
    const fill = (/** @type {number} */ cell) => context.fillRect(Math.floor(cell / rows), cell % rows, 1, 1);
    context.clearRect(0, 0, columns, rows);
    context.fillStyle = "#888";
    context.globalAlpha = LEAST_OPACITY;
    context.fillRect(0, 0, columns, rows);
    context.clearRect(Math.floor(cells / rows), cells % rows, 1, rows);
    for (const { sums, color, strength } of layers) {
      const most = largest(sums);
      context.fillStyle = color;
      sums.forEach((sum, cell) => {
        if (!sum) return;
        context.globalAlpha = strength * (LEAST_OPACITY + ((1 - LEAST_OPACITY) * sum) / most);
        fill(cell);
      });
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  drawAxes(context) {
    const { cells, left, cellWidth, cellHeight } = this, { rows, slice } = cells.grid, bottom = rows * cellHeight;
    const label = (/** @type {number} */ column) => `${seconds(cells.timeOf(column * rows))} s`;
    const room = context.measureText(label(cells.columns - 1)).width + LABEL_GAP, step = roundUp(room / cellWidth);
    context.textBaseline = "top";
    for (let column = 0; column < cells.columns; column += step) {
      const x = Math.round(left + column * cellWidth);
      if (x + room - LABEL_GAP > this.canvas.clientWidth) break;
      context.fillRect(x, bottom, 1, AXIS_HEIGHT - 4);
      context.fillText(label(column), x + 3, bottom + 3);
    }
    context.textAlign = "right";
    if (rows > 1) for (const row of [0, rows >> 1]) context.fillText(`+${duration(row * slice)}`, left - 4, row * cellHeight + 1);
  }

  /**
   * A range starts and ends within columns, so its outline has steps.
   * @param {Range} range
   */
  outline({ from, to }) {
    const { rows } = this.cells.grid, path = new Path2D();
    const first = Math.floor(from / rows), last = Math.floor((to - 1) / rows), top = from % rows, end = to - last * rows;
    const corners = first === last ? [[first, top], [first + 1, top], [first + 1, end], [first, end]]
      : [[first, top], [first + 1, top], [first + 1, 0], [last + 1, 0], [last + 1, end], [last, end], [last, rows], [first, rows]];
    for (const [column, row] of corners) path.lineTo(this.left + column * this.cellWidth, Math.max(row * this.cellHeight, 1));
    path.closePath();
    return path;
  }

  /** @param {import("./panel.js").Marks} marks */
  draw({ range, baseline, cursor }) {
    const { canvas, cells } = this, style = getComputedStyle(canvas);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.imageSmoothingEnabled = false;
    context.drawImage(this.image, this.left, 0, cells.columns * this.cellWidth, cells.grid.rows * this.cellHeight);
    context.font = `11px ${style.fontFamily}`;
    context.fillStyle = context.strokeStyle = style.color;
    this.drawAxes(context);
    if (cursor) context.stroke(this.outline(cursor));
    context.lineWidth = 2;
    if (range) context.stroke(this.outline(range));
    context.setLineDash([4, 3]);
    if (baseline) context.stroke(this.outline(baseline));
  }

  /**
   * @param {string} name
   * @param {Range} range
   */
  words(name, range) {
    const { cells } = this;
    return [`${name} ${describeRange(cells, range)} (${duration((range.to - range.from) * cells.grid.slice)}) `, html("code", {}, timeOption(cells, range))];
  }

  /**
   * @param {import("./panel.js").TimelinePanel} panel
   * @param {import("./panel.js").Marks} marks
   */
  selectionWords({ app: { view }, drag, isComparing }, { range, baseline }) {
    const { beforeScale = 1 } = view.info;
    if (!range) return ["Drag to select a range, or press r."];
    if (baseline) return [...this.words("After:", range), ...this.words(" Before:", baseline), beforeScale === 1 || drag ? "" : ` scaled by ${grouped(beforeScale, 4)} to the same length`];
    const hint = isComparing ? " Now select the range to compare it with."
      : drag || view.panes[0].zoom.after ? "" : ` It has no samples${view.totals.after ? " in the frame that is shown; press 0 for the whole profile" : ""}.`;
    return [...this.words("Selected", range), hint];
  }

  /** @param {Range | null} cursor */
  readingWords(cursor) {
    const { cells, heat, matched, info } = this, bound = info.leftOut ? "at least " : "";
    const ofCells = (/** @type {Float64Array} */ sums) => amount(info, cursor ? sums[cursor.from] : largest(sums));
    const matches = matched ? ` ${cursor ? "Matched there:" : "The most that matches in a cell:"} ${bound}${ofCells(matched)}.` : "";
    return `${cells.grid.caption}; ${cursor ? describeRange(cells, cursor) : "the fullest"} has ${ofCells(heat)}.${matches}`;
  }
}
