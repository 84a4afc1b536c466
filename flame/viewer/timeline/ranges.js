// Times and ranges of cells as text: for people, for the link, and for `fold --time`.
import { grouped } from "../page/numbers.js";

/** @typedef {import("./cells.js").Cells} Cells */
/** @typedef {import("./cells.js").Range} Range */

const SECOND = 1e6;

/** @param {number} time In microseconds. */
function withSixDecimals(time) {
  return `${Math.floor(time / SECOND)}.${String(time % SECOND).padStart(6, "0")}`;
}

/** @param {number} time In microseconds. */
export function seconds(time) {
  return withSixDecimals(time).replace(/\.?0*$/, "");
}

/** @param {number} length In microseconds. */
export function duration(length) {
  return length < SECOND ? `${grouped(length / 1000, 3)} ms` : `${seconds(length)} s`;
}

/**
 * The range that holds two cells and those between them.
 * @param {number} one
 * @param {number} other
 * @returns {Range}
 */
export function between(one, other) {
  return { from: Math.min(one, other), to: Math.max(one, other) + 1 };
}

/**
 * @param {Cells} cells
 * @param {Range} range
 */
export function describeRange(cells, { from, to }) {
  return `${seconds(cells.timeOf(from))}\u2013${seconds(cells.timeOf(to))} s`;
}

/**
 * A link has seconds, so that it can be typed, and fits another graph of the same recording.
 * @param {Cells} cells
 * @param {Range | null} range
 */
export function rangeKey(cells, range) {
  return range ? `${seconds(cells.timeOf(range.from))}-${seconds(cells.timeOf(range.to))}` : "";
}

/**
 * The cells that the range of a link touches, or null if there are none.
 * @param {Cells} cells
 * @param {string} key
 * @returns {Range | null}
 */
export function findRange({ grid }, key) {
  const [start, end] = (key.match(/^([\d.]+)-([\d.]+)$/) ?? []).slice(1).map((text) => (Math.round(Number(text) * SECOND) - grid.start) / grid.slice);
  const from = Math.max(Math.floor(start), 0), to = Math.min(Math.ceil(end), grid.cells);
  return start < end && from < to ? { from, to } : null;
}

/**
 * --time includes its end, so that must be a nanosecond early to leave out the next cell's samples.
 * @param {Cells} cells
 * @param {Range} range
 */
export function timeOption(cells, { from, to }) {
  return `--time +${seconds(cells.timeOf(from))},+${withSixDecimals(cells.timeOf(to) - 1)}999`;
}
