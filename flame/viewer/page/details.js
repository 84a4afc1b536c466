// The words around the picture: a frame's details, the notes, and what a search found.
import { waitingOf } from "../data/waits.js";
import { widthOf } from "../graph/frame.js";
import { MOST_LISTED_MATCHES, matchedWeight } from "../graph/matches.js";
import { differentialMatch, differentialNotes, differentialNumbers } from "./differential.js";
import { html, spans } from "./dom.js";
import { amount, counted, grouped, percent, sampleCount } from "./numbers.js";

/** @typedef {import("../graph/frame.js").Frame} Frame */
/** @typedef {import("../graph/pane.js").Pane} Pane */
/** @typedef {import("../data/call_tree.js").Sum} Sum */
/** @typedef {import("../view.js").View} View */

const TAG_WORDS = new Map([["k", "kernel"], ["j", "JIT"], ["i", "inlined"], ["w", "waker"]]);

/** @param {import("../data/name.js").Name} name */
export function placeWords({ library, source, tag }) {
  return [library && `in ${library}`, source && `at ${source}`, TAG_WORDS.get(tag) ?? ""];
}

/**
 * @param {View} view
 * @param {Sum} sum
 * @param {boolean} hasSelf
 * @param {string} bound Goes before each figure.
 */
function weightWords(view, sum, hasSelf, bound) {
  const { info, width, whole, wholeName } = view, samples = bound ? "" : sampleCount(info, sum.after);
  const weights = info.differential ? differentialNumbers(view, sum, hasSelf, bound) : [
    `Total ${bound}${amount(info, sum.after)}${samples && ` (${samples})`}`,
    hasSelf && `Self ${bound}${amount(info, sum.selfAfter)} (${bound}${percent(sum.selfAfter, whole)})`,
  ];
  const base = info.differential ? `all ${width === "both" ? "on both sides" : width}` : wholeName;
  return [...weights, `${bound}${percent(widthOf(width, sum.after, sum.before), whole)} of ${base}`];
}

/**
 * A frame's total in each value but the one that is shown.
 * @param {View} view
 * @param {Frame} frame
 * @param {string} bound
 */
function otherValues({ values = [], info: shown }, { origins, growth: { source: { weights } } }, bound) {
  return values.map(({ info }, at) => {
    const total = origins.reduce((sum, node) => sum + (weights.values?.[at].total[node] ?? 0), 0);
    return info !== shown && info.after && `${info.valueName}: ${bound}${amount(info, total)} (${bound}${percent(total, info.after)})`;
  });
}

/**
 * Shares that were embedded are of the whole profile, so they say nothing of a selected time.
 * @param {View} view
 * @param {Frame} frame
 * @param {string} bound
 */
function waitingWords({ info, ranges }, frame, bound) {
  const weights = info.differential || (info.waits && ranges) ? undefined : waitingOf(frame);
  return weights ? `Waiting ${bound}${amount(info, weights.waiting)}${bound ? "" : ` (${percent(weights.waiting, weights.total)} of its total)`}` : "";
}

/**
 * @param {View} view
 * @param {import("../data/functions.js").FunctionSum} row
 */
export function rowNumbers(view, row) {
  return [...weightWords(view, row, true, view.info.leftOut ? "\u2265" : ""), ...placeWords(row.name), "As in the table"];
}

/**
 * @param {View} view
 * @param {Frame} frame
 */
export function numbersOf(view, frame) {
  const { info, width } = view, pane = view.paneOf(frame), sum = pane.weightsOf(frame), zoom = pane.weightsOf(pane.zoom);
  // A merged frame may lack some of its nodes, if frames were left out.
  const bound = info.leftOut && (view.within || (frame.growth.merge && (frame.parent || pane.relation))) ? "\u2265" : "";
  const isZoomed = view.isZoomed(pane) && frame.depth >= pane.zoom.depth, size = widthOf(width, sum.after, sum.before);
  return [
    ...weightWords(view, sum, pane.relation !== "callers" || !frame.parent, bound),
    isZoomed && !bound && `${percent(size, widthOf(width, zoom.after, zoom.before))} of zoom`,
    waitingWords(view, frame, bound),
    ...otherValues(view, frame, bound),
    ...placeWords(frame.name),
    frame.name.markup?.textContent ?? "",
    frame.name.link ? `Links to ${frame.name.link}` : "",
  ];
}

