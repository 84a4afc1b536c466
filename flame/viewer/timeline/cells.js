// The weight of each stack in each cell of time, from the form that flame/svg/timeline_data.h describes.
// Times are microseconds, and weights are in the unit of the embedded data.
import { Digits } from "../data/digits.js";

/** @typedef {{ from: number, to: number }} Range Of cells, TO not included. */

export class Cells {
  /**
   * @param {string} text
   * @param {import("../data/unpack.js").Description} info
   */
  constructor(text, info) {
    const digits = new Digits(text), grid = /** @type {import("../data/unpack.js").Grid} */ (info.timeline);
    this.grid = grid;
    this.columns = Math.ceil(grid.cells / grid.rows);
    /** What a microsecond of waiting weighs. */
    this.waitWeight = Math.round(1 / info.unit);
    /** By stack: the node at which it ends, and whether --detail has left out frames beyond that. */
    this.nodes = new Int32Array(info.stacks);
    this.isCut = new Uint8Array(info.stacks);
    /** By stack: whether it adds to the heat. The waits of a wall-clock profile do not. */
    this.isWarm = new Uint8Array(info.stacks);
    /** By cell: where its entries start. */
    this.firstEntries = new Int32Array(grid.cells + 1);
    /** By entry. Each takes at least one character. */
    this.stacks = new Int32Array(text.length);
    this.weights = new Float64Array(text.length);
    /**
     * The stack, start and end of each wait that lies in several cells. They count from the first cell's start.
     * @type {number[]}
     */
    this.waits = [];
    this.readNodes(digits);
    this.readEntries(digits);
    /** What follows the cells. */
    this.rest = digits;
  }

  readWaits() {
    const { rest } = this;
    for (let start = 0; rest.at < rest.codes.length; ) this.waits.push(rest.number(), (start += rest.number()), start + rest.number());
  }

  /** @param {Digits} digits */
  readNodes(digits) {
    for (let stack = 0, node = 0; stack < this.nodes.length; stack++) {
      const code = digits.number(), step = Math.floor(code / 8);
      this.nodes[stack] = node += code & 4 ? -step : step;
      this.isWarm[stack] = code & 2 ? 0 : 1;
      this.isCut[stack] = code & 1;
    }
  }

  /** @param {Digits} digits */
  readEntries(digits) {
    for (let cell = 0, entry = 0, weight = 0; cell < this.grid.cells; cell++) {
      const end = entry + digits.number();
      for (let stack = 0; entry < end; entry++) {
        const code = digits.number();
        if (code & 1) weight = digits.number();
        this.stacks[entry] = stack += code >>> 1;
        this.weights[entry] = weight;
      }
      this.firstEntries[cell + 1] = end;
    }
  }

  /**
   * When a cell starts, from the recording's first sample.
   * @param {number} cell
   */
  timeOf(cell) {
    return this.grid.start + cell * this.grid.slice;
  }

  /**
   * Each stack's weight in a range.
   * @param {Range} range
   */
  byStack({ from, to }) {
    const { stacks, weights, waits, grid: { slice } } = this, sums = new Float64Array(this.nodes.length);
    for (let entry = this.firstEntries[from]; entry < this.firstEntries[to]; entry++) sums[stacks[entry]] += weights[entry];
    for (let at = 0; at < waits.length; at += 3)
      sums[waits[at]] += Math.max(Math.min(waits[at + 2], to * slice) - Math.max(waits[at + 1], from * slice), 0) * this.waitWeight;
    return sums;
  }

  /**
   * Each cell's weight.
   * @param {Uint8Array} chosen By stack: whether it counts.
   */
  byCell(chosen) {
    const { stacks, weights, waits, firstEntries, waitWeight, grid: { slice, cells } } = this;
    const sums = new Float64Array(cells), changes = new Int32Array(cells);
    for (let at = 0; at < waits.length; at += 3) {
      if (!chosen[waits[at]]) continue;
      const start = waits[at + 1], end = waits[at + 2], first = Math.floor(start / slice), last = Math.floor((end - 1) / slice);
      sums[first] += ((first + 1) * slice - start) * waitWeight;
      sums[last] += (end - last * slice) * waitWeight;
      changes[first + 1]++;
      changes[last]--;
    }
    for (let cell = 0, waiting = 0; cell < cells; cell++) {
      sums[cell] += (waiting += changes[cell]) * slice * waitWeight;
      for (let entry = firstEntries[cell]; entry < firstEntries[cell + 1]; entry++) if (chosen[stacks[entry]]) sums[cell] += weights[entry];
    }
    return sums;
  }
}
