// The timeline's part of the page: a plot, the words about it, and the pointer and keys that select.
import { Hits } from "../data/search.js";
import { functionOf } from "../data/tiers.js";
import { html } from "../page/dom.js";
import { between } from "./ranges.js";

/** @typedef {import("./cells.js").Range} Range */
/** @typedef {"range" | "baseline"} Target The member of the state that a selection sets. */
/** @typedef {{ anchor: number, target: Target }} Gesture A selection that is being made. */

/** @typedef {{ range: Range | null, baseline: Range | null, cursor: Range | null }} Marks */

/**
 * What the panel shows: a heat map, or the curve of a heap.
 * @typedef {object} Plot
 * @property {string} className
 * @property {HTMLElement} [legend]
 * @property {string} home What the button says that drops the selection.
 * @property {(point: PointerEvent) => number} cellAt
 * @property {(key: string) => Range | null} find The cells of a link.
 * @property {(range: Range) => string} keyOf
 * @property {(matches: Uint8Array | null) => void} paint Takes, by stack, whether a search finds it.
 * @property {(marks: Marks) => void} draw
 * @property {(panel: TimelinePanel, marks: Marks) => (Node | string)[]} selectionWords
 * @property {(cursor: Range | null) => string} readingWords
 */

export class TimelinePanel {
  /**
   * @param {import("../app.js").App} app
   * @param {import("./cells.js").Cells} cells
   * @param {import("../data/unpack.js").Profile} whole
   * @param {(canvas: HTMLCanvasElement) => Plot} makePlot
   */
  constructor(app, cells, whole, makePlot) {
    this.app = app;
    this.cells = cells;
    this.whole = whole;
    /** What the plot was last painted for. It starts as no search has it. */
    this.painted = ["unpainted"];
    /** The cell under the pointer, or the one that the keys have moved to. */
    this.cursor = 0;
    this.isPointedAt = false;
    /** The range that the cursor was last placed for. */
    this.range = "";
    /** @type {Gesture | null} */
    this.drag = null;
    /** @type {Gesture | null} */
    this.extension = null;
    /** The next selection is the baseline. */
    this.isComparing = false;
    this.canvas = html("canvas", { tabIndex: 0, role: "application", ariaLabel: "Timeline. The arrow keys move, and with Shift they select." });
    this.plot = makePlot(this.canvas);
    this.selection = html("span", { className: "selection", role: "status" });
    this.reading = html("p", { className: "reading" });
    this.tools = html("span", { className: "bar" });
    this.element = html("section", { className: `timeline ${this.plot.className}` },
      this.reading, this.canvas, this.plot.legend ?? "", html("div", {}, this.selection, this.tools));
    this.commands = this.makeCommands();
    this.listen();
  }

  /** @returns {import("../commands.js").Command[]} */
  makeCommands() {
    const hasRange = () => this.app.view.state.range, fits = () => !this.app.view.showsLanes;
    return [
      { key: "r", help: "Go to the timeline, or back to the graph. There the arrow keys move, Shift with them selects, and Enter selects one cell",
        fits, run: (app) => (this.hasFocus ? app.stage.scroller : this.canvas).focus() },
      { key: "v", help: "Compare the selected range with a second one, which can also be dragged with Shift", label: () => "Compare", enabled: hasRange,
        fits, pressed: (app) => this.isComparing || app.view.state.baseline, run: () => this.toggleComparison() },
      { key: "x", help: "Drop the selected time", label: () => this.plot.home, enabled: hasRange, run: (app) => app.navigate({ range: "", baseline: "", gap: "" }) },
    ];
  }

  get hasFocus() {
    return document.activeElement === this.canvas;
  }

  /** @param {Target} target */
  chosen(target) {
    return this.drag?.target === target ? between(this.drag.anchor, this.cursor) : this.plot.find(this.app.view.state[target]);
  }

  toggleComparison() {
    const { app } = this;
    if (app.view.state.baseline) return app.navigate({ baseline: "" });
    this.isComparing = !this.isComparing;
    this.canvas.focus();
    app.render();
  }

  /**
   * @param {boolean} [isSecond]
   * @returns {Gesture}
   */
  startGesture(isSecond) {
    return { anchor: this.cursor, target: this.app.view.state.range && (isSecond || this.isComparing) ? "baseline" : "range" };
  }

