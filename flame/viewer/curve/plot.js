// Draws what a heap holds over time, finds the moment under the pointer, and words what is chosen.
import { cssColor } from "../data/name.js";
import { MATCH_COLOR } from "../graph/colors.js";
import { html } from "../page/dom.js";
import { amount, signed } from "../page/numbers.js";
import { legend } from "../page/page.js";

/** @typedef {import("../timeline/cells.js").Range} Range */
/** @typedef {import("../timeline/panel.js").Marks} Marks */

const [LEFT, RIGHT, TOP, BOTTOM] = [74, 12, 16, 18];
/** No summit is drawn thinner than this, and the pointer finds one from this far away. */
const [LEAST_WIDTH, REACH] = [2, 4];
const UNMATCHED_OPACITY = 0.3;
const LABEL_GAP = 12;

export class CurvePlot {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./points.js").Points} points
   */
  constructor(canvas, points) {
    const { curve, whole: { info } } = points;
    this.canvas = canvas;
    this.points = points;
    this.curve = curve;
    this.info = info;
    this.className = "curve";
    this.home = curve.shown === curve.peak ? "Peak" : "As opened";
    this.legend = html("p", { className: "bands" }, legend({ ...info, legend: curve.bands.map(([color, name]) => [name, color]) }));
    /** By band and point: the weight of the bands up to that one. */
    this.heights = curve.bands.map((_, band) => points.heldBy(points.bands.map((own) => Number(own <= band))));
    this.totals = this.heights[this.heights.length - 1];
    /** @type {Float64Array | null} */
    this.matched = null;
    this.width = this.height = 1;
  }

  /** @param {number} time */
  x(time) {
    return LEFT + (this.width * time) / (this.points.times[this.points.last] || 1);
  }

  /** @param {number} weight */
  y(weight) {
    return TOP + this.height * (1 - weight / this.totals[this.curve.peak]);
  }

  /**
   * @param {Float64Array} heights
   * @param {number} point
   */
  isSummit(heights, point) {
    return (heights[point - 1] ?? 0) <= heights[point] && (heights[point + 1] ?? 0) < heights[point];
  }

  /**
   * The highest summit near the pointer, or else what was held where it is.
   * @param {{ clientX: number }} pointer
   */
  cellAt({ clientX }) {
    const x = clientX - this.canvas.getBoundingClientRect().x, heights = this.matched ?? this.totals;
    const gaps = this.points.times.map((time) => this.x(time) - x);
    let found = Math.max(gaps.filter((gap) => gap <= 0).length - 1, 0);
    if (x < LEFT) return 0;
    if (x > LEFT + this.width + LEAST_WIDTH) return this.points.last;
    if (this.curve.hasSnapshots && gaps[found + 1] < -gaps[found]) found++;
    gaps.forEach((gap, point) => {
      if (Math.abs(gap) <= REACH && this.isSummit(heights, point) && heights[point] > heights[found]) found = point;
    });
    return found;
  }

  /** @param {string} key */
  find(key) {
    return this.points.find(key);
  }

  /** @param {Range} range */
  keyOf(range) {
    return this.points.keyOf(range);
  }

  /** @param {Uint8Array | null} matches */
  paint(matches) {
    this.matched = matches && this.points.heldBy(matches);
  }

  /**
   * The area under some heights, down to the axis.
   * @param {Float64Array} heights
   */
  area(heights) {
    const path = new Path2D(), { times, last } = this.points, base = this.y(0);
    path.moveTo(this.x(times[0]), base);
    times.forEach((time, point) => {
      if (point && !this.curve.hasSnapshots) path.lineTo(this.x(time), this.y(heights[point - 1]));
      path.lineTo(this.x(time), this.y(heights[point]));
    });
    path.lineTo(this.x(times[last]), base);
    times.forEach((time, point) => {
      const top = this.y(heights[point]);
      if (this.isSummit(heights === this.matched ? heights : this.totals, point)) path.rect(this.x(time), top, LEAST_WIDTH, base - top);
    });
    return path;
  }

