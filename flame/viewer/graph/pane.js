// One graph on the page: the whole profile, or the callers or callees of a function.
import { mapSides } from "../data/call_tree.js";
import { neighboursOf } from "../data/functions.js";
import { Frame, walk } from "./frame.js";

/** @typedef {import("../data/call_tree.js").WeightedTree} WeightedTree */
/** @typedef {import("../data/call_tree.js").Sum} Sum */

/** Frames under this share of a merged graph do not set the scale of its colours. */
const SMALLEST_SCALED_SHARE = 1e-3;

export class Pane {
  /**
   * @param {Frame} root
   * @param {"" | import("../data/functions.js").Relation} relation
   * @param {import("../data/functions.js").Neighbours | null} neighbours
   */
  constructor(root, relation, neighbours) {
    this.root = root;
    this.zoom = root;
    this.relation = relation;
    this.neighbours = neighbours;
    /** The weight that the full width stands for. */
    this.span = 0;
    /** Of a turned graph, whose growth has only the weights of single stacks, this is the source as it was. */
    this.source = root.growth.source;
    this.colorsByTotal = false;
    this.largestChange = 0;
  }

  /**
   * The weights to tell of a frame. A recursive function's frame is drawn wider than its weight, to hold all of its neighbours.
   * @param {Frame} frame
   * @returns {Sum}
   */
  weightsOf(frame) {
    return frame.parent ? frame : (this.neighbours?.center ?? frame);
  }

  /**
   * The weights that a frame's colour compares, after and before.
   * @param {Frame} frame
   */
  compared(frame) {
    const sum = this.weightsOf(frame);
    return this.colorsByTotal ? [sum.after, sum.before] : [sum.selfAfter, sum.selfBefore];
  }

  /** @param {boolean} byTotal */
  scaleColors(byTotal) {
    const { source: { tree, weights: { after, before } }, merge } = this.root.growth;
    this.colorsByTotal = byTotal || this.relation === "callers";
    if (!before) return;
    let largest = 0;
    if (merge) {
      const least = (this.root.after + this.root.before) * SMALLEST_SCALED_SHARE;
      walk(this.root, (frame) => {
        const [now, then] = this.compared(frame);
        largest = Math.max(largest, Math.abs(now - then));
        return frame.after + frame.before >= least;
      });
    } else {
      const [now, then] = byTotal || tree.reversed ? [after.total, before.total] : [after.own, before.own];
      for (let node = 0; node < now.length; node++)
        if (byTotal || !tree.reversed || !tree.parent[node]) largest = Math.max(largest, Math.abs(now[node] - then[node]));
    }
    this.largestChange = largest;
  }
}

/**
 * @param {WeightedTree} source
 * @param {boolean} mergeSiblings
 */
export function wholePane(source, mergeSiblings) {
  const root = new Frame(source.tree.names[source.tree.name[0]], null, { source, upward: false, merge: mergeSiblings ? "name" : "" });
  root.nodes.push(0);
  root.addTotal(source.weights, 0);
  root.addSelf(source, 0);
  return new Pane(root, "", null);
}

/**
 * The graph from the other end of the stacks than the tree starts with.
 * @param {WeightedTree} source
 */
export function turnedPane(source) {
  const { tree, weights } = source, single = mapSides(weights, (side) => ({ ...side, total: side.own }));
  const root = new Frame(tree.names[tree.name[0]], null, { source: { tree, weights: single }, upward: true, isTurned: true, merge: "name" });
  for (let node = 0; node < tree.isTip.length; node++) if (tree.isTip[node]) root.nodes.push(node);
  root.origins = root.nodes;
  root.addTotal(weights, 0);
  return Object.assign(new Pane(root, "", null), { source });
}

/**
 * The graph of a function's callers or callees, or null if it never ran. Its first row is what foldtop lists.
 * @param {WeightedTree} source
 * @param {string} key
 * @param {import("../data/functions.js").Relation} relation
 */
export function neighbourPane(source, key, relation) {
  const neighbours = neighboursOf(source, key, relation);
  if (!neighbours) return null;
  const { upward, center, outermost, calls } = neighbours;
  const root = new Frame(center.name, null, { source, upward, merge: "function" });
  root.nodes = root.origins = outermost;
  const row = root.makeChildren(calls, calls);
  for (const side of /** @type {const} */ (["after", "before"])) {
    const alone = upward ? 0 : outermost.reduce((sum, node) => sum + (source.weights[side]?.own[node] ?? 0), 0);
    root[side] = Math.max(center[side], row.reduce((sum, frame) => sum + frame[side], alone));
  }
  return new Pane(root, relation, neighbours);
}
