// How much of a frame's weight is waiting. That is a fact of its stacks, and stays when the frame that marks a wait is hidden.
import { findWaits } from "./call_tree.js";

/** @typedef {import("./call_tree.js").WeightedTree} WeightedTree */
/** @typedef {import("../view.js").View} View */

/** @type {WeakMap<object, Float64Array | null>} */
const known = new WeakMap();

/**
 * By node, from the shares that flame/svg/color_data.h describes.
 * @param {WeightedTree} original
 * @param {number[]} shares
 */
function embeddedWaits({ weights: { after: { total } } }, shares) {
  const waits = new Float64Array(total.length);
  for (let at = 0, node = 0; at < shares.length; at += 2)
    for (const end = node + shares[at]; node < end; node++) waits[node] = Math.round(shares[at + 1] * total[node] * 1e6) / 1e6;
  return waits;
}

/**
 * By node of what is shown, or null if the profile does not tell running from waiting.
 * @param {View} view
 */
function waitsByNode({ info, original, source }) {
  const { waits: shares } = /** @type {{ waits?: number[] }} */ (/** @type {unknown} */ (info));
  if (!shares && !original.tree.names.some(({ text }) => text === "[off-cpu]")) return null;
  const waits = shares ? embeddedWaits(original, shares) : findWaits(original), { originals } = source.tree;
  return originals ? Float64Array.from(originals, (node) => waits[node]) : waits;
}

/**
 * A frame's waiting weight and all of its weight, or null.
 * @param {View} view
 * @param {import("../graph/frame.js").Frame} frame
 */
export function waitingOf(view, { origins }) {
  const { weights } = view.source;
  if (!known.has(weights)) known.set(weights, waitsByNode(view));
  const waits = known.get(weights);
  if (!waits) return null;
  const sum = (/** @type {Float64Array} */ byNode) => origins.reduce((all, node) => all + byNode[node], 0);
  return { waiting: sum(waits), total: sum(weights.after.total) };
}
