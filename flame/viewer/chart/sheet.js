// Lays the lanes out one below the other, and draws the rows that are in sight.
import { TYPICAL_NAME, fitLabel } from "../graph/canvas.js";
import { MATCH_COLOR, inkOn } from "../graph/colors.js";
import { MARGIN } from "./axis.js";
import { countRows, findBlocks } from "./blocks.js";
import { prepare } from "./ruler.js";

/** @typedef {import("./lanes.js").Frame} Frame */
/** @typedef {import("./blocks.js").Block} Block */
/**
 * A lane's place on the sheet. BLOCKS has the rows that have been in sight.
 * @typedef {{ lane: import("./lanes.js").Lane, segments: number[], top: number, rows: number, allRows: number, blocks: Block[][] }} Strip
 */

const CELL_PIXELS = 4;
const FEW_ROWS = 60;
const HEADING_HEIGHT = 22;
const ROWS_AT_ONCE = 32;
const LABEL_INDENT = 3;
const GREY = "#a09890";

export class Sheet {
  /**
   * @param {HTMLElement} scroller Holds a sheet as high as the lanes, which holds the canvas.
   * @param {import("./stage.js").ChartStage} chart
   */
  constructor(scroller, chart) {
    this.scroller = scroller;
    this.sheet = /** @type {HTMLElement} */ (scroller.firstElementChild);
    this.canvas = /** @type {HTMLCanvasElement} */ (this.sheet.firstElementChild);
    this.chart = chart;
    this.row = chart.view.info.rowHeight;
    /** @type {Strip[]} */
    this.strips = [];
    this.thin = 0;
    this.letterWidth = 0;
    this.ink = "";
  }

  /** Lanes grow and shrink with the range. The one under the pointer, or else at the top, stays where it is. */
  measure() {
    const { lanes, axis, collapsed, selected, pointer } = this.chart, { scroller } = this;
    const held = this.stripAt(scroller.scrollTop + (pointer?.y ?? 0)), offset = scroller.scrollTop - (held?.top ?? 0);
    this.thin = CELL_PIXELS / axis.scale;
    const counts = lanes.all.map((lane) => {
      const segments = lanes.within(lane, axis.from, axis.to);
      return { lane, segments, ...countRows(lanes, segments, this.thin) };
    });
    const areFew = counts.reduce((sum, { all }) => sum + all, 0) <= FEW_ROWS;
    let top = 0;
    this.strips = counts.map(({ lane, segments, all, worthy }) => {
      const needed = Math.max(areFew ? all : worthy, selected?.lane === lane ? Math.min(selected.row + 1, all) : 0);
      const strip = { lane, segments, top, rows: collapsed.has(lane.position) ? Math.min(all, 1) : needed, allRows: all, blocks: [] };
      top += HEADING_HEIGHT + strip.rows * this.row;
      return strip;
    });
    this.sheet.style.height = `max(${top + 4}px, 100%)`;
    const kept = held && this.strips[held.lane.position];
    if (kept) scroller.scrollTop = kept.top + Math.min(offset, kept.rows * this.row);
  }

  /** @param {number} y */
  stripAt(y) {
    return this.strips.find((strip) => y < this.top(strip, strip.rows));
  }

  /**
   * @param {Strip} strip
   * @param {number} row
   */
  top(strip, row) {
    return strip.top + HEADING_HEIGHT + row * this.row;
  }

  /**
   * @param {Strip} strip
   * @param {number} row
   */
  blocksOf(strip, row) {
    if (!strip.blocks[row]) {
      const first = row - (row % ROWS_AT_ONCE), end = Math.min(first + ROWS_AT_ONCE, strip.rows);
      findBlocks(this.chart.lanes, strip.segments, this.thin, first, end).forEach((blocks, i) => (strip.blocks[first + i] = blocks));
    }
    return strip.blocks[row];
  }

  /**
   * What is at a point of the canvas. The row of a lane's heading is negative.
   * @param {{ x: number, y: number }} point
   */
  find({ x, y }) {
    const { axis } = this.chart, down = y + this.scroller.scrollTop, strip = this.stripAt(down);
    if (!strip) return null;
    const row = Math.floor((down - this.top(strip, 0)) / this.row), blocks = row < 0 ? [] : this.blocksOf(strip, row);
    const near = (/** @type {number} */ slack) => blocks.find(({ start, end }) => x >= axis.x(start) - slack && x < axis.x(end) + slack);
    return { lane: strip.lane, row, block: near(0) ?? near(2) };
  }

  /**
   * Scrolls to the next lane that has something in the range.
   * @param {number} step
   */
  turn(step) {
    const { scrollTop } = this.scroller, tops = this.strips.filter((strip) => strip.allRows).map((strip) => strip.top);
    this.scroller.scrollTop = (step > 0 ? tops.find((top) => top > scrollTop + 1) : tops.reverse().find((top) => top < scrollTop - 1)) ?? scrollTop;
  }