  /** @param {CanvasRenderingContext2D} context */
  drawAxes(context) {
    context.textAlign = "right";
    for (const [weight, label] of this.curve.levels) {
      context.globalAlpha = 0.2;
      context.fillRect(LEFT, Math.round(this.y(weight)), this.width, 1);
      context.globalAlpha = 1;
      context.fillText(label, LEFT - 4, this.y(weight) + 4);
    }
    context.textAlign = "left";
    let free = 0;
    for (const [time, label] of this.curve.ticks) {
      const x = Math.round(this.x(time)), end = x + 3 + context.measureText(label).width;
      if (x < free || end > this.canvas.clientWidth) continue;
      context.fillRect(x, this.y(0), 1, BOTTOM - 6);
      context.fillText(label, x + 3, this.y(0) + BOTTOM - 5);
      free = end + LABEL_GAP;
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  drawBands(context) {
    for (let band = this.heights.length; band--; ) {
      context.fillStyle = cssColor(this.curve.bands[band][0]);
      context.fill(this.area(this.heights[band]));
    }
    if (!this.matched) return;
    context.save();
    context.globalCompositeOperation = "destination-out";
    context.globalAlpha = 1 - UNMATCHED_OPACITY;
    context.fill(this.area(this.totals));
    context.restore();
    context.fillStyle = MATCH_COLOR;
    context.fill(this.area(this.matched));
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Marks} marks
   */
  drawMarks(context, { range, baseline, cursor }) {
    const { peak } = this.curve, { after, before } = this.points.sides(range, baseline);
    const x = (/** @type {number} */ point) => this.x(this.points.times[point]) + LEAST_WIDTH / 2, isLate = x(peak) > LEFT + this.width / 2;
    context.fill(new Path2D(`M${x(peak)} ${TOP - 1}l-5 -9h10z`));
    context.textAlign = isLate ? "right" : "left";
    context.fillText(this.holding(peak), x(peak) + (isLate ? -8 : 8), TOP - 3);
    if (this.curve.hasSnapshots) this.totals.forEach((total, point) => context.fillRect(x(point) - 2, this.y(total) - 1.5, 3, 3));
    // A line would hide a thin spike, so a moment has a frame around it.
    const frame = (/** @type {number} */ point) => context.strokeRect(Math.round(x(point)) - 3.5, TOP - 0.5, 7, this.height + 1);
    frame(after);
    context.setLineDash([4, 3]);
    if (before >= 0) frame(before);
    context.setLineDash([]);
    context.globalAlpha = 0.4;
    if (cursor) frame(cursor.from);
    context.globalAlpha = 0.12;
    if (before >= 0 && !baseline) context.fillRect(x(before), TOP, x(after) - x(before), this.height);
  }

  /** @param {Marks} marks */
  draw(marks) {
    const { canvas } = this, style = getComputedStyle(canvas);
    this.width = Math.max(canvas.clientWidth - LEFT - RIGHT, 1);
    this.height = Math.max(canvas.clientHeight - TOP - BOTTOM, 1);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${style.fontFamily}`;
    this.drawBands(context);
    context.fillStyle = context.strokeStyle = style.color;
    this.drawAxes(context);
    this.drawMarks(context, marks);
  }

  /** @param {number} point */
  holding(point) {
    return `${amount(this.info, this.totals[point])}${this.curve.points[point].words}`;
  }

  /**
   * @param {string} name
   * @param {number} point
   */
  words(name, point) {
    const option = this.points.option(point);
    return [`${name} ${this.holding(point)} `, option && html("code", {}, option)];
  }

  /**
   * @param {import("../timeline/panel.js").TimelinePanel} panel
   * @param {Marks} marks
   */
  selectionWords({ isComparing }, { range, baseline }) {
    const { after, before } = this.points.sides(range, baseline), growth = this.totals[after] - this.totals[before];
    const hint = isComparing ? " Now choose the moment to compare it with." : range ? "" : " Click a moment, drag over a range, or press r.";
    if (before < 0) return [...this.words("Held:", after), hint];
    return [...this.words("Before:", before), ...this.words(" After:", after), ` Change: ${signed(growth, amount(this.info, growth))}.`, hint];
  }

  /** @param {Range | null} cursor */
  readingWords(cursor) {
    const { matched, info, curve } = this, bound = info.leftOut ? "at least " : "";
    const matches = matched ? ` ${cursor ? "Matched there:" : "The most that matches:"} ${bound}${amount(info, cursor ? matched[cursor.from] : Math.max(...matched))}.` : "";
    return `${curve.caption}${cursor ? `; ${this.holding(cursor.from)}` : ""}.${matches}`;
  }
}
