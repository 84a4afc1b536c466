// All that follows from the profile and the state. Each part is worked out again only if it must be.
import { findWakers, onlyStacks, withoutFunctions } from "./data/call_tree.js";
import { findFunction } from "./data/functions.js";
import { Hits, findNames } from "./data/search.js";
import { findWaits } from "./data/waits.js";
import { layOut, stacksThrough, widthOf } from "./graph/frame.js";
import { widestMatches } from "./graph/matches.js";
import { neighbourPane, turnedPane, wholePane } from "./graph/pane.js";
import { findZoom } from "./graph/zoom_key.js";
import { HOME } from "./state.js";

/** @typedef {import("./graph/frame.js").Frame} Frame */
/** @typedef {import("./graph/pane.js").Pane} Pane */
/** @typedef {import("./state.js").State} State */
/** @typedef {import("./data/unpack.js").Profile} Profile */
/**
 * @typedef {object} Times What a profile with times has besides.
 * @property {(state: State, missing: string[]) => Profile} [narrow] Gives the profile of the state's ranges.
 * @property {(app: import("./app.js").App) => import("./app.js").Stage} [makeChart]
 * @property {string} [view] The one that the page opens with.
 */
/** @typedef {Profile & Times} Source */

/** The member of the state that holds each pane's zoom. */
export const ZOOMS = /** @type {const} */ (["zoom", "calleeZoom"]);

export class View {
  /**
   * @param {Source} profile
   * @param {State} state
   */
  constructor(profile, state) {
    this.embedded = profile;
    this.info = profile.info;
    this.narrow = profile.narrow;
    this.hasChart = Boolean(profile.makeChart);
    /** The ranges that the weights are of. */
    this.ranges = "";
    this.values = profile.values;
    this.findings = profile.findings ?? [];
    this.hotLines = profile.hotLines;
    this.state = state;
    /**
     * Every figure comes from this: the whole profile, or the time or the value that is selected.
     * @type {import("./data/call_tree.js").WeightedTree}
     */
    this.original = profile;
    /** The same, less what is hidden. */
    this.source = this.original;
    /** @type {Uint8Array | null} */
    this.wakers = null;
    /** @type {Pane[]} */
    this.panes = [];
    /**
     * The zoom of the graph in the other direction, to whose stacks this one keeps.
     * @type {Frame | null}
     */
    this.within = null;
    /** @type {import("./graph/frame.js").Width} */
    this.width = "after";
    /** @type {Hits | null} */
    this.hits = null;
    /** @type {Frame[]} */
    this.matches = [];
    this.searchError = "";
    /**
     * What the last state asked for that this graph does not have.
     * @type {string[]}
     */
    this.missing = [];
    /**
     * What a reader of the chart must know, once that has been shown.
     * @type {string[]}
     */
    this.caveats = [];
    /**
     * What the state leads to, if it has no weight in the chosen value.
     * @type {Frame | null}
     */
    this.weightless = null;
    this.update(state, true);
  }

  /**
   * @param {State} state
   * @param {boolean} [everything]
   */
  update(state, everything) {
    const old = this.state;
    const changed = (/** @type {(keyof State)[]} */ ...keys) => everything || keys.some((key) => old[key] !== state[key]);
    this.state = { ...state };
    this.missing = [];
    if (state.view === "chart" && !this.hasChart) this.missing.push("a chart");
    if (state.view !== "chart" || !this.hasChart) this.state.view = "graph";
    if (changed("value")) everything = this.selectValue() || everything;
    everything = this.selectTime() || everything;
    if (changed("hide")) this.hideFunctions();
    const rebuilt = changed("hide", "callers", "sandwich", "reverse", "within"), moved = rebuilt || changed(...ZOOMS);
    if (rebuilt) this.makePanes();
    if (moved) this.findZooms();
    const rearranged = moved || changed("sort", "diffWidth");
    if (rearranged) this.arrange();
    if (rebuilt || changed("diffBy")) for (const pane of this.panes) pane.scaleColors(state.diffBy === "total");
    if (changed("hide", "search", "ignoreCase", "finding")) this.search();
    if (rearranged || changed("search", "ignoreCase", "finding")) this.matches = this.hits ? widestMatches(this.hits, this.panes.map((pane) => pane.zoom)) : [];
  }

  get isHome() {
    return Object.keys(HOME).every((key) => !this.state[/** @type {keyof State} */ (key)]);
  }

  /** The one whose frames are lit. */
  get finding() {
    return this.findings.find((_, at) => this.state.finding === String(at + 1));
  }

  /** @returns {[string, number][] | undefined} A chart colours by name alone, so only its waits have their colour. */
  get legend() {
    const { packages, legend, showsWaits } = this.info;
    return this.colorsByPackage ? packages : this.showsLanes && showsWaits ? [["waiting", legend[1][1]]] : legend;
  }

  /** In a differential the colours are those of the change. */
  get colorsByPackage() {
    return this.state.colors === "package" && Boolean(this.info.packages) && !this.info.differential;
  }

  /** Whether the chart stands in place of the graph. */
  get showsLanes() {
    return this.state.view === "chart" && !this.state.callers;
  }

  /** Whether the graph starts from the other end of the stacks than the tree does. */
  get isTurned() {
    return Boolean(this.state.reverse) !== this.original.tree.reversed;
  }

  /** Whether the frames keep the order of an input that has no times. */
  get isInOrder() {
    return Boolean(this.info.chart) && !this.state.callers && !this.isTurned;
  }

  /**
   * Whether a pane's full width stands for less than the whole.
   * @param {Pane} pane
   */
  isZoomed(pane) {
    return Boolean(pane.zoom.parent || pane.relation || this.within);
  }

