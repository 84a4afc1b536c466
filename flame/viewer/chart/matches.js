// Where in time a search's matches are.
import { Hits, findNames } from "../data/search.js";

/** @typedef {import("./lanes.js").Frame} Frame */

export class Matches {
  /**
   * Throws if the text is no valid search.
   * @param {import("./lanes.js").Lanes} lanes
   * @param {string} text
   * @param {boolean} ignoreCase
   */
  constructor(lanes, text, ignoreCase) {
    const { tree } = lanes, hits = new Hits(tree, findNames(tree.names, text, ignoreCase));
    this.lanes = lanes;
    this.names = hits.names;
    /** By node: the outermost match in its stack, or 0. */
    this.outermost = new Int32Array(tree.name.length);
    hits.forOutermost(0, (node) => this.outermost.fill(node, node, tree.end[node]));
    /** @type {Frame[] | null} */
    this.sorted = null;
  }

  /** @param {number} at A segment. */
  nodeIn(at) {
    return this.outermost[this.lanes.nodes[at]];
  }

  /** The frames that match and are under no other match, from the longest down. */
  get frames() {
    if (this.sorted) return this.sorted;
    const { lanes } = this, frames = [];
    for (const lane of lanes.all) {
      for (let at = lane.first; at < lane.end; at++) {
        const frame = lanes.frameOf(lane, at, lanes.depths[this.nodeIn(at)] - 1);
        if (frame) frames.push(frame);
        at = frame?.last ?? at;
      }
    }
    return (this.sorted = frames.sort((a, b) => lanes.lengthOf(b) - lanes.lengthOf(a)));
  }

  /**
   * The weight that matches in a range, and all the weight there. A segment that the range cuts counts in part.
   * @param {number} from
   * @param {number} to
   */
  weigh(from, to) {
    const { starts, ends, weightsBefore, all } = this.lanes;
    let matched = 0, total = 0;
    for (const lane of all) {
      for (let [at, end] = this.lanes.within(lane, from - 1e-3, to); at < end; at++) {
        const length = ends[at] - starts[at], share = length ? (Math.min(ends[at], to) - Math.max(starts[at], from)) / length : 1;
        const weight = (weightsBefore[at + 1] - weightsBefore[at]) * share;
        total += weight;
        if (this.nodeIn(at)) matched += weight;
      }
    }
    return { matched, total };
  }
}
