// The boxes of a graph. Most are never in sight, so each is made when it is first asked for.
// Stacks can be very deep, so nothing here recurses.
import { Sum } from "../data/call_tree.js";
import { functionIds } from "../data/functions.js";
import { functionOf } from "../data/tiers.js";

/** @typedef {"after" | "before" | "both"} Width */
/** @typedef {{ width: Width, order: "name" | "weight" | "time" }} Layout */

/**
 * How frames grow from the nodes of a call tree.
 * @typedef {object} Growth
 * @property {import("../data/call_tree.js").WeightedTree} source
 * @property {boolean} upward A frame's children are its nodes' parents.
 * @property {boolean} [isTurned] It is upward, and the root's children are the nodes at which stacks end.
 * @property {"" | "name" | "function"} merge Which siblings become one frame.
 */

export class Frame extends Sum {
  /**
   * @param {import("../data/name.js").Name} name
   * @param {Frame | null} parent
   * @param {Growth} growth
   */
  constructor(name, parent, growth) {
    super();
    this.name = name;
    this.parent = parent;
    this.growth = growth;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** Its place among its siblings as they were made, which no weight or layout changes. */
    this.index = 0;
    /** @type {number[]} */
    this.nodes = [];
    /**
     * For each of those nodes, the node whose stacks it stands for. They differ only if the growth is upward.
     * @type {number[]}
     */
    this.origins = growth.upward ? [] : this.nodes;
    /** @type {Frame[] | null} */
    this.made = null;
    /** @type {Layout | null} */
    this.layout = null;
    this.x = 0;
    this.width = 0;
  }

  /** From left to right. */
  get children() {
    const made = this.made ?? this.makeChildren(this.growth.upward ? this.nodes : childNodes(this), this.origins);
    if (this.layout && made.length && made[0].layout !== this.layout) placeChildren(this, made, this.layout);
    return made;
  }

  /**
   * @param {number[]} steps The children's nodes or, if the growth is upward, nodes whose parents they are.
   * @param {number[]} origins Of each step upward.
   */
  makeChildren(steps, origins) {
    const { source, upward, isTurned, merge } = this.growth, { tree } = source, climbs = upward && (this.parent || !isTurned);
    const keys = merge === "function" ? functionIds(tree) : tree.name;
    /** @type {Map<number, Frame> | null} */
    const known = merge && steps.length > 1 ? new Map() : null;
    /** @type {Frame[]} */
    const made = [];
    steps.forEach((step, i) => {
      const node = climbs ? tree.parent[step] : step, origin = upward ? origins[i] : step;
      if (!node) return;
      let child = known?.get(keys[node]);
      if (!child) {
        child = new Frame(tree.names[tree.name[node]], this, this.growth);
        child.index = made.push(child) - 1;
        known?.set(keys[node], child);
      }
            if (child.name.tag === "i") child.name = tree.names[tree.name[node]];
      if (merge === "function") child.name = functionOf(child.name);
      child.nodes.push(node);
      if (upward) child.origins.push(origin);
      child.addTotal(source.weights, origin);
      child.addSelf(source, node, origin);
    });
    return (this.made = made);
  }
}

/** @param {Frame} frame */
function childNodes({ nodes, growth }) {
  const { end } = growth.source.tree, children = [];
  for (const node of nodes) for (let child = node + 1; child < end[node]; child = end[child]) children.push(child);
  return children;
}

/**
 * Visits parents first, from left to right. Returning false skips a frame's children.
 * @param {Frame} root
 * @param {(frame: Frame) => boolean | void} visit
 */
export function walk(root, visit) {
  const pending = [root];
  for (let frame = pending.pop(); frame; frame = pending.pop()) {
    if (visit(frame) === false) continue;
    const { children } = frame;
    for (let i = children.length; i--; ) pending.push(children[i]);
  }
}

/**
 * The frames from the root to a frame, by depth.
 * @param {Frame} frame
 */
export function pathTo(frame) {
  const path = [frame];
  while (frame.parent) path.push((frame = frame.parent));
  return path.reverse();
}

/**
 * By node: whether the stacks that end there pass through a frame of a whole graph.
 * @param {Frame} frame
 */
export function stacksThrough({ growth: { source: { tree }, upward }, origins }) {
  const stacks = new Uint8Array(tree.name.length);
  for (const node of origins) stacks.fill(1, node, upward ? node + 1 : tree.end[node]);
  return stacks;
}

/**
 * @param {Width} width
 * @param {number} after
 * @param {number} before
 */
export function widthOf(width, after, before) {
  return (width === "before" ? 0 : after) + (width === "after" ? 0 : before);
}

/**
 * @param {Frame} frame
 * @param {Frame[]} children
 * @param {Layout} layout
 */
function placeChildren(frame, children, layout) {
  const { width, order } = layout, { after, before } = frame.growth.source.weights;
  let own = frame.width;
  for (const child of children) own -= child.width = widthOf(width, child.after, child.before);
  if (order !== "time") children.sort((a, b) => (order === "weight" && b.width - a.width) || (a.name.key < b.name.key ? -1 : 1));
  let x = frame.x + (order === "name" ? own : 0);
  for (const child of children) {
    child.layout = layout;
    child.x = order === "time" ? widthOf(width, after.start[child.nodes[0]], before?.start[child.nodes[0]] ?? 0) : x;
    x += child.width;
  }
}

/**
 * Gives a tree a new layout, and places a frame of it and its callers at once.
 * @param {Frame} frame
 * @param {Layout} layout
 */
export function layOut(frame, layout) {
  const path = pathTo(frame);
  path[0].layout = layout;
  path[0].width = widthOf(layout.width, path[0].after, path[0].before);
  for (const caller of path) if (caller.made) placeChildren(caller, caller.made, layout);
}

/**
 * The depth of the deepest frame from a top on that has some width. Where each frame is one node, this needs to make none.
 * @param {Frame} top
 * @param {number} least
 */
export function deepestUnder(top, least) {
  const { source: { tree, weights: { after, before } }, merge } = top.growth;
  let deepest = top.depth;
  if (merge || !top.layout) {
    walk(top, (frame) => frame.width >= least && void (deepest = Math.max(deepest, frame.depth)));
    return deepest;
  }
  const path = [top.nodes[0]], { width } = top.layout;
  for (let node = path[0] + 1; node < tree.end[path[0]]; ) {
    if (widthOf(width, after.total[node], before ? before.total[node] : 0) < least) {
      node = tree.end[node];
      continue;
    }
    while (path[path.length - 1] !== tree.parent[node]) path.pop();
    deepest = Math.max(deepest, top.depth + path.length);
    path.push(node++);
  }
  return deepest;
}

/**
 * The frame at a depth that spans a position, starting from one of its callers.
 * @param {Frame} from
 * @param {number} depth
 * @param {number} x
 */
export function descend(from, depth, x) {
  /** @type {Frame | undefined} */
  let frame = from;
  while (frame && frame.depth < depth) frame = frame.children.find((child) => x >= child.x && x < child.x + child.width);
  return frame;
}
