// The range of time that is shown, its place on the canvas, and times as text. Times are in microseconds.
import { grouped } from "../page/numbers.js";

export const MARGIN = 10;
const SHORTEST_RANGE = 10;
const TICK_PIXELS = 110;

/** @param {number} time */
export function seconds(time, decimals = 6) {
  return (time / 1e6).toFixed(decimals);
}

/** @param {number} length */
export function duration(length) {
  return length >= 1e6 ? `${grouped(length / 1e6, 3)} s` : length >= 1e3 ? `${grouped(length / 1e3, 2)} ms` : `${grouped(length)} \u00b5s`;
}

export class Axis {
  /**
   * @param {number} from
   * @param {number} to
   * @param {number} width In pixels, with the margins.
   */
  constructor(from, to, width) {
    this.from = from;
    this.to = to;
    this.width = width;
    this.scale = Math.max(width - 2 * MARGIN, 1) / (to - from);
  }

  /**
   * A time outside the range is at its edge.
   * @param {number} time
   */
  x(time) {
    return MARGIN + (Math.min(Math.max(time, this.from), this.to) - this.from) * this.scale;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + (x - MARGIN) / this.scale;
  }

  /** Round times, and their labels. */
  get ticks() {
    const least = Math.max(TICK_PIXELS / this.scale, 1), exponent = Math.floor(Math.log10(least));
    const step = 10 ** exponent * ([1, 2, 5].find((factor) => factor * 10 ** exponent >= least) ?? 10);
    const first = Math.ceil(this.from / step), decimals = Math.max(6 - Math.floor(Math.log10(step) + 1e-9), 0);
    return Array.from({ length: Math.max(Math.floor(this.to / step) - first + 1, 0) }, (_, i) => (first + i) * step)
      .map((time) => ({ x: this.x(time), label: `${seconds(time, decimals)} s` }));
  }
}

/**
 * A range as the link has it: two times in seconds, or nothing for the whole chart. One that sticks out is moved inside.
 * @param {{ start: number, end: number }} whole
 * @param {number} from
 * @param {number} to
 */
export function rangeKey({ start, end }, from, to) {
  const length = Math.round(Math.max(to - from, SHORTEST_RANGE)), first = Math.max(Math.min(Math.round(from), end - length), start);
  return length >= end - start ? "" : `${seconds(first)}-${seconds(first + length)}`;
}

/**
 * The part of the chart that a link asks for, or null if there is none.
 * @param {{ start: number, end: number }} whole
 * @param {string} key
 */
export function parseRange({ start, end }, key) {
  const [first, last] = key.split(/[-,]/).map((text) => Math.round(Number(text) * 1e6));
  const from = Math.max(first, start), to = Math.min(last, end);
  return from < to ? [from, to] : null;
}
