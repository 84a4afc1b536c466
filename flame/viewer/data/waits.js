// How much of a frame's weight is waiting. It is a weight of its own, and so stays when the frame that marks a wait is hidden.
import { emptySide } from "./call_tree.js";

/** @typedef {import("./call_tree.js").WeightedTree} WeightedTree */

const MARK = "[off-cpu]";

/**
 * Fills in, by node, the weight of the stacks through it that have the mark.
 * @param {WeightedTree} whole
 * @param {Float64Array} waits
 */
function sumMarked({ tree, weights }, waits) {
  const isWait = new Uint8Array(waits.length);
  for (let node = 1; node < waits.length; node++) isWait[node] = Number(isWait[tree.parent[node]] || tree.names[tree.name[node]].text === MARK);
  for (let node = waits.length - 1; node > 0; node--) {
    if (isWait[node]) waits[node] = weights.after.total[node];
    waits[tree.parent[node]] += waits[node];
  }
}

/**
 * Nothing if the profile does not tell running from waiting.
 * @param {WeightedTree} whole With nothing hidden.
 * @param {number[]} [shares] As flame/svg/color_data.h describes them, if the tree may lack marks.
 */
export function findWaits(whole, shares) {
  const { tree, weights: { after } } = whole;
  if (!shares && !tree.names.some(({ text }) => text === MARK)) return undefined;
  const waits = emptySide(tree.name.length, false), { own, total } = waits;
  if (!shares) sumMarked(whole, total);
  for (let at = 0, node = 0; shares && at < shares.length; at += 2)
    for (const end = node + shares[at]; node < end; node++) total[node] = Math.round(shares[at + 1] * after.total[node] * 1e6) / 1e6;
  own.set(total);
  for (let node = 1; node < own.length; node++) own[tree.parent[node]] -= total[node];
  for (let node = 0; node < own.length; node++) own[node] = Math.min(Math.max(own[node], 0), after.own[node]);
  return waits;
}

/** @param {import("../graph/frame.js").Frame} frame */
export function waitingOf({ origins, growth: { source: { weights: { after, waits } } } }) {
  const sum = (/** @type {Float64Array} */ byNode) => origins.reduce((all, node) => all + byNode[node], 0);
  return waits && { waiting: sum(waits.total), total: sum(after.total) };
}
