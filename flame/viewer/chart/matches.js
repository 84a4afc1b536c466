// Where in time a search's matches are.
import { Hits } from "../data/search.js";

/** @typedef {import("./lanes.js").Frame} Frame */

export class Matches {
  /**
   * @param {import("./lanes.js").Lanes} lanes
   * @param {Hits["names"]} names
   */
  constructor(lanes, names) {
    const { tree } = lanes, hits = new Hits(tree, names);
    this.lanes = lanes;
    this.names = hits.names;
    /** By node: the outermost match in its stack, or 0. */
    this.outermost = new Int32Array(tree.name.length);
    hits.forOutermost(0, (node) => this.outermost.fill(node, node, tree.end[node]));
    /** @type {{ axis: unknown, frames: Frame[] }} */
    this.listed = { axis: null, frames: [] };
  }

  /** @param {number} at A segment. */
  nodeIn(at) {
    return this.outermost[this.lanes.nodes[at]];
  }

  /**
   * The frames in a range that match and are under no other match, from the longest down.
   * @param {import("./axis.js").Axis} axis
   */
  framesIn(axis) {
    if (axis === this.listed.axis) return this.listed.frames;
    const { lanes } = this, frames = [];
    for (const lane of lanes.all) {
      for (let [at, end] = lanes.within(lane, axis.from, axis.to); at < end; at++) {
        const frame = lanes.frameOf(lane, at, lanes.depths[this.nodeIn(at)] - 1);
        if (frame) frames.push(frame);
        at = frame?.last ?? at;
      }
    }
    this.listed = { axis, frames: frames.sort((a, b) => lanes.lengthOf(b) - lanes.lengthOf(a)) };
    return frames;
  }

  /**
   * The weight that matches in a range, and all the weight there. A segment that the range cuts counts in part.
   * @param {number} from
   * @param {number} to
   * @param {boolean} isZoomed Only the stacks that are shown count.
   */
  weigh(from, to, isZoomed) {
    const { starts, ends, weightsBefore, nodes, all } = this.lanes;
    let matched = 0, total = 0;
    for (const lane of all) {
      for (let [at, end] = this.lanes.within(lane, from - 1e-3, to); at < end; at++) {
        const length = ends[at] - starts[at], share = length ? (Math.min(ends[at], to) - Math.max(starts[at], from)) / length : 1;
        const weight = (weightsBefore[at + 1] - weightsBefore[at]) * share;
        if (nodes[at] || !isZoomed) total += weight;
        if (this.nodeIn(at)) matched += weight;
      }
    }
    return { matched, total };
  }
}
