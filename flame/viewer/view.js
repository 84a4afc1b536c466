// All that follows from the profile and the state. Each part is worked out again only if it must be.
import { callersOf, descend, layOut, walk, widthOf, withoutFunctions } from "./tree.js";

/** @typedef {import("./tree.js").Frame} Frame */
/** @typedef {import("./state.js").State} State */

export class View {
  /**
   * @param {import("./viewer_data.js").Profile} profile
   * @param {State} state
   */
  constructor(profile, state) {
    this.profile = profile;
    this.info = profile.info;
    this.state = state;
    /** The whole profile, less what is hidden. */
    this.base = profile.root;
    this.root = profile.root;
    this.zoom = profile.root;
    /** @type {import("./tree.js").Width} */
    this.width = "after";
    this.largestChange = 0;
    /** @type {Set<import("./viewer_data.js").Name>} */
    this.matching = new Set();
    /** @type {Frame[]} */
    this.matches = [];
    this.matchedWidth = 0;
    this.searchError = "";
    this.update(state, true);
  }

  /**
   * @param {State} state
   * @param {boolean} [everything]
   */
  update(state, everything) {
    const old = this.state;
    const changed = (/** @type {(keyof State)[]} */ ...keys) => everything || keys.some((key) => old[key] !== state[key]);
    this.state = state;
    if (changed("hide")) {
      const hidden = new Set(state.hide.split("\n"));
      this.base = state.hide ? withoutFunctions(this.profile.root, hidden, Boolean(this.info.chart)) : this.profile.root;
    }
    if (changed("hide", "callers")) this.root = (state.callers && callersOf(this.base, state.callers)) || this.base;
    if (changed("hide", "callers", "zoom")) this.zoom = this.root;
    if (changed("hide", "callers", "sort", "diffWidth")) this.arrange();
    if (changed("hide", "callers", "diffBy")) this.findLargestChange();
    if (changed("hide", "callers", "zoom")) {
      const [depth, x] = state.zoom.split(":").map(Number);
      const frame = descend(this.root, depth, x);
      if (frame && zoomKey(frame) === state.zoom) this.zoom = frame;
    }
    if (!this.zoom.width) this.zoom = this.root;
    this.state = { ...state, zoom: zoomKey(this.zoom) };
    if (changed("search", "ignoreCase")) this.matchNames();
    this.findMatches();
  }

  get isChart() {
    return Boolean(this.info.chart) && this.root === this.base;
  }

  /** The weight that the full width stands for. With --total it can exceed the profile's. */
  get span() {
    return this.zoom === this.base ? Math.max(this.zoom.width, this.info.total) : this.zoom.width;
  }

  get whole() {
    return Math.max(widthOf(this.width, this.info.after, this.info.before), this.info.total);
  }

  arrange() {
    const { sort, diffWidth } = this.state;
    this.width = this.info.differential && (diffWidth === "before" || diffWidth === "both") ? diffWidth : "after";
    layOut(this.zoom, { width: this.width, order: this.isChart ? "time" : sort === "weight" ? "weight" : "name" });
  }

  /** @param {Frame} frame */
  changeOf(frame) {
    const change = this.state.diffBy === "total" ? frame.after - frame.before : frame.selfAfter - frame.selfBefore;
    return this.info.negate ? -change : change;
  }

  findLargestChange() {
    this.largestChange = 0;
    if (this.info.differential) walk(this.root, (frame) => void (this.largestChange = Math.max(this.largestChange, Math.abs(this.changeOf(frame)))));
  }

  matchNames() {
    this.matching = new Set();
    this.searchError = "";
    try {
      const pattern = new RegExp(this.state.search, this.state.ignoreCase ? "i" : "");
      if (this.state.search) this.matching = new Set(this.profile.names.filter((name) => pattern.test(name.text)));
    } catch (error) {
      this.searchError = /** @type {Error} */ (error).message;
    }
  }

  findMatches() {
    this.matches = [];
    this.matchedWidth = 0;
    let outerDepth = Infinity;
    if (!this.matching.size) return;
    walk(this.zoom, (frame) => {
      if (frame.depth <= outerDepth) outerDepth = Infinity;
      if (!frame.width || !this.matching.has(frame.name)) return;
      this.matches.push(frame);
      if (outerDepth < Infinity) return;
      outerDepth = frame.depth;
      this.matchedWidth += frame.width;
    });
  }
}

/** @param {Frame} frame */
export function zoomKey(frame) {
  return frame.parent ? `${frame.depth}:${frame.x}:${frame.name.labels.at(-1)}` : "";
}
