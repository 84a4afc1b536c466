// Ties a chart's state, pictures and page together. In the state, HIDE lists the collapsed lanes.
import { spans } from "../page/dom.js";
import { initialState } from "../state.js";
import { Trail } from "../trail.js";
import { Axis, parseRange, rangeKey } from "./axis.js";
import { describe, describeRange, describeSearch } from "./details.js";
import { Matches } from "./matches.js";
import { buildPage } from "./page.js";
import { Ruler } from "./ruler.js";
import { Sheet } from "./sheet.js";

/** @typedef {import("../state.js").State} State */
/** @typedef {import("./lanes.js").Frame & { block?: import("./blocks.js").Block }} Shown A frame, or a block of thin ones. */

/** Browsers refuse to change the address many times a second. */
const LINK_MILLISECONDS = 150;

export class App {
  /** @type {Shown | null} */
  selected = null;
  /** @type {Shown | null} */
  hovered = null;
  /** @type {{ x: number, y: number } | null} Where the pointer rests on the lanes. */
  pointer = null;
  /** @type {number[] | null} The range that is being dragged out. */
  band = null;
  /** @type {Matches | null} */
  matches = null;
  searchError = "";
  /** @type {Set<number>} */
  collapsed = new Set();
  axis = new Axis(0, 1, 0);
  linkTimer = 0;

  /**
   * @param {SVGSVGElement} svg
   * @param {import("../data/unpack.js").Description} info
   * @param {import("./lanes.js").Lanes} lanes
   */
  constructor(svg, info, lanes) {
    this.info = info;
    this.lanes = lanes;
    this.font = `${svg.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`;
    this.state = initialState(info);
    this.trail = new Trail(svg, this.state, (changes) => this.change(changes));
    this.page = buildPage(svg, this);
    this.ruler = new Ruler(this.page.ruler, this);
    this.sheet = new Sheet(this.page.scroller, this);
    this.apply(this.trail.linkedState);
  }

  get shown() {
    return this.hovered ?? this.selected;
  }

  /** @param {Partial<State>} changes */
  apply(changes) {
    const before = this.state, { search, ignoreCase, hide } = (this.state = { ...before, ...changes });
    if (search !== before.search || ignoreCase !== before.ignoreCase) {
      this.matches = null;
      this.searchError = "";
      try {
        if (search) this.matches = new Matches(this.lanes, search, Boolean(ignoreCase));
      } catch {
        this.searchError = "No name holds that, and it is not a regular expression";
      }
    }
    this.collapsed = new Set(hide === "all" ? this.lanes.all.keys() : hide.match(/\d+/g)?.map(Number));
    this.render();
  }

  /**
   * @param {Partial<State>} changes
   * @param {State} [left] The state to which Back is to return.
   */
  change(changes, left) {
    if (this.linkTimer && left) this.trail.record(left);
    clearTimeout(this.linkTimer);
    this.linkTimer = 0;
    this.apply(changes);
    this.trail.record(this.state, left);
  }

  /**
   * Shows a range, in a way that Back undoes.
   * @param {number} from
   * @param {number} to
   */
  navigate(from, to) {
    const range = rangeKey(this.lanes, from, to);
    this.change({ range }, range === this.state.range ? undefined : this.state);
  }

  /**
   * Shows a range as one of many small steps. Only the first from the whole chart is a place for Back.
   * @param {number} from
   * @param {number} to
   */
  slide(from, to) {
    if (!this.state.range) return this.navigate(from, to);
    this.apply({ range: rangeKey(this.lanes, from, to) });
    this.linkTimer ||= setTimeout(() => {
      this.linkTimer = 0;
      this.trail.record(this.state);
    }, LINK_MILLISECONDS);
  }

  /**
   * @param {number} time It stays where it is on the canvas.
   * @param {number} factor Of the range's length.
   */
  zoomAbout(time, factor) {
    this.slide(time - (time - this.axis.from) * factor, time + (this.axis.to - time) * factor);
  }

  /** @param {number} share Of the range's length. */
  pan(share) {
    const { from, to } = this.axis, shift = (to - from) * share;
    this.slide(from + shift, to + shift);
  }

  /** @param {Shown | null} shown */
  zoomTo(shown) {
    if (!shown) return;
    this.selected = shown.block ? null : shown;
    this.navigate(this.lanes.starts[shown.first], this.lanes.ends[shown.last]);
  }

  /**
   * Selects a frame and brings it into sight.
   * @param {Shown | null | undefined} frame
   */
  select(frame) {
    if (!frame) return;
    const start = this.lanes.starts[frame.first], end = this.lanes.ends[frame.last], { from, to } = this.axis;
    this.selected = frame;
    this.pointer = null;
    if (frame.row && this.collapsed.has(frame.lane.position)) this.toggle(frame.lane);
    if (end <= from || start >= to) this.pan((start + end - from - to) / 2 / (to - from));
    else if (frame.row >= this.sheet.strips[frame.lane.position].rows) this.sheet.measure();
    this.sheet.reveal(frame);
    this.refresh();
  }

  /** @param {import("./lanes.js").Lane} lane */
  toggle({ position }) {
    if (!this.collapsed.delete(position)) this.collapsed.add(position);
    this.change({ hide: [...this.collapsed].join("-") });
  }

  render() {
    const { page, state } = this, [from, to] = parseRange(this.lanes, state.range);
    page.panel.hidden = !state.panel;
    this.axis = new Axis(from, to, Math.min(this.info.width || Infinity, page.scroller.clientWidth));
    if (page.search.value !== state.search) page.search.value = state.search;
    page.matched.textContent = describeSearch(this);
    page.matched.classList.toggle("bad", Boolean(this.searchError));
    for (const { command, element } of page.buttons) if (command.pressed) element.ariaPressed = String(Boolean(command.pressed(this)));
    this.sheet.measure();
    this.ruler.draw();
    this.refresh();
  }

  /** Redraws after the selection, the pointer or the scroll position has changed. */
  refresh() {
    const { page, sheet } = this, found = this.pointer && !this.band ? sheet.find(this.pointer) : null, block = found?.block;
    this.hovered = null;
    if (found && block) {
      const { lane, row } = found, { first, last } = block;
      this.hovered = block.frames > 1 ? { lane, row, first, last, node: 0, block } : this.lanes.frameOf(lane, first, row);
    }
    sheet.canvas.style.cursor = block || (found && found.row < 0) ? "pointer" : "";
    const { name, numbers } = this.shown && !this.band ? describe(this, this.shown) : describeRange(this);
    if (page.name.textContent !== name) page.name.textContent = name;
    page.numbers.replaceChildren(...spans(numbers));
    sheet.draw();
  }
}
