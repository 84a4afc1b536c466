// The columns of the table of functions.
import { difference } from "../data/call_tree.js";
import { amount, percent, sideName, signed } from "./numbers.js";

/** @typedef {import("../data/functions.js").FunctionSum} FunctionSum */
/** @typedef {import("../data/call_tree.js").Pair} Pair */
/** @typedef {import("../data/unpack.js").Description} Description */

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} label
 * @property {(sum: FunctionSum) => number} key The largest comes first.
 * @property {(sum: FunctionSum) => string} cell
 * @property {boolean} [wide] A narrow page does without it.
 */

/**
 * The columns of a share and of its weight.
 * @param {Description} info
 * @param {string} id
 * @param {string} label
 * @param {(sum: FunctionSum) => number} key
 * @param {number} whole
 * @returns {Column[]}
 */
function amountAndShare(info, id, label, key, whole) {
  const bound = info.leftOut ? "\u2265" : "";
  return [
    { id, label, key, cell: (sum) => bound + percent(key(sum), whole) },
    { id: `${id}Amount`, label: "", key, cell: (sum) => bound + amount(info, key(sum)), wide: Boolean(info.differential) },
  ];
}

/**
 * @param {Description} info
 * @param {number} whole
 */
export function plainColumns(info, whole) {
  return [...amountAndShare(info, "self", "Self", (sum) => sum.selfAfter, whole), ...amountAndShare(info, "total", "Total", (sum) => sum.after, whole)];
}

/**
 * Shares and their change are as in `difffold --report`. The ratio is that of the weights.
 * @param {Description} info
 * @param {Pair} whole
 * @param {boolean} byTotal
 * @returns {Column[]}
 */
export function differentialColumns(info, whole, byTotal) {
  const before = (/** @type {FunctionSum} */ sum) => (byTotal ? sum.before : sum.selfBefore);
  const after = (/** @type {FunctionSum} */ sum) => (byTotal ? sum.after : sum.selfAfter);
  const points = (/** @type {FunctionSum} */ sum) => 100 * difference(after(sum) / (whole.after || 1), before(sum) / (whole.before || 1));
  const status = (/** @type {FunctionSum} */ sum) => (!sum.before ? "new" : !sum.after ? "gone" : "");
  const sides = [
    ...amountAndShare(info, "before", sideName(info, "before").replace(" ", "\n"), before, whole.before),
    ...amountAndShare(info, "after", sideName(info, "after").replace(" ", "\n"), after, whole.after),
  ];
  // Two lower bounds say nothing of how the sides compare.
  return info.leftOut ? sides : [
    ...sides,
    { id: "change", label: "Change", key: (sum) => Math.abs(points(sum)), cell: (sum) => signed(points(sum), points(sum).toFixed(2)) },
    { id: "ratio", label: "Ratio", key: (sum) => (before(sum) ? after(sum) / before(sum) : after(sum) && Number.MAX_VALUE),
      cell: (sum) => status(sum) || (before(sum) ? `${(after(sum) / before(sum)).toFixed(2)}\u00d7` : "") },
  ];
}
