// The shell: it ties the state, the page and the stage together.
import { COMMANDS, commandsFor } from "./commands.js";
import { counterpart, zoomKey } from "./graph/zoom_key.js";
import { notesOf, rowNumbers } from "./page/details.js";
import { spans } from "./page/dom.js";
import { findingsLabel, findingsPanel, markChosenFinding } from "./page/findings.js";
import { buildPage, keyTable, legend } from "./page/page.js";
import { listingsOf, sourcePanel } from "./page/source.js";
import { Table } from "./page/table.js";
import { GraphStage } from "./stage.js";
import { HOME, ROOT, initialState } from "./state.js";
import { Trail } from "./trail.js";
import { View, ZOOMS } from "./view.js";

/** @typedef {import("./state.js").State} State */
/** @typedef {import("./page/page.js").Addition} Addition */

/**
 * What the shell needs of the graph or the chart.
 * @typedef {object} Stage
 * @property {HTMLElement} scroller It takes the keys.
 * @property {unknown} selected A frame, as is the next.
 * @property {unknown} hovered
 * @property {import("./data/name.js").Name | null} name That of the frame that is described.
 * @property {{ text: string, key: string } | null} subject Its function.
 * @property {string} scroll As the state has it.
 * @property {boolean} isStale Its size has changed since it was placed.
 * @property {(isShown: boolean) => void} follow Takes up a new state.
 * @property {(scroll?: string) => void} place Sizes it, once the rest of the page has its size.
 * @property {() => void} reveal Scrolls to the selected frame.
 * @property {() => void} draw
 * @property {() => void} dropPointer
 * @property {() => { title: string, numbers: (string | false | 0)[] }} describe
 * @property {() => string} matchSummary
 * @property {(step: number) => void} stepThroughMatches
 * @property {(step: number) => void} moveVertically
 * @property {(step: number) => void} moveSideways
 * @property {() => void} zoomToSelected
 */

const TOAST_MILLISECONDS = 2000;
/** In a tree with more nodes, a search waits for a pause in the typing. */
const MANY_NODES = 30000;
const TYPING_MILLISECONDS = 200;

export class App {
  /**
   * @param {SVGSVGElement} svg
   * @param {import("./view.js").Source} profile
   * @param {(app: App) => Addition} [makeAddition]
   */
  constructor(svg, profile, makeAddition) {
    this.svg = svg;
    this.makeChart = profile.makeChart;
    this.font = `${svg.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`;
    this.addition = makeAddition?.(this);
    const own = [...COMMANDS, ...commandsFor(profile)];
    this.allCommands = [...own, ...(this.addition?.commands ?? [])];
    this.trail = new Trail(svg, initialState(profile), (changes) => this.change(changes));
    this.view = new View(profile, this.trail.linkedState);
    this.page = buildPage(svg, profile.info, own, (key) => this.press(key), this.addition);
    this.graph = new GraphStage(this);
    /** @type {Stage | undefined} */
    this.chart = undefined;
    this.table = new Table(this.page.panel, this.view, (changes) => this.change(changes));
    this.typingTimer = 0;
    this.toastTimer = 0;
    /** What the panel was last filled with. While that stays, so do its focus and its scroll position. */
    this.panelShows = "";
    this.render(this.view.state.scroll);
  }

  /** The commands that fit what is shown. A timeline can make a differential of a plain graph. */
  get commands() {
    return this.allCommands.filter((command) => !command.fits || command.fits(this));
  }

  /** @returns {Stage} */
  get stage() {
    return this.view.showsLanes && this.makeChart ? (this.chart ??= this.makeChart(this)) : this.graph;
  }

  /** The table's row, if the details describe that and no frame. */
  get row() {
    return this.stage.hovered ? null : this.table.chosen;
  }

  /** The function that the details describe and that commands act on, or null for the root of the profile. */
  get subject() {
    return this.row ?? this.stage.subject;
  }

  /** @param {string} key */
  press(key) {
    if (this.typingTimer) this.change({});
    const command = this.commands.find((candidate) => candidate.key === key);
    if (command && (!command.enabled || command.enabled(this))) command.run(this);
    return Boolean(command);
  }

  /**
   * @param {Partial<State>} changes
   * @param {State} [left] The state to which Back is to return.
   */
  change(changes, left) {
    this.stage.dropPointer();
    this.apply(changes);
    this.trail.record(this.view.state, left);
  }

  /**
   * Applies a change, and leaves the link to the caller.
   * @param {Partial<State>} changes
   */
  apply(changes) {
    const typed = this.typingTimer ? { search: this.page.search.value } : {};
    clearTimeout(this.typingTimer);
    if (this.typingTimer) this.svg.ariaBusy = null;
    this.typingTimer = 0;
    this.view.update({ ...this.view.state, ...typed, ...changes });
    this.render(changes.scroll);
  }

  /**
   * Applies a change that Back can undo.
   * @param {Partial<State>} changes
   */
  navigate(changes) {
    this.change({ row: "", ...changes }, this.view.state);
  }

  /** Follows a change of the text in the search box. */
  type() {
    if (this.view.source.tree.name.length < MANY_NODES) return this.change({ search: this.page.search.value });
    clearTimeout(this.typingTimer);
    this.svg.ariaBusy = "true";
    this.typingTimer = setTimeout(() => this.change({}), TYPING_MILLISECONDS);
  }

