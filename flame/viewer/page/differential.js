// The words and figures of a differential. Each percentage says what it is a share of.
import { difference } from "../data/call_tree.js";
import { amount, counted, grouped, hundredths, percent, signed } from "./numbers.js";

/** @typedef {import("../data/call_tree.js").Pair} Pair */
/** @typedef {import("../data/call_tree.js").Sum} Sum */
/** @typedef {import("../data/unpack.js").Description} Description */
/** @typedef {import("../graph/frame.js").Frame} Frame */
/** @typedef {import("../view.js").View} View */
/** @typedef {"after" | "before"} SideKey */

const SIDES = /** @type {const} */ (["before", "after"]);

/**
 * The side of each line's first count. --negate says that it is After.
 * @param {Description} info
 */
const firstSide = (info) => (info.negate ? "after" : "before");

/**
 * @param {Description} info
 * @param {SideKey} side
 */
function sideName(info, side) {
  return `${side === "after" ? "After" : "Before"}${side === firstSide(info) && info.beforeScale !== 1 ? ", scaled" : ""}`;
}

/**
 * @param {Description} info
 * @param {Pair} part
 */
function amountChange(info, { after, before }) {
  return signed(difference(after, before), amount(info, difference(after, before)));
}

/**
 * The change of a share in percentage points, as `difffold --report` has it.
 * @param {Pair} part
 * @param {Pair} whole
 */
function points(part, whole) {
  return 100 * difference(part.after / (whole.after || 1), part.before / (whole.before || 1));
}

/** @param {number} value */
const twoDecimals = (value) => signed(value, hundredths(value));

/**
 * @param {Pair} part
 * @param {string} base The words for its weight before.
 */
function relativeChange({ after, before }, base) {
  return after && !before ? "new" : `${twoDecimals((100 * difference(after, before)) / (before || 1))}% of ${base}`;
}

/**
 * Whether the counts stand for shares, as after `difffold -n`. A timeline scales by time, and so keeps amounts comparable.
 * @param {Description} info
 */
const isNormalized = (info) => info.beforeScale !== 1 && !info.timeline;

/**
 * @param {View} view
 * @param {Sum} sum
 * @param {boolean} hasSelf
 * @param {string} bound Goes before each figure.
 */
export function differentialNumbers({ info, totals }, sum, hasSelf, bound) {
  const self = { after: sum.selfAfter, before: sum.selfBefore };
  const change = (/** @type {string} */ label, /** @type {Pair} */ part) => !bound && (isNormalized(info)
    ? `${label} share change ${twoDecimals(points(part, totals))} points`
    : `${label} change ${amountChange(info, part)} (${relativeChange(part, `its ${label.toLowerCase()} before`)})`);
  return [
    ...SIDES.map((side) => `${sideName(info, side)} ${bound}${amount(info, sum[side])}${hasSelf ? ` (self ${bound}${amount(info, self[side])})` : ""}`),
    change("Total", sum),
    hasSelf && change("Self", self),
  ];
}

/**
 * @param {Description} info
 * @param {Pair} matched
 * @param {Pair} whole
 * @param {string} scope The word for that whole.
 * @param {string} bound
 */
export function differentialMatch(info, matched, whole, scope, bound) {
  return SIDES.map((side) =>
    `${bound}${amount(info, matched[side])} ${sideName(info, side).toLowerCase()} (${percent(matched[side], whole[side])} of ${scope})`).join(" and ");
}

/**
 * @param {Description} info
 * @param {Pair} whole
 * @param {boolean} byTotal
 * @returns {import("./columns.js").Column[]}
 */