  /** The weights of the whole profile. */
  get totals() {
    const { after, before } = this.source.weights;
    return { after: after.total[0], before: before?.total[0] ?? 0 };
  }

  /** What shares of the whole are taken of. With --total it can exceed the profile's weight. */
  get whole() {
    return Math.max(widthOf(this.width, this.totals.after, this.totals.before), this.info.total);
  }

  /** @param {Frame} frame */
  paneOf(frame) {
    return this.panes.find((pane) => pane.root.growth === frame.growth) ?? this.panes[0];
  }

  /** Returns whether the graph has the state's value. */
  selectValue() {
    const { state } = this, chosen = this.values?.find(({ info }) => info.valueName === state.value && info.after);
    if (chosen) [this.original, this.info] = [chosen, chosen.info];
    else if (state.value) this.missing.push(`the value ${state.value.slice(0, 80)}`);
    state.value = this.info.valueName ?? "";
    return Boolean(chosen);
  }

  /** Returns whether the weights have changed. A chart draws from its lanes, and needs those of its range only for the table. */
  selectTime() {
    const state = this.showsLanes ? { ...this.state, range: this.state.panel === "table" ? this.state.range : "", baseline: "" } : this.state;
    if (!this.narrow) state.range = state.baseline = "";
    if (!this.narrow || state.range + state.baseline === this.ranges) return false;
    const selected = this.narrow(state, this.showsLanes ? [] : this.missing);
    [this.original, this.info, this.ranges] = [selected, selected.info, state.range + state.baseline];
    return true;
  }

  /** What the figures are of, in words. */
  get scope() {
    return this.ranges ? (this.info.times ?? "the selected time") : "the whole profile";
  }

  /** The same, as shares call it. */
  get wholeName() {
    return this.ranges ? "the selected time" : "all";
  }

  hideFunctions() {
    const asked = this.state.hide ? this.state.hide.split("\n") : [];
    const nodes = asked.map((key) => findFunction(this.original.tree, key)), hidden = asked.filter((_, at) => nodes[at].length);
    if (hidden.length < asked.length) this.missing.push("a function that it hides");
    this.state.hide = hidden.join("\n");
    this.original.weights.waits ??= findWaits(this.original, this.info.waits);
    this.source = hidden.length ? withoutFunctions(this.original, new Set(nodes.flat())) : this.original;
    this.wakers = this.info.showsWakers ? findWakers(this.source) : null;
  }

  makePanes() {
    const { state, source } = this;
    const callers = state.callers ? neighbourPane(source, state.callers, "callers") : null;
    const callees = callers && state.sandwich ? neighbourPane(source, state.callers, "callees") : null;
    if (state.callers && !callers) this.missing.push(`the function ${state.callers.slice(0, 80)}`);
    if (!callers) state.callers = state.sandwich = "";
    if (callers || this.isInOrder) state.within = "";
    this.within = state.within ? findZoom(this.graphOf(source, !this.isTurned).root, state.within) : null;
    if (state.within && !this.within) this.missing.push("the frame that it zooms to");
    if (!this.within) state.within = "";
    const kept = this.within ? onlyStacks(source, stacksThrough(this.within)) : source;
    this.panes = [callers ?? this.graphOf(kept, this.isTurned), ...(callees ? [callees] : [])];
  }

  /**
   * @param {import("./data/call_tree.js").WeightedTree} source
   * @param {boolean} isTurned
   */
  graphOf(source, isTurned) {
    return isTurned ? turnedPane(source) : wholePane(source, Boolean(this.state.hide) && !this.info.chart);
  }

  findZooms() {
    this.weightless = null;
    this.panes.forEach((pane, position) => {
      const found = findZoom(pane.root, this.state[ZOOMS[position]]);
      pane.zoom = found ?? pane.root;
      if (this.values && !pane.zoom.after) this.zoomOutToWeight(pane);
      if (found) return;
      this.state[ZOOMS[position]] = "";
      this.missing.push("the frame that it zooms to");
    });
  }

  /**
   * The state keeps its zoom, which so comes back with a value that has it.
   * @param {Pane} pane
   */
  zoomOutToWeight(pane) {
    this.weightless = pane.zoom;
    while (pane.zoom.parent && !pane.zoom.after) pane.zoom = pane.zoom.parent;
  }

  arrange() {
    const { info, state: { sort, diffWidth } } = this;
    const asked = info.differential && (diffWidth === "before" || diffWidth === "both") ? diffWidth : "after";
    // A zoom that only the other side has would leave nothing to draw.
    this.width = this.panes.every(({ zoom }) => widthOf(asked, zoom.after, zoom.before)) ? asked : "both";
    const order = this.isInOrder ? "time" : sort === "weight" ? "weight" : "name";
    for (const pane of this.panes) {
      if (pane.root.layout?.width !== this.width || pane.root.layout.order !== order) layOut(pane.zoom, { width: this.width, order });
      pane.span = this.isZoomed(pane) ? pane.zoom.width : this.whole;
      // A function whose callers are shown is drawn even if it has no weight in this value.
      if (this.values) pane.span ||= 1;
    }
  }

  search() {
    const { search, ignoreCase } = this.state, { tree, weights } = this.source;
    this.hits = null;
    this.searchError = "";
    if (this.state.finding && !this.finding) this.missing.push("that finding");
    if (search || !this.finding) this.state.finding = "";
    if (this.finding) this.hits = new Hits(tree, new Set(), weights, this.finding.nodes);
    try {
      if (search) this.hits = new Hits(tree, findNames(tree.names, search, Boolean(ignoreCase)), weights);
    } catch (error) {
      this.searchError = /** @type {Error} */ (error).message;
    }
  }
}