  /** A place that was reached by a link has none before it, so Back leads to the whole profile. */
  back() {
    if (this.trail.length > 0) this.trail.back();
    else if (!this.trail.pendingSteps) this.change(HOME);
  }

  /**
   * Hides a function, and stays as near to the zoom as the new tree allows.
   * @param {string} key
   */
  hide(key) {
    const { view } = this, { state: left, within } = view, zooms = view.panes.map((pane) => pane.zoom);
    view.update({ ...left, ...(key === left.callers ? ROOT : {}), zoom: "", calleeZoom: "", within: "", row: "", hide: `${left.hide}${left.hide && "\n"}${key}` });
    const kept = key === left.callers ? [] : view.panes.map((pane, position) => [ZOOMS[position], zoomKey(counterpart(zooms[position], pane.root))]);
    if (within) kept.push(["within", zoomKey(counterpart(within, view.graphOf(view.source, !view.isTurned).root))]);
    this.change(Object.fromEntries(kept), left);
  }

  /**
   * Selects a frame of the stage. The table's row gives way to it, and an open source panel follows it.
   * @param {unknown} frame
   */
  select(frame) {
    const { stage, view: { state } } = this;
    if (!frame) return;
    stage.selected = frame;
    stage.dropPointer();
    const source = state.panel === "source" ? (stage.subject?.text ?? "") : state.source;
    // The details come first, as they may take room from the stage.
    if (state.row || source !== state.source) this.change({ row: "", source });
    else this.describe();
    stage.reveal();
    stage.draw();
  }

  /** Keeps the stage's scroll position in the state. */
  scrolled() {
    const { stage: { scroll }, view: { state } } = this;
    if (scroll !== state.scroll) this.trail.recordSoon(Object.assign(state, { scroll }));
  }

  /**
   * Shows a short message for a moment.
   * @param {string} text
   */
  tell(text) {
    this.page.toast.textContent = text;
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(() => (this.page.toast.textContent = ""), TOAST_MILLISECONDS);
  }

  renderTitle() {
    const { page, view: { info, hasChart, showsLanes } } = this;
    const title = hasChart ? info.title.replace(/^Flame (Graph|Chart)(?=:|$)/, showsLanes ? "Flame Chart" : "Flame Graph") : info.title;
    if (page.title.data === title) return;
    page.title.data = title;
    this.svg.querySelector(":scope > title")?.replaceChildren(title);
  }

  renderPanel() {
    const { page, view } = this, { panel, source } = view.state, shows = panel === "source" ? `${panel} ${source}` : panel;
    if (panel === "table") this.table.show();
    else if (panel === "keys") page.panel.replaceChildren(keyTable(this.commands));
    else if (shows !== this.panelShows) page.panel.replaceChildren(...(panel === "source" ? sourcePanel(this) : panel === "findings" && page.findings ? findingsPanel(this) : []));
    page.panel.hidden = !page.panel.firstChild;
    page.panel.className = panel === "findings" ? "narrow" : "";
    if (shows !== this.panelShows) page.panel.scrollTo(0, 0);
    this.panelShows = shows;
    this.table.markChosen();
    markChosenFinding(this);
  }

  /** @param {string} [scroll] */
  render(scroll) {
    const { page, view, stage } = this, { search } = view.state;
    for (const each of [this.graph, this.chart]) each?.follow(each === stage);
    this.renderTitle();
    this.renderPanel();
    page.findings?.replaceChildren(findingsLabel(view));
    page.legend.replaceChildren(legend(view.info, view.legend));
    this.addition?.render();
    page.notes.replaceChildren(...notesOf(view));
    if (page.search.value !== search && !this.typingTimer) page.search.value = search;
    this.describe();
    stage.place(scroll);
    stage.draw();
    view.state.scroll = stage.scroll;
  }

  /** Redraws after the selection, the pointer or the scroll position has changed. */
  refresh() {
    this.describe();
    this.stage.draw();
  }

  describe() {
    const { page, view, stage, row, subject } = this;
    const { title, numbers } = row ? { title: row.name.labels[0], numbers: rowNumbers(view, row) } : stage.describe();
    if (page.name.textContent !== title) page.name.textContent = title;
    const offersSource = view.state.panel !== "source" && subject && listingsOf(view, subject.text).length;
    page.numbers.replaceChildren(...spans([...numbers, offersSource && "Press o for its source"]));
    if (!stage.hovered) page.matched.textContent = view.hits ? stage.matchSummary() : view.searchError;
    page.matched.classList.toggle("bad", Boolean(view.searchError));
    this.updateButtons();
    // Long details of a hovered frame lie over the graph, as making room for them would move the frames under the pointer.
    page.details.classList.toggle("passing", Boolean(stage.hovered));
    if (stage.hovered) return;
    page.footer.style.height = "";
    page.footer.style.height = `${page.details.offsetHeight}px`;
  }

  updateButtons() {
    for (const { key, label, pressed, enabled, fits } of this.allCommands) {
      const button = this.page.buttons.get(key);
      if (!button) continue;
      button.hidden = Boolean(fits && !fits(this));
      if (label && button.textContent !== label(this)) button.textContent = label(this);
      if (pressed) button.ariaPressed = String(Boolean(pressed(this)));
      button.disabled = Boolean(enabled && !enabled(this));
    }
  }
}
