// The call tree and the trees derived from it. Stacks can be very deep, so nothing here recurses.

/** @typedef {"after" | "before" | "both"} Width */
/** @typedef {import("./viewer_data.js").Name} Name */

/** How frames are placed. A frame's children are placed when they are first asked for under it. */
/** @typedef {{ width: Width, order: "name" | "weight" | "time" }} Layout */

/** One box of the graph. Weights are in the unit of the embedded data. */
export class Frame {
  /**
   * @param {Name} name
   * @param {Frame | null} parent
   */
  constructor(name, parent) {
    this.name = name;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** @type {Frame[]} */
    this.made = [];
    /**
     * Makes the children. Most frames are never in sight, so that waits until they are needed.
     * @type {((frame: Frame) => void) | null}
     */
    this.expand = null;
    this.branch = 0;
    this.after = 0;
    this.before = 0;
    this.selfAfter = 0;
    this.selfBefore = 0;
    // Only a flame chart has these.
    this.startAfter = 0;
    this.startBefore = 0;
    /** @type {Layout | null} */
    this.layout = null;
    this.x = 0;
    this.width = 0;
    // Most frames have one child, and an array that was pushed to has room for many.
    if (parent?.made.length) parent.made.push(this);
    else if (parent) parent.made = [this];
  }

  get children() {
    const { expand, layout } = this;
    this.expand = null;
    expand?.(this);
    if (layout && this.made.length && this.made[0].layout !== layout) placeChildren(this, layout);
    return this.made;
  }

  /** @param {Frame} other */
  addWeights(other) {
    this.after += other.after;
    this.before += other.before;
    this.addSelf(other);
  }

  /** @param {Frame} other */
  addSelf(other) {
    this.selfAfter += other.selfAfter;
    this.selfBefore += other.selfBefore;
  }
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
 * @param {Width} width
 * @param {number} after
 * @param {number} before
 */
export function widthOf(width, after, before) {
  return (width === "before" ? 0 : after) + (width === "after" ? 0 : before);
}

/**
 * @param {Frame} frame
 * @param {Layout} layout
 */
function placeChildren(frame, layout) {
  const { width, order } = layout;
  let own = frame.width;
  for (const child of frame.made) own -= child.width = widthOf(width, child.after, child.before);
  if (order !== "time") frame.made.sort((a, b) => (order === "weight" && b.width - a.width) || (a.name.key < b.name.key ? -1 : 1));
  let x = frame.x + (order === "name" ? own : 0);
  for (const child of frame.made) {
    child.layout = layout;
    child.x = order === "time" ? widthOf(width, child.startAfter, child.startBefore) : x;
    x += child.width;
  }
}

/**
 * Gives a tree a new layout, and places a frame of it and its callers at once.
 * @param {Frame} frame
 * @param {Layout} layout
 */
export function layOut(frame, layout) {
  const path = [frame];
  while (frame.parent) path.push((frame = frame.parent));
  frame.layout = layout;
  frame.width = widthOf(layout.width, frame.after, frame.before);
  for (const caller of path.reverse()) if (!caller.expand) placeChildren(caller, layout);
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

/** Returns a function that finds or makes a frame's child of a given name. */
function merger() {
  /** @type {Map<Frame, Map<Name, Frame>>} */
  const known = new Map();
  return (/** @type {Frame} */ parent, /** @type {Name} */ name) => {
    if (parent.made[0]?.name === name) return parent.made[0];
    if (!parent.made.length) return new Frame(name, parent);
    const others = known.get(parent) ?? new Map();
    if (!others.has(name)) known.set(parent, others.set(name, new Frame(name, parent)));
    return /** @type {Frame} */ (others.get(name));
  };
}

/**
 * A copy without the hidden functions. Their callees and their own weight go to their callers.
 * @param {Frame} root
 * @param {Set<string>} hidden
 * @param {boolean} keepOrder
 */
export function withoutFunctions(root, hidden, keepOrder) {
  const childOf = merger();
  const copies = [new Frame(root.name, null)];
  copies[0].addWeights(root);
  walk(root, (frame) => {
    if (frame === root) return;
    const parent = (copies[frame.depth] = copies[frame.depth - 1]);
    if (hidden.has(frame.name.text)) return parent.addSelf(frame);
    const copy = (copies[frame.depth] = keepOrder ? new Frame(frame.name, parent) : childOf(parent, frame.name));
    copy.addWeights(frame);
    copy.startAfter = frame.startAfter;
    copy.startBefore = frame.startBefore;
  });
  return copies[0];
}

/**
 * The tree of a function's callers, or null if it never ran. A recursive call counts once.
 * @param {Frame} root
 * @param {string} text
 */
export function callersOf(root, text) {
  const childOf = merger();
  /** @type {Frame[]} */
  const outermost = [];
  walk(root, (frame) => frame === root || frame.name.text !== text || !outermost.push(frame));
  if (!outermost.length) return null;
  const top = new Frame(outermost[0].name, null);
  for (const frame of outermost) {
    const call = new Frame(frame.name, null);
    walk(frame, (inner) => void (inner.name.text === text && call.addSelf(inner)));
    call.after = frame.after;
    call.before = frame.before;
    top.addWeights(call);
    for (let caller = frame.parent, merged = top; caller?.parent; caller = caller.parent)
      (merged = childOf(merged, caller.name)).addWeights(call);
  }
  return top;
}

/**
 * Each function under a frame, with its weights summed. A recursive call counts once.
 * @param {Frame} top
 * @param {Name} skipped
 */
export function functionsUnder(top, skipped) {
  /** @type {Map<string, { sum: Frame, outermost: Frame }>} */
  const functions = new Map();
  /** @type {Frame[]} */
  const path = [];
  walk(top, (frame) => {
    path[frame.depth] = frame;
    if (frame.name === skipped) return;
    const entry = functions.get(frame.name.text) ?? { sum: new Frame(frame.name, null), outermost: frame };
    const { outermost } = entry;
    if (outermost.depth < frame.depth && path[outermost.depth] === outermost) return entry.sum.addSelf(frame);
    entry.sum.addWeights(frame);
    entry.outermost = frame;
    functions.set(frame.name.text, entry);
  });
  return [...functions.values()].map((entry) => entry.sum);
}
