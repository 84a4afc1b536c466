// The chart in the shell: its range, the frames that are selected and pointed at, and the moves between them.
import { functionAt } from "../data/functions.js";
import { stacksThrough } from "../graph/frame.js";
import { html } from "../page/dom.js";
import { addScroller } from "../page/page.js";
import { Axis, parseRange, rangeKey } from "./axis.js";
import { describe, describeRange, describeSearch } from "./details.js";
import { listen } from "./input.js";
import { Matches } from "./matches.js";
import { Ruler } from "./ruler.js";
import { Sheet } from "./sheet.js";

/** @typedef {import("./lanes.js").Frame & { block?: import("./blocks.js").Block }} Shown A frame, or a block of thin ones. */

export class ChartStage {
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
  /** @type {Set<number>} */
  collapsed = new Set();
  axis = new Axis(0, 1, 0);
  /** The part of the state that chose the lanes' stacks. */
  chosen = "";

  /**
   * @param {import("../app.js").App} app
   * @param {import("./lanes.js").Lanes} lanes
   */
  constructor(app, lanes) {
    this.app = app;
    this.view = app.view;
    this.lanes = lanes;
    this.font = app.font;
    this.ruler = new Ruler(app.page.stage.appendChild(html("canvas", { className: "ruler" })), this);
    this.scroller = addScroller(app.page);
    this.scroller.classList.add("lanes");
    this.sheet = new Sheet(this.scroller, this);
    listen(this);
  }

  get shown() {
    return this.hovered ?? this.selected;
  }

  get name() {
    const { shown, lanes: { tree } } = this;
    return shown && !shown.block ? tree.names[tree.name[shown.node]] : null;
  }

  get subject() {
    return this.shown?.node ? functionAt(this.lanes.tree, this.shown.node) : null;
  }

  get scroll() {
    return String(Math.round(this.scroller.scrollTop) || "");
  }

  get width() {
    return Math.min(this.view.info.width || Infinity, this.scroller.clientWidth);
  }

  get isStale() {
    return this.width !== this.axis.width || this.sheet.canvas.clientHeight !== this.scroller.clientHeight;
  }

  /** The lanes have the stacks of the graph's zoom, less what is hidden. */
  chooseStacks() {
    const { source, within, state, panes: [{ zoom }] } = this.view, chosen = JSON.stringify([state.hide, state.zoom, state.within]);
    if (chosen === this.chosen) return;
    this.chosen = chosen;
    this.selected = this.hovered = this.matches = null;
    this.lanes.choose(source.tree, [zoom, within].flatMap((frame) => (frame?.parent ? [stacksThrough(frame)] : [])));
  }

  /** @param {boolean} isShown */
  follow(isShown) {
    const { view, lanes } = this, { state, hits } = view;
    this.scroller.hidden = this.ruler.canvas.hidden = !isShown;
    if (!isShown) return;
    this.chooseStacks();
    if (hits?.names !== this.matches?.names) this.matches = hits && new Matches(lanes, hits.names);
    this.collapsed = new Set(state.collapsed === "all" ? lanes.all.keys() : state.collapsed.match(/\d+/g)?.map(Number));
    if (state.range && !parseRange(lanes, state.range)) {
      view.missing.push("the time that it selects");
      state.range = "";
    }
    view.caveats = lanes.caveats;
    this.measure();
  }

  measure() {
    const { lanes, view: { state } } = this, [from, to] = parseRange(lanes, state.range) ?? [lanes.start, lanes.end];
    this.axis = new Axis(from, to, this.width);
    lanes.unseenGap = Math.max(1 / this.axis.scale, Number(state.gap) || 0);
  }

  /** @param {string} [scroll] */
  place(scroll) {
    const { width } = this.axis;
    this.sheet.measure();
    // A scroll bar or the table may have taken some of the width.
    if (this.width !== width) {
      this.measure();
      this.sheet.measure();
      this.app.describe();
    }
    if (scroll !== undefined) this.scroller.scrollTop = Number(scroll) || 0;
    this.ruler.draw();
    if (this.pointer) this.point(this.pointer);
  }

  reveal() {
    const { selected: frame, lanes, axis: { from, to } } = this;
    if (!frame) return;
    const start = lanes.starts[frame.first], end = lanes.ends[frame.last];
    if (frame.row && this.collapsed.has(frame.lane.position)) this.toggle(frame.lane);
    if (end <= from || start >= to) this.pan((start + end - from - to) / 2 / (to - from));
    else if (frame.row >= this.sheet.strips[frame.lane.position].rows) this.sheet.measure();
    this.sheet.reveal(frame);
  }