/**
 * What findings and hot lines are of. They do not follow a selected time or another value.
 * @param {View} view
 */
export function wholeScope({ values, info }) {
  if (values) return `the whole profile's ${values[0].info.valueName}`;
  return info.timeline?.slice === 0 ? "the moment that the page opens with" : "the whole profile";
}

/**
 * What is shown of the zoom in another view.
 * @param {View} view
 */
function zoomNote({ showsLanes, within, panes: [{ zoom }] }) {
  const frames = [showsLanes && zoom, within].flatMap((frame) => (frame && frame.parent ? [frame.name.labels[1]] : []));
  return frames.length && `Only the stacks of the zoom to ${frames.join(" and ")}; press 0 for all.`;
}

/** @param {View} view */
export function notesOf(view) {
  const { info, state, panes, missing, weightless } = view;
  const hidden = state.hide.split("\n").map((key) => key.replace(/_(\[k\])$/, " $1").replace(/(?<=^.{60}).+/, "\u2026")), label = panes[0].root.name.labels[1];
  const recurses = panes.some(({ root, neighbours }) => neighbours && root.after + root.before > neighbours.center.after + neighbours.center.before);
  const notes = spans([
    ...(view.showsLanes ? view.caveats : [state.reverse && !state.callers && "Reversed: the first row is what was running, and its callers follow."]),
    zoomNote(view),
    state.callers && (state.sandwich ? `Callers of ${label} above, and its callees below.` : `Callers of ${label}, over ${view.scope}.`),
    recurses && "It recurses, so a stack can count for several of them.",
    weightless && `${weightless.name.labels[1]} has no ${info.valueName}${weightless.parent ? " here, so the graph is zoomed out" : ""}.`,
    state.hide && `Hidden: ${hidden.join(", ")}.`,
    ...(info.differential ? differentialNotes(view) : []),
    info.leftOut && `${counted(info.leftOut, "frames")} too thin for --detail ${info.leftOut > 1 ? "were" : "was"} left out; \u2265 marks a lower bound.`,
  ]);
  if (missing.length) notes.unshift(html("span", { className: "problem" }, `The link does not fit this graph, which lacks ${missing.join(" and ")}.`));
  return notes;
}

/**
 * @param {View} view
 * @param {Pane} pane
 * @param {Sum} matched
 */
function matchedShare(view, pane, matched) {
  const { info, whole } = view, zoom = pane.weightsOf(pane.zoom), bound = info.leftOut ? "at least " : "";
  const scope = pane.relation || (view.isZoomed(pane) ? "zoom" : "all");
  if (info.differential) return differentialMatch(info, matched, zoom, scope, bound);
  return `${bound}${percent(matched.after, scope === "all" ? whole : zoom.after)} of ${scope === "all" ? view.wholeName : scope}`;
}

/**
 * @param {number} count
 * @param {number} position Of the selected frame among them, or -1.
 * @param {number} most That are counted.
 */
export function matchCount(count, position, most = Infinity) {
  return `${position < 0 ? "" : `${grouped(position + 1)} of `}${count > most ? "over " : ""}${counted(Math.min(count, most), "frames")}`;
}

/**
 * How a search was read, if there were two ways.
 * @param {Set<unknown> & { readAs?: string }} names
 */
export function readAs(names) {
  return names.readAs ? `, as ${names.readAs}` : "";
}

/**
 * @param {View} view
 * @param {Frame | null} selected
 */
export function matchSummary(view, selected) {
  const { hits, matches } = view;
  if (!hits) return "";
  const frames = matchCount(matches.length, selected ? matches.indexOf(selected) : -1, MOST_LISTED_MATCHES);
  // A finding has only some of the stacks through its frames, so their share is not its own.
  if (view.finding) return `Finding ${view.state.finding} (${frames})`;
  const weights = view.panes.map((pane) => matchedWeight(hits, pane));
  const shares = view.panes.map((pane, at) => matchedShare(view, pane, weights[at])).join("; ");
  return `Matched ${shares} (${!matches.length && weights.some((sum) => sum.after + sum.before) ? "press w to see it" : frames})${readAs(hits.names)}`;
}