  /** @param {Frame} frame */
  reveal({ lane, row }) {
    const { clientHeight, scrollTop } = this.scroller, top = this.top(this.strips[lane.position], row);
    if (top < scrollTop + HEADING_HEIGHT || top + this.row > scrollTop + clientHeight) this.scroller.scrollTop = top - clientHeight / 2;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Block} block
   * @param {number} y
   */
  drawBlock(context, block, y) {
    const { axis, lanes, matches } = this.chart, name = lanes.tree.names[block.name], isMerged = block.frames > 1;
    const x = axis.x(block.start), width = Math.max(axis.x(block.end) - x, 1);
    // Read back, any colour has the form #rrggbb.
    context.fillStyle = matches?.names.has(name) ? MATCH_COLOR : ((this.chart.view.colorsByPackage ? name?.packageColor : name?.color) ?? GREY);
    const color = String(context.fillStyle);
    context.globalAlpha = (isMerged ? 0.8 : 1) * (0.3 + 0.7 * block.fullness);
    context.fillRect(x, y, width > 3 && !isMerged ? width - 0.5 : width, Math.max(this.row - 1, 1));
    const isPale = context.globalAlpha < 0.6;
    context.globalAlpha = 1;
    const widest = width - 2 * LABEL_INDENT, room = Math.floor(widest / this.letterWidth) - Number(isMerged);
    if (room < 3 || !name) return;
    context.fillStyle = isPale ? this.ink : inkOn(color);
    context.fillText(`${isMerged ? "~" : ""}${fitLabel(name.labels, room)}`, x + LABEL_INDENT, y + this.row / 2, widest);
  }

  /**
   * Marks the matches along a lane's heading, and in their rows those that no block shows.
   * @param {CanvasRenderingContext2D} context
   * @param {Strip} strip
   * @param {number} headingTop
   */
  markMatches(context, strip, headingTop) {
    const { axis, lanes, matches } = this.chart, reached = new Float64Array(strip.rows + 1);
    if (!matches) return;
    context.fillStyle = MATCH_COLOR;
    for (let [at, end] = strip.segments; at < end; at++) {
      const node = matches.nodeIn(at), first = at, row = lanes.depths[node] - 1;
      if (!node) continue;
      while (at + 1 < end && lanes.follows(at + 1) && matches.nodeIn(at + 1) === node) at++;
      const x = axis.x(lanes.starts[first]), right = Math.max(axis.x(lanes.ends[at]), x + 1), y = this.top(strip, row);
      if (right > reached[strip.rows] + 0.5) context.fillRect(x, headingTop + HEADING_HEIGHT - 4, (reached[strip.rows] = right) - x, 3);
      const isMarked = row < strip.rows && right - x < CELL_PIXELS && right > reached[row] + 0.5 && y >= headingTop + HEADING_HEIGHT;
      if (isMarked) context.fillRect(x, y, (reached[row] = right) - x, this.row - 1);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Strip} strip
   * @param {CSSStyleDeclaration} style
   */
  drawStrip(context, strip, style) {
    const { scrollTop, clientHeight } = this.scroller, { axis, collapsed } = this.chart;
    const first = Math.max(Math.floor((scrollTop - this.top(strip, 0)) / this.row), 0);
    for (let row = first; row < strip.rows && this.top(strip, row) < scrollTop + clientHeight; row++) {
      for (const block of this.blocksOf(strip, row)) this.drawBlock(context, block, this.top(strip, row));
    }
    // The heading stays in sight for as long as its lane does.
    const top = Math.min(Math.max(strip.top, scrollTop), strip.top + strip.rows * this.row);
    const isCollapsed = collapsed.has(strip.lane.position), hidden = strip.allRows - strip.rows;
    const remark = !strip.allRows ? "; nothing in this range" : hidden && !isCollapsed ? `; zoom in for ${hidden} more row${hidden > 1 ? "s" : ""}` : "";
    context.fillStyle = style.getPropertyValue("--panel");
    context.fillRect(0, top + 2, axis.width, HEADING_HEIGHT - 3);
    context.fillStyle = strip.allRows ? style.color : style.getPropertyValue("--faint");
    context.fillText(`${isCollapsed ? "\u25b8" : "\u25be"} ${strip.lane.name}${remark}`, MARGIN, top + HEADING_HEIGHT / 2);
    this.markMatches(context, strip, top);
  }

  draw() {
    const { axis, lanes, font, selected, hovered, band } = this.chart, { scrollTop, clientHeight } = this.scroller;
    const context = prepare(this.canvas, axis.width, clientHeight, font), style = getComputedStyle(this.scroller);
    this.letterWidth ||= context.measureText(TYPICAL_NAME).width / TYPICAL_NAME.length;
    this.ink = style.color;
    context.fillStyle = "#8883";
    for (const { x } of axis.ticks) context.fillRect(Math.round(x), 0, 1, clientHeight);
    context.translate(0, -scrollTop);
    for (const strip of this.strips) {
      if (strip.top < scrollTop + clientHeight && this.top(strip, strip.rows) > scrollTop) this.drawStrip(context, strip, style);
    }
    context.strokeStyle = style.color;
    context.lineWidth = 1.5;
    for (const frame of [selected, hovered]) {
      const strip = frame && this.strips[frame.lane.position];
      if (!strip || frame.row >= strip.rows || lanes.ends[frame.last] < axis.from || lanes.starts[frame.first] > axis.to) continue;
      const x = axis.x(lanes.starts[frame.first]);
      context.strokeRect(x, this.top(strip, frame.row), Math.max(axis.x(lanes.ends[frame.last]) - x - 0.5, 1), this.row - 1);
    }
    context.fillStyle = "#48f4";
    if (band) context.fillRect(axis.x(band[0]), scrollTop, axis.x(band[1]) - axis.x(band[0]), clientHeight);
  }
}