  /**
   * Selects from a gesture's anchor to the cursor.
   * @param {Gesture} gesture
   * @param {boolean} isNew Back undoes a whole gesture, and not each of its steps.
   */
  select({ anchor, target }, isNew) {
    const { app } = this, key = this.plot.keyOf(between(anchor, this.cursor));
    this.isComparing = false;
    if (target === "range") this.range = key;
    app.change({ [target]: key }, isNew && key !== app.view.state[target] ? app.view.state : undefined);
  }

  /**
   * Returns whether the key was used.
   * @param {KeyboardEvent} event
   */
  handleKey({ key, shiftKey, ctrlKey, metaKey, altKey }) {
    const { rows, cells } = this.cells.grid;
    const step = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -rows, ArrowRight: rows, PageUp: -10 * rows, PageDown: 10 * rows, Home: -cells, End: cells }[key];
    if (ctrlKey || metaKey || altKey) return false;
    if (key === "Escape" && (this.drag || this.isComparing)) {
      this.drag = null;
      this.isComparing = false;
      this.app.render();
    } else if (key === "Enter" || key === " ") {
      this.select(this.startGesture(), true);
    } else if (step) {
      const extension = shiftKey && (this.extension ?? this.startGesture());
      this.cursor = Math.max(Math.min(this.cursor + step, cells - 1), 0);
      if (extension) this.select(extension, !this.extension);
      this.extension = extension || null;
      this.refresh();
    } else {
      return false;
    }
    return true;
  }

  /** @param {PointerEvent} event */
  point(event) {
    this.cursor = this.plot.cellAt(event);
    this.isPointedAt = true;
    this.extension = null;
  }

  listen() {
    const { canvas } = this;
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      this.point(event);
      this.drag = this.startGesture(event.shiftKey);
      canvas.setPointerCapture(event.pointerId);
      this.refresh();
    };
    canvas.onpointermove = (event) => {
      this.point(event);
      this.refresh();
    };
    canvas.onpointerup = (event) => {
      const { drag } = this;
      this.point(event);
      this.drag = null;
      if (drag) this.select(drag, true);
    };
    canvas.onpointerleave = canvas.onpointercancel = () => {
      this.drag = null;
      this.isPointedAt = false;
      this.refresh();
    };
    canvas.onfocus = canvas.onblur = () => this.refresh();
    canvas.onkeydown = (event) => {
      if (!this.handleKey(event)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    new ResizeObserver(() => this.refresh()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.refresh());
  }

  /** Tells the plot which stacks have a match. A hidden function is no match. */
  paint() {
    const { hits, state } = this.app.view, wanted = state.search && hits ? [state.search, state.ignoreCase, state.hide] : [];
    if (wanted.join(";") === this.painted.join(";")) return;
    this.painted = wanted;
    const hidden = new Set(state.hide.split("\n"));
    const found = state.search && hits ? new Hits(this.whole.tree, new Set([...hits.names].filter((name) => !hidden.has(functionOf(name).text)))) : null;
    this.plot.paint(found && new Uint8Array(this.cells.nodes.map((node) => found.atOrAbove[node])));
  }

  /** Redraws after the cursor has moved. */
  refresh() {
    if (this.canvas.hidden) return;
    const range = this.chosen("range"), baseline = this.chosen("baseline");
    const cursor = this.isPointedAt || this.canvas.matches(":focus-visible") ? between(this.cursor, this.cursor) : null;
    const marks = { range, baseline, cursor }, words = html("span", {}, ...this.plot.selectionWords(this, marks));
    // Text that stays the same must stay selected, so that it can be copied.
    if (words.textContent !== this.selection.textContent) this.selection.replaceChildren(words);
    this.reading.textContent = this.plot.readingWords(cursor);
    this.plot.draw(marks);
  }

  /** Redraws after the state has changed. */
  render() {
    this.isComparing &&= Boolean(this.app.view.state.range);
    this.extension = null;
    const { state: { range }, showsLanes } = this.app.view;
    if (range !== this.range) this.cursor = this.plot.find(range)?.from ?? this.cursor;
    this.range = range;
    this.canvas.hidden = this.reading.hidden = showsLanes;
    if (showsLanes) return this.selection.replaceChildren("Click a frame, or drag along the axis, to zoom. Drag the lanes to pan.");
    this.paint();
    this.refresh();
  }
}
