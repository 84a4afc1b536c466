// The words around the picture: a frame's details, the notes, and what a search found.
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

/** @param {import("../data/unpack.js").Name} name */
export function placeWords({ library, source, tag }) {
  return [library && `in ${library}`, source && `at ${source}`, TAG_WORDS.get(tag) ?? ""];
}

/**
 * @param {View} view
 * @param {Frame} frame
 */
export function numbersOf(view, frame) {
  const { info, width, whole } = view, pane = view.paneOf(frame), sum = pane.weightsOf(frame), zoom = pane.weightsOf(pane.zoom);
  // A merged frame may lack some of its nodes, if frames were left out.
  const bound = info.leftOut && frame.growth.merge && (frame.parent || pane.relation) ? "\u2265" : "";
  const hasSelf = pane.relation !== "callers" || !frame.parent;
  const samples = bound ? "" : sampleCount(info, sum.after), size = widthOf(width, sum.after, sum.before);
  const weights = info.differential ? differentialNumbers(view, sum, hasSelf, bound) : [
    `Total ${bound}${amount(info, sum.after)}${samples && ` (${samples})`}`,
    hasSelf && `Self ${bound}${amount(info, sum.selfAfter)} (${bound}${percent(sum.selfAfter, whole)})`,
  ];
  const isZoomed = Boolean(pane.zoom.parent || pane.relation) && frame.depth >= pane.zoom.depth;
  return spans([
    ...weights,
    `${bound}${percent(size, whole)} of ${info.differential ? `all ${width === "both" ? "on both sides" : width}` : "all"}`,
    isZoomed && !bound && `${percent(size, widthOf(width, zoom.after, zoom.before))} of zoom`,
    ...placeWords(frame.name),
    frame.name.markup?.textContent ?? "",
    frame.name.link ? `Links to ${frame.name.link}` : "",
  ]);
}

/**
 * What findings and hot lines are of. They do not follow a selected time or another value.
 * @param {View} view
 */
export function wholeScope({ values, info }) {
  if (values) return `the whole profile's ${values[0].info.valueName}`;
  return info.timeline?.slice === 0 ? "the moment that the page opens with" : "the whole profile";
}

/** @param {View} view */
export function notesOf(view) {
  const { info, state, panes, missing, weightless } = view;
  const hidden = state.hide.split("\n"), label = panes[0].root.name.labels[1];
  const recurses = panes.some(({ root, neighbours }) => neighbours && root.after + root.before > neighbours.center.after + neighbours.center.before);
  const notes = spans([
    state.callers && (state.sandwich ? `Callers of ${label} above, and its callees below.` : `Callers of ${label}, over ${view.scope}.`),
    recurses && "It recurses, so a stack can count for several of them.",
    weightless && `${weightless.name.labels[1]} has no ${info.valueName}${weightless.parent ? " here, so the graph is zoomed out" : ""}.`,
    state.hide && `Hidden: ${hidden.length > 1 ? `${hidden.length} functions` : hidden[0].slice(0, 80)}.`,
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
function matchedShare({ info, whole }, pane, matched) {
  const zoom = pane.weightsOf(pane.zoom), bound = info.leftOut ? "at least " : "";
  const scope = pane.relation || (pane.zoom.parent ? "zoom" : "all");
  if (info.differential) return differentialMatch(info, matched, zoom, scope, bound);
  return `${bound}${percent(matched.after, scope === "all" ? whole : zoom.after)} of ${scope}`;
}

/**
 * @param {View} view
 * @param {Frame | null} selected
 */
export function matchSummary(view, selected) {
  const { hits, matches } = view;
  if (!hits) return view.searchError;
  const position = selected ? matches.indexOf(selected) + 1 : 0;
  const count = matches.length > MOST_LISTED_MATCHES ? `over ${counted(MOST_LISTED_MATCHES, "frames")}` : counted(matches.length, "frames");
  const frames = `${position ? `${grouped(position)} of ` : ""}${count}`;
  // A finding has only some of the stacks through its frames, so their share is not its own.
  if (view.finding) return `Finding ${view.state.finding} (${frames})`;
  const weights = view.panes.map((pane) => matchedWeight(hits, pane));
  const shares = view.panes.map((pane, at) => matchedShare(view, pane, weights[at])).join("; ");
  return `Matched ${shares} (${!matches.length && weights.some((sum) => sum.after + sum.before) ? "press w to see it" : frames})`;
}
