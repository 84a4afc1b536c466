// The text that describes a frame, a block of thin frames, the range and the search.
import { matchCount, placeWords, readAs } from "../page/details.js";
import { amount, counted, percent, sampleCount } from "../page/numbers.js";
import { duration, seconds } from "./axis.js";

/** @typedef {import("./stage.js").ChartStage} Chart */

/**
 * Only a wait has measured ends. All else is known to within a sample.
 * @param {Chart} chart
 * @param {import("./stage.js").Shown} shown
 */
export function describe({ lanes, view: { embedded: { info } } }, { lane, row, first, last, node, block }) {
  const { starts, ends, depths, nodes, weightsBefore, slice, tree } = lanes;
  let weight = 0, covered = 0, isMeasured = !block;
  for (let at = first; at <= last; at++) {
    if (row >= depths[nodes[at]]) continue;
    weight += weightsBefore[at + 1] - weightsBefore[at];
    covered += ends[at] - starts[at];
    isMeasured &&= Boolean(lanes.isWait[at]);
  }
  const start = starts[first], length = ends[last] - start, about = isMeasured && covered === length ? "" : "about ", mostly = block && tree.names[block.name];
  const numbers = [
    slice ? `Start: in the slice at ${seconds(start - (start % slice))} s` : `Start: ${seconds(start)} s`,
    `${block ? "Span" : "Duration"}: ${about}${duration(length)}`,
    covered < length ? `Gaps in it: about ${duration(length - covered)}` : "",
    `Weight: ${[amount(info, weight), sampleCount(info, Math.round(weight * 1e6) / 1e6), percent(weight, info.total > info.after ? info.total : info.after)].filter(Boolean).join(", ")}`,
    `Lane: ${lane.name}`,
    lane.isMixed ? "This may be the work of several threads" : "",
    ...(block ? [] : placeWords(tree.names[tree.name[node]])),
  ];
  const title = block ? `${counted(block.frames, "thin frames")}${mostly ? `, mostly ${mostly.text}` : ""}` : tree.names[tree.name[node]].labels[0];
  return { title, numbers };
}

/** @param {Chart} chart */
export function describeRange({ axis, band, lanes }) {
  const [from, to] = band ?? [axis.from, axis.to];
  return { title: "", numbers: [`Range: ${seconds(from)} s to ${seconds(to)} s`, `Length: ${duration(to - from)}`, `Lanes: ${lanes.all.length}`] };
}

/** @param {Chart} chart */
export function describeSearch({ matches, axis, view, lanes, selected }) {
  if (!matches) return "";
  const isZoomed = view.isZoomed(view.panes[0]), { matched, total } = matches.weigh(axis.from, axis.to, isZoomed), frames = matches.framesIn(axis);
  const scope = isZoomed ? "zoom" : view.state.range ? "the selected time" : "all";
  return `Matched ${view.info.leftOut ? "at least " : ""}${percent(matched, total)} of ${scope} (${matchCount(frames.length, lanes.positionOf(selected, frames))})${readAs(matches.names)}`;
}
