// The colour of a frame.

const MATCH_COLOR = "#e650e6";

/**
 * The scale of palette_change_color in flame/color/palette.c, but from the page's own neutral colour.
 * @param {number} neutral
 * @param {number} target
 * @param {number} size From 0 to 1.
 */
function changeColor(neutral, target, size) {
  const share = size && 0.2 + 0.8 * size;
  const channel = (/** @type {number} */ shift) =>
    Math.round(((neutral >> shift) & 255) * (1 - share) + ((target >> shift) & 255) * share);
  return `rgb(${channel(16)},${channel(8)},${channel(0)})`;
}

/**
 * @param {import("./view.js").View} view
 * @param {import("./tree.js").Frame} frame
 * @param {boolean} isWaker
 * @param {number} neutral
 */
export function colorOf(view, frame, isWaker, neutral) {
  const { name } = frame;
  if (view.matching.has(name)) return MATCH_COLOR;
  if (!view.info.differential || name.text === "-" || name.text === "--") return isWaker ? name.wakerColor : name.color;
  const change = view.changeOf(frame);
  return changeColor(neutral, change > 0 ? view.info.grew : view.info.shrank, change && Math.abs(change) / view.largestChange);
}
