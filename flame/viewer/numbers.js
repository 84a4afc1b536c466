// Formats weights as text.

/** @typedef {import("./viewer_data.js").Description} Description */

/** @type {[string, number][]} */
const TIMES = [["ns", 1], ["\u00b5s", 1e3], ["ms", 1e6], ["s", 1e9]];
/** @type {[string, number][]} */
const SIZES = [["bytes", 1], ["KiB", 2 ** 10], ["MiB", 2 ** 20], ["GiB", 2 ** 30], ["TiB", 2 ** 40]];
/** @type {Map<string, [[string, number][], number]>} */
const UNITS = new Map([["ns", [TIMES, 1]], ["us", [TIMES, 1e3]], ["ms", [TIMES, 1e6]], ["bytes", [SIZES, 1]]]);

/**
 * @param {number} value
 * @param {number} [decimals]
 */
export function grouped(value, decimals = 0) {
  const [whole, fraction = ""] = value.toFixed(decimals).split(".");
  return `${whole.replace(/\B(?=(\d{3})+$)/g, ",")}.${fraction}`.replace(/\.?0*$/, "");
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/**
 * @param {Description} info
 * @param {number} weight
 */
export function amount(info, weight) {
  const value = weight * info.unit * info.factor;
  const unit = UNITS.get(info.countName);
  if (!unit) return `${grouped(value, Math.abs(value) < 1e9 ? 6 : 0)} ${info.countName}`.trimEnd();
  const [scales, base] = unit;
  const [name, size] = scales.filter(([, least], i) => !i || least <= Math.abs(value * base)).pop() ?? scales[0];
  return `${grouped((value * base) / size, 2)} ${name}`;
}

/**
 * How many samples a weight stands for. Empty if that is unknown, or if weights are samples already.
 * @param {Description} info
 * @param {number} weight
 */
export function sampleCount(info, weight) {
  if (!info.samples || info.countName === "samples") return "";
  const count = (info.samples * weight) / info.after;
  const exact = !info.estimated && Math.abs(count - Math.round(count)) < 1e-6;
  return `${exact ? "" : "about "}${grouped(count)} sample${Math.round(count) === 1 ? "" : "s"}`;
}

/**
 * @param {Description} info
 * @param {number} after
 * @param {number} before
 */
export function change(info, after, before) {
  // `difffold -n` rounds each stack, so a difference this small counts as no change.
  const size = Math.abs(after - before) < after * 1e-9 ? 0 : info.negate ? before - after : after - before;
  const sign = size > 0 ? "+" : "";
  return { amount: sign + amount(info, size), share: sign + percent(size, Math.max(info.after, info.total) || info.before) };
}
