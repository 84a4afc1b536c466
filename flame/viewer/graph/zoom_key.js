// A frame's address in a link: its depth, the turn at each fork, and a hash of the names on the way.
// It holds under any weights and layout, and the hash keeps a link into a different graph from misleading.
import { pathTo } from "./frame.js";

/** @typedef {import("./frame.js").Frame} Frame */

/** @param {Frame} frame */
export function zoomKey(frame) {
  const path = pathTo(frame).slice(1);
  const turns = path.filter((step) => step.parent?.made?.length !== 1).map((step) => step.index.toString(36));
  let hash = 0;
  for (const { name: { text } } of path) for (let i = 0; i <= text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619) + 1;
  return path.length ? `${frame.depth}_${turns.join(".")}_${(hash >>> 0).toString(36)}` : "";
}

/**
 * The frame that has a key, or null.
 * @param {Frame} root
 * @param {string} key
 */
export function findZoom(root, key) {
  const [depth, list = ""] = key.split("_"), turns = list.split(".").reverse();
  /** @type {Frame | undefined} */
  let frame = root;
  while (frame && frame.depth < Number(depth)) {
    /** @type {Frame[]} */
    const children = frame.children;
    const index = children.length > 1 ? parseInt(turns.pop() ?? "", 36) : 0;
    frame = children.find((child) => child.index === index);
  }
  return frame && zoomKey(frame) === key ? frame : null;
}

/**
 * The frame of another tree that has the same callers, as far as that tree has them.
 * @param {Frame} frame
 * @param {Frame} root
 */
export function counterpart(frame, root) {
  return pathTo(frame).slice(1).reduce((found, step) => found.children.find((child) => child.name === step.name) ?? found, root);
}