export function differentialColumns(info, whole, byTotal) {
  const part = (/** @type {Sum} */ sum) => (byTotal ? sum : { after: sum.selfAfter, before: sum.selfBefore });
  const bound = info.leftOut ? "\u2265" : "";
  const sides = SIDES.flatMap((side) => {
    const key = (/** @type {Sum} */ sum) => part(sum)[side], [name, scaled] = sideName(info, side).split(", ");
    return [
      { id: side, label: `${name}\nshare`, key, cell: (/** @type {Sum} */ sum) => bound + percent(key(sum), whole[side]) },
      { id: `${side}Amount`, label: `${name}\n${scaled ?? "amount"}`, key, cell: (/** @type {Sum} */ sum) => bound + amount(info, key(sum)), wide: true },
    ];
  });
  const ratio = (/** @type {Sum} */ sum) => part(sum).after / part(sum).before;
  // Two lower bounds say nothing of how the sides compare.
  return info.leftOut ? sides : [
    ...sides,
    { id: "change", label: "Amount\nchange", key: (sum) => Math.abs(part(sum).after - part(sum).before), cell: (sum) => amountChange(info, part(sum)) },
    { id: "points", label: "Share\nchange", key: (sum) => Math.abs(points(part(sum), whole)), cell: (sum) => `${twoDecimals(points(part(sum), whole))} pt`, wide: true },
    { id: "ratio", label: "After\u00a0\u00f7\nbefore", key: (sum) => Math.min(ratio(sum) || 0, Number.MAX_VALUE),
      cell: (sum) => (!sum.before ? "new" : !sum.after ? "gone" : part(sum).before ? `${hundredths(ratio(sum))}\u00d7` : "") },
  ];
}

/**
 * The weight of the stacks through a frame that only one side has.
 * @param {Frame} frame
 * @param {SideKey} side
 */
function weightAlone({ nodes, growth: { source: { tree, weights }, merge } }, side) {
  const own = weights[side]?.own ?? [], other = weights[side === "after" ? "before" : "after"]?.own ?? [];
  // Hiding gives siblings one name, and then the first node of each stack stands for it.
  const stackOf = new Int32Array(own.length), isShared = new Uint8Array(own.length), known = new Map();
  for (const top of nodes) {
    for (let node = top; node < tree.end[top]; node++) {
      const key = node === top ? -1 : stackOf[tree.parent[node]] * tree.names.length + tree.name[node];
      if (merge && !known.has(key)) known.set(key, node);
      stackOf[node] = merge ? known.get(key) : node;
      if (other[node]) isShared[stackOf[node]] = 1;
    }
  }
  let sum = 0;
  for (const top of nodes) for (let node = top; node < tree.end[top]; node++) sum += isShared[stackOf[node]] ? 0 : own[node];
  return sum;
}

/** @param {View} view */
function vanishedNote({ info, width, state, isTurned, panes: [{ zoom, relation }] }) {
  // A graph of callers does not show whole stacks, and the frames of a turned one are no subtrees.
  if (relation || (isTurned && (zoom.parent || state.hide || state.within))) return "";
  const side = firstSide(info), isWhole = !zoom.parent && !state.hide && !state.within, weight = isWhole ? info.vanished : weightAlone(zoom, side);
  // Once frames are left out, what hiding would merge is unknown.
  if (!weight || (info.leftOut && state.hide)) return "";
  const size = `${info.leftOut && !isWhole ? "at least " : ""}${amount(info, weight)}`;
  const share = `${percent(weight, zoom[side])} of ${zoom.parent || state.within ? "the zoom " : ""}${sideName(info, side).toLowerCase()}`;
  const hint = width === side || width === "both" ? "" : " Press w to see them.";
  return `${info.negate ? "Stacks that are new have" : "Stacks that vanished had"} ${size}, ${share}.${hint}`;
}

/** @param {Description} info */
function scaleNote(info) {
  const side = firstSide(info), truth = { after: info.after, before: info.before, [side]: info[side] / info.beforeScale };
  // Scaling rounds each stack, so the decimals of a true total are noise.
  const [before, after] = SIDES.map((each) => amount(info, Math.round(truth[each] * info.unit * 10) / 10 / info.unit));
  return `${sideName(info, side).replace(",", " is")} by ${grouped(info.beforeScale, 4)} (-n). ` +
    `The true total went from ${before} to ${after} (${relativeChange(truth, "before")}).`;
}

/** @param {View} view */
export function differentialNotes(view) {
  const { info } = view, [before, after] = info.runs;
  return [
    isNormalized(info) && scaleNote(info),
    before + after > 2 && `Means of ${counted(before, "runs")} before and ${grouped(after)} after.`,
    vanishedNote(view),
  ];
}
