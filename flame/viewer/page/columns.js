// The columns of the table of functions.
import { amount, percent } from "./numbers.js";

/** @typedef {import("../data/functions.js").FunctionSum} FunctionSum */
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
    { id: `${id}Amount`, label: "", key, cell: (sum) => bound + amount(info, key(sum)) },
  ];
}

/**
 * @param {Description} info
 * @param {number} whole
 */
export function plainColumns(info, whole) {
  return [...amountAndShare(info, "self", "Self", (sum) => sum.selfAfter, whole), ...amountAndShare(info, "total", "Total", (sum) => sum.after, whole)];
}