  draw() {
    this.sheet.draw();
  }

  dropPointer() {
    this.hovered = this.pointer = null;
  }

  /**
   * Finds what is under the pointer. The selected frame stays whole there, whatever gaps the scale shows in it.
   * @param {ChartStage["pointer"]} pointer
   */
  point(pointer) {
    const { sheet, selected, lanes } = this, found = pointer && !this.band ? sheet.find(pointer) : null, block = found?.block;
    this.pointer = pointer;
    this.hovered = null;
    if (found && block) {
      const { lane, row } = found, { first, last } = block;
      if (selected?.row === row && first <= selected.last && last >= selected.first && (block.frames === 1 || first >= selected.first)) this.hovered = selected;
      else this.hovered = block.frames > 1 ? { lane, row, first, last, node: 0, block } : lanes.frameOf(lane, first, row);
    }
    sheet.canvas.style.cursor = block || (found && found.row < 0) ? "pointer" : "";
    this.app.refresh();
  }

  describe() {
    return this.shown && !this.band ? describe(this, this.shown) : describeRange(this);
  }

  matchSummary() {
    return describeSearch(this);
  }

  /** @param {number} step */
  stepThroughMatches(step) {
    const frames = this.matches?.framesIn(this.axis) ?? [], at = this.lanes.positionOf(this.selected, frames);
    this.app.select(frames.at(at < 0 ? Math.min(step, 0) : (at + step) % frames.length));
  }

  /**
   * Selects a caller or the longest callee, and past a lane's last one goes on to the next lane.
   * @param {number} step
   */
  moveVertically(step) {
    const { lanes, selected, axis: { from, to } } = this;
    let frame = selected && (step < 0 ? lanes.frameOf(selected.lane, selected.first, selected.row - 1)
      : lanes.longest(selected.lane, selected.row + 1, Math.max(lanes.starts[selected.first], from), Math.min(lanes.ends[selected.last], to)));
    for (let at = selected ? selected.lane.position + step : 0; !frame && lanes.all[at]; at += selected ? step : 1) frame = lanes.longest(lanes.all[at], 0, from, to);
    this.app.select(frame);
  }

  /** @param {number} step */
  moveSideways(step) {
    this.app.select(this.selected && this.lanes.beside(this.selected, step));
  }

  /** @param {Shown | null} shown */
  zoomToSelected(shown = this.selected) {
    if (!shown) return;
    this.selected = shown.block ? null : shown;
    this.navigate(this.lanes.starts[shown.first], this.lanes.ends[shown.last], shown.block ? 0 : this.lanes.longestGap(shown));
  }

  /**
   * Shows a range, in a way that Back undoes.
   * @param {number} from
   * @param {number} to
   * @param {number} [gap] One that is not to end a frame.
   */
  navigate(from, to, gap) {
    const { state } = this.view, range = rangeKey(this.lanes, from, to);
    this.app.change({ range, baseline: "", gap: String((range && gap) || ""), row: "" }, range === state.range ? undefined : state);
  }

  /**
   * Shows a range as one of many small steps. Only the first from the whole chart is a place for Back.
   * @param {number} from
   * @param {number} to
   */
  slide(from, to) {
    const { app, view } = this, left = view.state, range = rangeKey(this.lanes, from, to);
    app.apply(range ? { range } : { range, baseline: "", gap: "" });
    if (range && !left.range) app.trail.record(view.state, left);
    else app.trail.recordSoon(view.state);
  }

  /**
   * Zooms about the pointer, or else the selected frame, or else the middle.
   * @param {number} factor Of the range's length.
   * @param {number} [x]
   */
  zoom(factor, x = this.pointer?.x) {
    const { axis, lanes, selected } = this, [from, to] = selected ? [lanes.starts[selected.first], lanes.ends[selected.last]] : [axis.from, axis.to];
    const time = axis.timeAt(x ?? (axis.x(from) + axis.x(to)) / 2);
    this.slide(time - (time - axis.from) * factor, time + (axis.to - time) * factor);
  }

  /** @param {number} share Of the range's length. */
  pan(share) {
    const { from, to } = this.axis, shift = (to - from) * share;
    this.slide(from + shift, to + shift);
  }

  /** @param {import("./lanes.js").Lane} lane */
  toggle({ position }) {
    if (!this.collapsed.delete(position)) this.collapsed.add(position);
    this.app.change({ collapsed: [...this.collapsed].join("-") });
  }
}
