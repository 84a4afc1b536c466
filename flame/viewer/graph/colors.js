// The colours of a frame and of its label.
import { difference } from "../data/call_tree.js";
import { waitingOf } from "../data/waits.js";

export const MATCH_COLOR = "#e650e6";

/** Below this relative luminance, white text has more contrast than black. */
const DARK = 0.179;

/**
 * @param {number} from
 * @param {number} to
 * @param {number} share From 0 to 1.
 */
function blend(from, to, share) {
  const channel = (/** @type {number} */ shift) => Math.round(((from >> shift) & 255) * (1 - share) + ((to >> shift) & 255) * share);
  return `rgb(${channel(16)},${channel(8)},${channel(0)})`;
}

/** @param {string} color As `#rrggbb`. */
export function colorNumber(color) {
  return parseInt(color.slice(1), 16);
}

/**
 * A paler colour, for the frames between the root and the zoom.
 * @param {string} color As `#rrggbb`.
 */
export function faded(color) {
  return blend(colorNumber(color), 0xdddddd, 0.55);
}

/**
 * Black or white, whichever is easier to read on a colour.
 * @param {string} color As `#rrggbb`.
 */
export function inkOn(color) {
  const light = (/** @type {number} */ shift) => (((colorNumber(color) >> shift) & 255) / 255) ** 2.2;
  return 0.2126 * light(16) + 0.7152 * light(8) + 0.0722 * light(0) < DARK ? "#fff" : "#000";
}

/**
 * @param {import("../view.js").View} view
 * @param {import("./frame.js").Frame} frame
 */
function hasSecondColor(view, frame) {
  const weights = view.info.showsWaits ? waitingOf(frame) : null;
  return weights ? 2 * weights.waiting > weights.total : view.wakers?.[frame.nodes[0]];
}

/**
 * The part of a change that noise does not explain, as in flame/model/graph.c.
 * @param {import("../data/unpack.js").Description} info
 * @param {number[]} weights After and before.
 */
function beyondNoise({ noise, drift }, [after, before]) {
  const change = difference(after, before), mean = (after + before) / 2;
  const margin = 3 * Math.sqrt(noise * mean), drifted = (2 * mean * (drift - 1)) / (drift + 1);
  return Math.max(change - Math.max(drifted, 0) - margin, 0) + Math.min(change - Math.min(drifted, 0) + margin, 0);
}

/**
 * @param {import("../view.js").View} view
 * @param {import("./pane.js").Pane} pane
 * @param {import("./frame.js").Frame} frame
 * @param {number} neutral The page's colour for no change.
 */
export function colorOf(view, pane, frame, neutral) {
  const { info, hits } = view, { name } = frame;
  if (hits?.has(frame)) return MATCH_COLOR;
  if (view.colorsByPackage) return name.packageColor;
  if (!info.differential || name.text === "-" || name.text === "--") return hasSecondColor(view, frame) ? name.secondColor : name.color;
  const change = beyondNoise(info, pane.compared(frame));
  // This is the scale of palette_change_color in flame/color/palette.c.
  return blend(neutral, change > 0 ? info.grew : info.shrank, change && 0.125 + 0.875 * Math.min(Math.abs(change) / pane.largestChange, 1));
}
