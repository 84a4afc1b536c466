// A frame's name. Most are never in sight, so what takes work is made when it is first asked for.
import { withoutTier } from "./tiers.js";

/** @param {number} color */
export function cssColor(color) {
  return `#${color.toString(16).padStart(6, "0")}`;
}

export class Name {
  /** @type {Element | undefined} What --nameattr gave it. */
  markup;
  /** @type {string | null | undefined} */
  link;
  /** @type {Name | null | undefined} */
  plain;

  /**
   * @param {string[]} labels The function alone. From the longest to the shortest.
   * @param {string} before What stands before the function in the text.
   * @param {string} after
   * @param {string} tag
   * @param {(number | string)[]} colors Its own; as a waker, or where it mostly waits; and its package's.
   */
  constructor(labels, before, after, tag, colors) {
    this.labels = labels;
    this.before = before;
    this.after = after;
    this.tag = tag;
    this.colors = colors;
    /** Without its tag. */
    this.text = before + labels[0] + after;
    /** What siblings sort by. */
    this.key = tag ? `${this.text}_[${tag}]` : this.text;
  }

  /** Empty if the name has none, as is the next. */
  get library() {
    return this.before.slice(0, -1);
  }

  /** A file and a line. */
  get source() {
    return this.after.slice(1);
  }

  /** @param {number} at */
  colorAt(at) {
    const color = this.colors[at];
    return typeof color === "string" ? color : (this.colors[at] = cssColor(color));
  }

  get color() {
    return this.colorAt(0);
  }

  get secondColor() {
    return this.colorAt(1);
  }

  get packageColor() {
    return this.colorAt(2);
  }

  /** @returns {Name | null} The function that it is a JIT tier of, if its text marks one. */
  get untiered() {
    if (this.plain !== undefined) return this.plain;
    const { labels, before, after, tag, colors, key, markup, link } = this;
    if (withoutTier(labels[0]) === labels[0]) return (this.plain = null);
    return (this.plain = Object.assign(new Name(labels.map(withoutTier), before, after, tag, colors), { key, markup, link, plain: null }));
  }
}
