// The moments of a heap that its curve has, their names in a link, and what was held at each.
import { Cells } from "../timeline/cells.js";
import { between } from "../timeline/ranges.js";
import { reweigh } from "../timeline/selection.js";

/** @typedef {import("../timeline/cells.js").Range} Range */
/** @typedef {import("../data/unpack.js").Profile} Profile */

/**
 * What flame/svg/viewer_data.c says of a curve.
 * @typedef {{ time: string, words: string, isPassing: number }} Point
 * @typedef {import("../data/unpack.js").Grid & Record<"peak" | "shown" | "hasSnapshots" | "isInSeconds", number> &
 *   Record<"levels" | "ticks" | "bands", [number, string][]> & { points: Point[] }} Curve
 */

export class Points {
  /**
   * @param {string} text
   * @param {Profile} whole
   */
  constructor(text, whole) {
    this.whole = whole;
    this.curve = /** @type {Curve} */ (whole.info.timeline);
    /** Each has the changes from the point before. */
    this.cells = new Cells(text, whole.info);
    this.cells.weights = this.cells.weights.map((code) => (code % 2 ? (1 - code) / 2 : code / 2));
    /** By stack. */
    this.bands = Uint8Array.from(this.cells.nodes, () => this.cells.rest.number());
    this.times = this.curve.points.map((point) => Number(point.time));
    this.last = this.times.length - 1;
    this.keys = this.curve.points.map(({ time, isPassing }) => time.replace(/\.?0*$/, "") + (isPassing ? "high" : ""));
    this.keys[this.last] = "end";
    this.keys[this.curve.peak] = "peak";
    if (!this.curve.hasSnapshots) this.keys[0] = "start";
  }

  /**
   * By point, what some stacks hold.
   * @param {Uint8Array} chosen By stack.
   */
  heldBy(chosen) {
    let sum = 0;
    return this.cells.byCell(chosen).map((change) => (sum += change));
  }

  /**
   * The option that gives the same moment in other programs, if one does.
   * @param {number} point
   */
  option(point) {
    const key = this.keys[point];
    if (key === "peak" || key === "end") return `--at ${key}`;
    return this.curve.isInSeconds && key !== "start" && !this.curve.points[point].isPassing ? `--at +${key}` : "";
  }

  /** @param {Range | null} range */
  keyOf(range) {
    return range ? [...new Set([range.from, range.to - 1])].map((point) => this.keys[point]).join("-") : "";
  }

  /**
   * A time that is no point's stands for the last point before it.
   * @param {string} key
   */
  find(key) {
    const ends = key.split("-").map((end) => {
      if (this.keys.includes(end)) return this.keys.indexOf(end);
      if (end === "start" || end === "end") return end === "end" ? this.last : 0;
      return /^[\d.]+$/.test(end) ? this.times.filter((time) => time <= Number(end)).length - 1 : -1;
    });
    return ends.length > 2 || ends.includes(-1) ? null : between(ends[0], ends[ends.length - 1]);
  }

  /**
   * The point that a selection shows, and the one that it is compared with, or -1.
   * @param {Range | null} range
   * @param {Range | null} baseline
   */
  sides(range, baseline) {
    if (!range) return { after: this.curve.shown, before: -1 };
    return { after: range.to - 1, before: baseline ? baseline.to - 1 : range.from < range.to - 1 ? range.from : -1 };
  }

  /**
   * Moves the state's times to points, and returns what they select.
   * @param {import("../state.js").State} state
   * @param {string[]} missing Gets what the state asks for in vain.
   * @returns {Profile}
   */
  narrow(state, missing) {
    const { whole, cells, curve } = this, range = this.find(state.range), baseline = range && this.find(state.baseline);
    if ((state.range && !range) || (state.baseline && !baseline)) missing.push("the time that it selects");
    state.range = this.keyOf(range);
    state.baseline = this.keyOf(baseline);
    if (!range) return whole;
    const { after, before } = this.sides(range, baseline), held = (/** @type {number} */ point) => cells.byStack({ from: 0, to: point + 1 });
    const profile = reweigh(whole, cells, held(after), before < 0 ? undefined : held(before));
    // A title that was given names no moment, and stays.
    const { title } = whole.info, opening = curve.points[curve.shown].words;
    const words = `${curve.points[after].words}${before < 0 ? "" : `, against${curve.points[before].words.replace(/^ at/, "")}`}`;
    if (title.endsWith(opening)) profile.info.title = title.slice(0, -opening.length) + words;
    return profile;
  }
}
