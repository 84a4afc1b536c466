// Formats weights as text.

/** @typedef {import("../data/unpack.js").Description} Description */

/** @type {[string, number][]} */
const TIMES = [["ns", 1], ["\u00b5s", 1e3], ["ms", 1e6], ["s", 1e9]];
/** @type {[string, number][]} */
const SIZES = [["bytes", 1], ["KiB", 2 ** 10], ["MiB", 2 ** 20], ["GiB", 2 ** 30], ["TiB", 2 ** 40]];
/** @type {Map<string, [[string, number][], number]>} */
const UNITS = new Map([["ns", [TIMES, 1]], ["us", [TIMES, 1e3]], ["ms", [TIMES, 1e6]], ["bytes", [SIZES, 1]]]);
const REGULAR_PLURAL = /^(byte|sample|event|fault|object|frame|call|cycle|page|allocation|function|run)s$/;
/** Each sample in these units is a wait or an allocation with a size of its own. */
const UNEVEN_UNITS = ["us", "ms", "bytes"];

/**
 * @param {number} value
 * @param {number} [decimals]
 */
export function grouped(value, decimals = 0) {
  const [whole, fraction = ""] = value.toFixed(decimals).split(".");
  return `${whole.replace(/\B(?=(\d{3})+$)/g, ",")}.${fraction}`.replace(/\.?0*$/, "");
}

/**
 * A number and what it counts.
 * @param {number} value
 * @param {string} plural
 * @param {number} [decimals]
 */
export function counted(value, plural, decimals) {
  const number = grouped(value, decimals);
  return `${number} ${/^-?1$/.test(number) ? plural.replace(REGULAR_PLURAL, "$1") : plural}`.trimEnd();
}

/**
 * With two decimals, as C's printf gives it: an exact half goes to the even digit.
 * @param {number} value
 */
export function hundredths(value) {
  return (Math.abs(value * 8) % 2 === 1 ? Math.round(value * 50) / 50 : value).toFixed(2);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return `${hundredths(whole ? (100 * part) / whole : 0)}%`;
}

/**
 * @param {Description} info
 * @param {number} weight
 */
export function amount(info, weight) {
  const value = weight * info.unit * info.factor;
  const unit = UNITS.get(info.countName);
  if (!unit) return counted(value, info.countName, Math.abs(value) < 1e6 ? 6 : 0);
  const [scales, base] = unit;
  const [name, size] = scales.filter(([, least], i) => !i || least <= Math.abs(value * base)).pop() ?? scales[0];
  // Dividing comes last, so that a half is exactly one, and rounds up as it does in lib/profile/measure.c.
  return counted((Math.sign(value) * Math.round((Math.abs(value) * base * 100) / size)) / 100, name, 2);
}

/**
 * How many samples each unit of weight stands for, or 0 unless all samples weigh the same.
 * @param {Description} info
 */
export function samplesPerUnit(info) {
  const perUnit = info.samples / info.after;
  return perUnit > 0.5 && Math.abs(perUnit - Math.round(perUnit)) < 1e-6 && !UNEVEN_UNITS.includes(info.countName) ? perUnit : 0;
}

/**
 * The weight of an average sample, or 0 if it is unknown or each has a size of its own.
 * @param {Description} info
 */
export function sampleWeight({ countName, unit, factor, after, samples }) {
  if (!samples) return countName === "samples" ? 1 / (unit * factor) : 0;
  return UNEVEN_UNITS.includes(countName) ? 0 : after / samples;
}

/**
 * How many samples a weight stands for. The input has only their sum, so a part has a count only if all samples weigh the same.
 * Empty if it is unknown, or if weights are samples already.
 * @param {Description} info
 * @param {number} weight
 */
export function sampleCount(info, weight) {
  if (!info.samples || info.countName === "samples") return "";
  if (!samplesPerUnit(info) && (weight !== info.after || info.estimated)) return "";
  return `${info.estimated ? "about " : ""}${counted((weight * info.samples) / info.after, "samples")}`;
}

/**
 * @param {number} value
 * @param {string} text The value, formatted.
 */
export function signed(value, text) {
  return value > 0 ? `+${text}` : text;
}
