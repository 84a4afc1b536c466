// The words around the picture: a frame's details, the notes, and the table of functions.
import { html, spans } from "./dom.js";
import { amount, change, grouped, percent, sampleCount } from "./numbers.js";
import { functionsUnder, widthOf } from "./tree.js";

/** @typedef {import("./tree.js").Frame} Frame */
/** @typedef {import("./view.js").View} View */

const TABLE_ROWS = 200;
const TAG_WORDS = new Map([["k", "kernel"], ["j", "JIT"], ["i", "inlined"], ["w", "waker"]]);

/**
 * @param {View} view
 * @param {Frame} frame
 */
export function numbersOf(view, frame) {
  const { info, width } = view;
  const self = widthOf(width, frame.selfAfter, frame.selfBefore);
  const samples = sampleCount(info, frame.after);
  const totalChange = change(info, frame.after, frame.before);
  const selfChange = change(info, frame.selfAfter, frame.selfBefore);
  const weights = info.differential
    ? [
        `Before ${amount(info, frame.before)} (self ${amount(info, frame.selfBefore)})`,
        `After ${amount(info, frame.after)} (self ${amount(info, frame.selfAfter)})`,
        `Total change ${totalChange.amount} (${totalChange.share})`,
        `Self change ${selfChange.amount} (${selfChange.share})`,
      ]
    : [`Total ${amount(info, frame.after)}${samples && ` (${samples})`}`, `Self ${amount(info, self)} (${percent(self, view.whole)})`];
  return spans([
    ...weights,
    `${percent(frame.width, view.whole)} of ${info.differential ? width : "all"}`,
    view.zoom !== view.base && frame.depth >= view.zoom.depth && `${percent(frame.width, view.span)} of zoom`,
    TAG_WORDS.get(frame.name.tag) ?? "",
    frame.name.markup?.textContent ?? "",
  ]);
}

/** @param {View} view */
export function notesOf(view) {
  const { info, state } = view;
  const hidden = state.hide.split("\n");
  const weight = `${amount(info, info.vanished)}, ${percent(info.vanished, info.before)}`;
  const vanished = info.negate ? `Stacks that are new have ${weight} of their profile.` : `Stacks that vanished had ${weight} of before.`;
  return spans([
    view.root !== view.base && `Callers of ${view.root.name.labels[1]}, over the whole profile.`,
    state.hide && `Hidden: ${hidden.length > 1 ? `${hidden.length} functions` : hidden[0].slice(0, 80)}.`,
    info.vanished && `${vanished}${view.width === "after" ? " Press w to see them." : ""}`,
    info.leftOut && `${grouped(info.leftOut)} thin frames were left out; raise --detail to keep them.`,
  ]);
}

/**
 * @param {View} view
 * @param {Frame | null} selected
 */
export function matchSummary(view, selected) {
  if (view.searchError || !view.state.search) return view.searchError;
  const position = selected ? view.matches.indexOf(selected) + 1 : 0;
  const share = `${view.info.leftOut ? "at least " : ""}${percent(view.matchedWidth, view.span)}`;
  const count = `${position ? `${grouped(position)} of ` : ""}${grouped(view.matches.length)}`;
  return `Matched ${share} of ${view.zoom === view.base ? "all" : "zoom"} (${count} frame${view.matches.length === 1 ? "" : "s"})`;
}

/**
 * The functions in the zoom. Clicking a heading sorts by it, and clicking a row picks its function.
 * @param {View} view
 * @param {(text: string) => void} pick
 */
export function functionTable(view, pick) {
  const { info, width } = view;
  const functions = functionsUnder(view.root === view.base ? view.zoom : view.base, view.base.name);
  const whole = view.root === view.base ? view.span : view.whole;
  /** @type {[string, (sum: Frame) => number, (sum: Frame) => string][]} */
  const columns = [
    ["Self", (sum) => widthOf(width, sum.selfAfter, sum.selfBefore), (sum) => percent(widthOf(width, sum.selfAfter, sum.selfBefore), whole)],
    ["Total", (sum) => widthOf(width, sum.after, sum.before), (sum) => percent(widthOf(width, sum.after, sum.before), whole)],
  ];
  if (info.differential)
    columns.push(
      ["Self change", (sum) => Math.abs(sum.selfAfter - sum.selfBefore), (sum) => change(info, sum.selfAfter, sum.selfBefore).share],
      ["Total change", (sum) => Math.abs(sum.after - sum.before), (sum) => change(info, sum.after, sum.before).share],
    );
  const body = html("tbody", {});
  const row = (/** @type {Frame} */ sum) =>
    html("tr", { title: sum.name.text, onclick: () => pick(sum.name.text) },
      ...columns.map(([, , cell]) => html("td", {}, cell(sum))),
      html("td", {}, sum.name.labels[sum.name.text.length > 60 ? 1 : 0]));
  const sortBy = (/** @type {(sum: Frame) => number} */ key) =>
    body.replaceChildren(...functions.sort((a, b) => key(b) - key(a)).slice(0, TABLE_ROWS).map(row));
  sortBy(columns[info.differential ? 2 : 0][1]);
  const headings = columns.map(([label, key]) => html("th", { onclick: () => sortBy(key) }, label));
  return html("table", { className: "functions" }, html("thead", {}, html("tr", {}, ...headings, html("th", {}, "Function"))), body);
}
