// The profile of a selected range, or the differential of two.
import { emptySide, sumTotals } from "../data/call_tree.js";
import { sampleWeight, samplesPerUnit } from "../page/numbers.js";
import { describeRange, findRange } from "./ranges.js";

/** @typedef {import("./cells.js").Cells} Cells */
/** @typedef {import("../data/unpack.js").Profile} Profile */

/**
 * @param {import("../data/call_tree.js").CallTree} tree
 * @param {Cells} cells
 * @param {Float64Array} byStack
 * @param {number} scale
 */
function sideOf(tree, { nodes, isCut }, byStack, scale) {
  const side = emptySide(tree.name.length, false), { own, total } = side;
  for (let stack = 0; stack < nodes.length; stack++) own[nodes[stack]] += byStack[stack];
  sumTotals(tree, side);
  // A stack that was cut short passes through its last node, which was not what ran.
  for (let stack = 0; stack < nodes.length; stack++) if (isCut[stack]) own[nodes[stack]] -= byStack[stack];
  // Scaling comes last, so that the sums above are of whole numbers, and exact.
  if (scale !== 1) {
    for (let node = 0; node < own.length; node++) {
      own[node] *= scale;
      total[node] *= scale;
    }
  }
  return side;
}

/**
 * What the state's ranges select, which is all of each cell that they touch.
 * The baseline is scaled to the range's length, so the differential shows what ran more each second.
 * @param {Profile} whole
 * @param {Cells} cells
 * @param {import("../state.js").State} state
 * @param {string[]} missing Gets what the state asks for in vain.
 * @returns {Profile}
 */
export function narrow(whole, cells, state, missing) {
  const range = findRange(cells, state.range), baseline = range && findRange(cells, state.baseline);
  if ((state.range && !range) || (state.baseline && !baseline)) missing.push("the time that it selects");
  if (!range) state.range = "";
  if (!baseline) state.baseline = "";
  if (!range) return whole;
  if (!baseline) return reweigh({ ...whole, info: { ...whole.info, times: describeRange(cells, range) } }, cells, cells.byStack(range));
  const scale = (range.to - range.from) / (baseline.to - baseline.from);
  // Each side's samples are taken for Poisson counts.
  return reweigh(whole, cells, cells.byStack(range), cells.byStack(baseline), scale, sampleWeight(whole.info) * (1 + scale));
}

/**
 * The profile with other weights by stack, or the differential of two such.
 * @param {Profile} whole
 * @param {Cells} cells
 * @param {Float64Array} now
 * @param {Float64Array} [then]
 * @param {number} [beforeScale]
 * @param {number} [noise]
 * @returns {Profile}
 */
export function reweigh(whole, cells, now, then, beforeScale = 1, noise = 0) {
  const { tree } = whole, after = sideOf(tree, cells, now, 1);
  const info = { ...whole.info, after: after.total[0], total: 0, negate: 0, samples: samplesPerUnit(whole.info) * after.total[0] };
  if (!then) return { tree, info, weights: { after, before: null } };
  const before = sideOf(tree, cells, then, beforeScale);
  const vanished = then.reduce((sum, weight, stack) => (now[stack] ? sum : sum + weight), 0) * beforeScale;
  /** @type {[string, number][]} */
  const legend = [["grew", info.grew], [noise ? "within noise" : "same", 0], ["shrank", info.shrank]];
  return { tree, info: { ...info, differential: 1, before: before.total[0], beforeScale, noise, vanished, legend, samples: 0 }, weights: { after, before } };
}
