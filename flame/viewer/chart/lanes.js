// The lanes that flame/chart/chart_data.c embeds. Times are in microseconds.

/**
 * @typedef {object} Lane
 * @property {number} position
 * @property {string} name
 * @property {boolean} isMixed It holds samples of several threads.
 * @property {number} first Its segments, END not included.
 * @property {number} end
 */

/**
 * @typedef {object} Frame
 * @property {Lane} lane
 * @property {number} node
 * @property {number} row
 * @property {number} first Its segments, LAST included.
 * @property {number} last
 */

/**
 * The first position from LOW on whose value is over LIMIT, or else HIGH.
 * @param {Float64Array} values
 * @param {number} low
 * @param {number} high
 * @param {number} limit
 */
function firstOver(values, low, high, limit) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] > limit) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class Lanes {
  /**
   * @param {import("../data/call_tree.js").CallTree} tree
   * @param {Int32Array} nodeOfStack
   * @param {Awaited<ReturnType<typeof import("../data/unpack.js").readerOf>>} reader
   */
  constructor(tree, nodeOfStack, reader) {
    /** @type {{ caveats: string, slice: number, lanes: [string, number, boolean][] }} */
    const { caveats, slice, lanes } = JSON.parse(reader.text(1));
    let count = 0;
    this.tree = tree;
    this.caveats = caveats.split("\n").filter(Boolean).map((line) => `${line[0].toUpperCase()}${line.slice(1)}.`);
    this.slice = slice;
    /** @type {Lane[]} */
    this.all = lanes.map(([name, size, isMixed], position) => ({ position, name, isMixed, first: count, end: (count += size) }));
    const parts = reader.number();
    /** These are by segment. */
    this.starts = new Float64Array(count).map(() => reader.number());
    this.ends = new Float64Array(count);
    this.weightsBefore = new Float64Array(count + 1);
    this.coveredBefore = new Float64Array(count + 1);
    this.embeddedNodes = new Int32Array(count);
    /** Those of the tree that is shown, or 0 for a stack that is not. */
    this.nodes = this.embeddedNodes;
    this.isWait = new Uint8Array(count);
    this.start = Infinity;
    this.end = 0;
    /** A gap up to this long is too thin to draw at the present scale, and does not end a frame. */
    this.unseenGap = 0;
    for (const { first, end } of this.all) {
      for (let at = first, time = 0; at < end; at++) this.ends[at] = time = (this.starts[at] += time) + reader.number();
      this.start = Math.min(this.start, this.starts[first]);
      this.end = Math.max(this.end, this.ends[end - 1], this.start + 1);
    }
    for (let at = 0; at < count; at++) this.weightsBefore[at + 1] = this.weightsBefore[at] + reader.number() / parts;
    for (let at = 0; at < count; at++) {
      const code = reader.number();
      this.embeddedNodes[at] = nodeOfStack[code >>> 1];
      this.isWait[at] = code & 1;
      this.coveredBefore[at + 1] = this.coveredBefore[at] + this.ends[at] - this.starts[at];
    }
    /** By node: the frames of its stack. */
    this.depths = new Int32Array(0);
  }

  /**
   * @param {import("../data/call_tree.js").CallTree} tree The embedded one, or a copy without some functions.
   * @param {Uint8Array[]} choices By node of that tree. A stack is shown if all of them have it.
   */
  choose(tree, choices) {
    this.tree = tree;
    this.nodes = this.embeddedNodes.map((node) => tree.copies?.[node] ?? node);
    for (const stacks of choices) this.nodes = this.nodes.map((node) => node * stacks[node]);
    this.depths = new Int32Array(tree.name.length);
    for (let node = 1; node < tree.name.length; node++) this.depths[node] = this.depths[tree.parent[node]] + 1;
  }

  /**
   * The segments of a lane that reach into a range, as a first and an end.
   * @param {Lane} lane
   * @param {number} from
   * @param {number} to
   */
  within({ first, end }, from, to) {
    return [firstOver(this.ends, first, end, from), firstOver(this.starts, first, end, to - 1e-3)];
  }

  /**
   * Whether a segment starts where the one before it ends, as far as can be seen.
   * @param {number} at
   */
  follows(at) {
    return this.starts[at] - this.ends[at - 1] <= this.unseenGap;
  }

  /**
   * Whether a segment's stack passes through a node.
   * @param {number} at
   * @param {number} node
   */
  passes(at, node) {
    return this.nodes[at] >= node && this.nodes[at] < this.tree.end[node];
  }

  /**
   * The whole frame in a row of a segment, or null if its stack is not that deep.
   * @param {Lane} lane
   * @param {number} at
   * @param {number} row
   * @returns {Frame | null}
   */
  frameOf(lane, at, row) {
    let node = this.nodes[at], first = at, last = at;
    if (row < 0 || this.depths[node] <= row) return null;
    while (this.depths[node] > row + 1) node = this.tree.parent[node];
    while (first > lane.first && this.follows(first) && this.passes(first - 1, node)) first--;
    while (last + 1 < lane.end && this.follows(last + 1) && this.passes(last + 1, node)) last++;
    return { lane, node, row, first, last };
  }

  /** @param {Frame} frame */
  lengthOf({ first, last }) {
    return this.ends[last] - this.starts[first];
  }

  /** @param {Frame} frame */
  longestGap({ first, last }) {
    let gap = 0;
    for (let at = first; at < last; at++) gap = Math.max(gap, this.starts[at + 1] - this.ends[at]);
    return gap;
  }

  /**
   * Where a frame is in a list, which may have been made at another scale.
   * @param {Frame | null} frame
   * @param {Frame[]} frames
   */
  positionOf(frame, frames) {
    return frame ? frames.findIndex(({ row, first, last }) => row === frame.row && first <= frame.last && last >= frame.first) : -1;
  }

  /**
   * The next frame in the same row, to one side.
   * @param {Frame} frame
   * @param {number} step
   */
  beside({ lane, row, first, last }, step) {
    for (let at = step > 0 ? last + 1 : first - 1; at >= lane.first && at < lane.end; at += step) {
      const frame = this.frameOf(lane, at, row);
      if (frame) return frame;
    }
    return null;
  }

  /**
   * The longest frame in a row, among those that reach into a range.
   * @param {Lane} lane
   * @param {number} row
   * @param {number} from
   * @param {number} to
   */
  longest(lane, row, from, to) {
    let best = null;
    for (let [at, end] = this.within(lane, from, to); at < end; at++) {
      const frame = this.frameOf(lane, at, row);
      if (frame && (!best || this.lengthOf(frame) > this.lengthOf(best))) best = frame;
      at = frame?.last ?? at;
    }
    return best;
  }
}
