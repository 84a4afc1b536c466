// What a search finds among the frames of a pane.
import { Sum } from "../data/call_tree.js";
import { functionOf } from "../data/tiers.js";

/** @typedef {import("./frame.js").Frame} Frame */
/** @typedef {import("../data/search.js").Hits} Hits */

export const MOST_LISTED_MATCHES = 1000;

/**
 * Whether a frame, or any that grows from it, matches.
 * @param {Hits} hits
 * @param {Frame} frame
 */
export function holdsMatch(hits, frame) {
  if (frame.growth.upward) return !frame.parent || frame.nodes.some((node) => hits.atOrAbove[node]);
  return frame.nodes.some((node) => hits.isAtOrBelow(node));
}

/**
 * The weight of the stacks that have a match in the zoom. Each counts once.
 * @param {Hits} hits
 * @param {import("./pane.js").Pane} pane
 */
export function matchedWeight(hits, { zoom }) {
  const { source: { tree, weights }, upward, isTurned } = zoom.growth, sum = new Sum();
  if (!upward) {
    for (const top of zoom.nodes) hits.forOutermost(top, (node) => sum.addTotal(weights, node));
  } else if (zoom.parent || isTurned) {
    zoom.nodes.forEach((node, i) => hits.atOrAbove[node] && sum.addTotal(weights, zoom.origins[i]));
  } else {
    // A match may lie between two calls of a recursive function, so its inner calls count too.
    const counts = (/** @type {number} */ node) => hits.atOrAbove[node] && functionOf(tree.names[tree.name[node]]).text === zoom.name.text;
    for (let node = 1; node < tree.name.length; node = counts(node) ? tree.end[node] : node + 1) if (counts(node)) sum.addTotal(weights, node);
  }
  return sum;
}

/**
 * The matching frames under some zooms, widest first. If there are over MOST_LISTED_MATCHES, it stops at one more than that.
 * @param {Hits} hits
 * @param {Frame[]} zooms
 */
export function widestMatches(hits, zooms) {
  const matches = [];
  // These are kept in order, with the widest last. No child is wider than its parent, so the widest can always be taken next.
  const pending = [...zooms].sort((a, b) => a.width - b.width);
  for (let frame = pending.pop(); frame && matches.length <= MOST_LISTED_MATCHES; frame = pending.pop()) {
    if (hits.has(frame)) matches.push(frame);
    const holders = frame.children.filter((child) => child.width && holdsMatch(hits, child));
    for (const child of holders.sort((a, b) => b.width - a.width).slice(0, MOST_LISTED_MATCHES + 1).reverse()) {
      let low = 0;
      for (let high = pending.length; low < high; ) {
        const middle = (low + high) >> 1;
        if (pending[middle].width > child.width) high = middle;
        else low = middle + 1;
      }
      pending.splice(low, 0, child);
    }
  }
  return matches;
}
