// Ties the state, the pictures and the page together.
import { COMMANDS, commandsFor } from "./commands.js";
import { functionOf } from "./data/tiers.js";
import { Picture } from "./graph/canvas.js";
import { counterpart, zoomKey } from "./graph/zoom_key.js";
import { matchSummary, notesOf, numbersOf } from "./page/details.js";
import { spans } from "./page/dom.js";
import { findingsLabel, findingsPanel, markChosenFinding } from "./page/findings.js";
import { buildPage, keyTable, legend } from "./page/page.js";
import { listingsOf, sourcePanel } from "./page/source.js";
import { Table } from "./page/table.js";
import { HOME, ROOT, initialState } from "./state.js";
import { Trail } from "./trail.js";
import { View, ZOOMS } from "./view.js";

/** @typedef {import("./graph/frame.js").Frame} Frame */
/** @typedef {import("./state.js").State} State */
/** @typedef {import("./page/page.js").Addition} Addition */

const TOAST_MILLISECONDS = 2000;

export class App {
  /**
   * @param {SVGSVGElement} svg
   * @param {import("./view.js").Source} profile
   * @param {(app: App) => Addition} [makeAddition]
   */
  constructor(svg, profile, makeAddition) {
    const font = `${svg.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`;
    this.addition = makeAddition?.(this);
    const own = [...COMMANDS, ...commandsFor(profile)];
    this.allCommands = [...own, ...(this.addition?.commands ?? [])];
    this.trail = new Trail(svg, initialState(profile.info), (changes) => this.change(changes));
    this.view = new View(profile, this.trail.linkedState);
    this.page = buildPage(svg, profile.info, profile.narrow ? own : this.commands, (key) => this.press(key), this.addition);
    this.allPictures = this.page.scrollers.map((scroller, position) => new Picture(scroller, this.view, position, font));
    this.table = new Table(this.page.panel, this.view, (changes) => this.change(changes));
    /** @type {Frame | null} */
    this.selected = null;
    /** @type {Frame | null} */
    this.hovered = null;
    /**
     * Where the pointer rests on a picture, until a key or a click chooses a frame.
     * @type {{ picture: Picture, x: number, y: number } | null}
     */
    this.pointer = null;
    this.toastTimer = 0;
    /** What the panel was last filled with. While that stays, so do its focus and its scroll position. */
    this.panelShows = "";
    this.render(true);
  }

  /** The commands that fit what is shown. A timeline can make a differential of a plain graph. */
  get commands() {
    return this.allCommands.filter((command) => !command.differential || this.view.info.differential);
  }

  /** The pictures that are in use. */
  get pictures() {
    return this.allPictures.slice(0, this.view.panes.length);
  }

  /** The picture that the keys move in. */
  get picture() {
    return this.allPictures[this.selected ? this.view.panes.indexOf(this.view.paneOf(this.selected)) : 0];
  }

  /** The frame that the details describe. */
  get shown() {
    return this.hovered ?? this.selected ?? this.view.panes[0].zoom;
  }

  /** The function that a command acts on, or null if that would be the root of the profile. */
  get subject() {
    const name = (this.hovered ? null : this.table.focusedName) ?? this.shown.name;
    return name === this.view.source.tree.names.at(-1) ? null : functionOf(name);
  }

  /** @param {string} key */
  press(key) {
    const command = this.commands.find((candidate) => candidate.key === key);
    if (command && (!command.enabled || command.enabled(this))) command.run(this);
    return Boolean(command);
  }

  /**
   * @param {Partial<State>} changes
   * @param {State} [left] The state to which Back is to return.
   * @param {Frame} [zoomed] The frame to select, if the change zooms to it.
   */
  change(changes, left, zoomed) {
    const { view } = this, zooms = view.panes.map((pane) => pane.zoom), { layout } = zooms[0];
    view.update({ ...view.state, ...changes });
    const moved = view.panes.some((pane, position) => pane.zoom !== zooms[position]) || layout !== view.panes[0].root.layout;
    if (moved) this.selected = zoomed ?? null;
    if (zoomed) Object.assign(view.state, this.sourceFollowing(zoomed));
    this.hovered = this.pointer = null;
    this.trail.record(view.state, left);
    this.render(moved || "icicle" in changes);
  }

  /**
   * The change that keeps an open source panel on the selected frame, if one is needed.
   * @param {Frame} frame
   */
  sourceFollowing(frame) {
    const { state, source: { tree } } = this.view, source = frame.name === tree.names.at(-1) ? "" : functionOf(frame.name).text;
    return state.panel === "source" && state.source !== source ? { source } : null;
  }

  /**
   * Applies a change that Back can undo.
   * @param {Partial<State>} changes
   */
  navigate(changes) {
    this.change(changes, this.view.state);
  }

  /** A place that was reached by a link has none before it, so Back leads to the whole profile. */
  back() {
    if (this.trail.length > 0) this.trail.back();
    else if (!this.trail.pendingSteps) this.change(HOME);
  }

  /**
   * Hides a function, and stays as near to the zoom as the new tree allows.
   * @param {string} text
   */
  hide(text) {
    const { view } = this, left = view.state, zooms = view.panes.map((pane) => pane.zoom);
    view.update({ ...left, ...(text === left.callers ? ROOT : {}), zoom: "", calleeZoom: "", hide: `${left.hide}${left.hide && "\n"}${text}` });
    const kept = text === left.callers ? [] : view.panes.map((pane, position) => [ZOOMS[position], zoomKey(counterpart(zooms[position], pane.root))]);
    this.selected = null;
    this.change(Object.fromEntries(kept), left);
  }

  /** @param {Frame | null} frame */
  zoomTo(frame) {
    if (!frame) return;
    const pane = this.view.paneOf(frame);
    if (frame === pane.zoom) this.select(frame);
    else this.change({ [ZOOMS[this.view.panes.indexOf(pane)]]: zoomKey(frame) }, this.view.state, frame);
  }

  /** @param {Frame | null | undefined} frame */
  select(frame) {
    if (!frame) return;
    this.selected = frame;
    this.hovered = this.pointer = null;
    const { picture } = this;
    if ((frame.depth + 1) * picture.row > picture.height) picture.measure(frame);
    picture.reveal(frame);
    const changes = this.sourceFollowing(frame);
    if (changes) this.change(changes);
    else this.refresh();
  }

  /** Finds the frame under the pointer, and returns whether it is another than before. */
  findHovered() {
    const { pointer, hovered } = this;
    this.hovered = pointer && pointer.picture.frameAt(pointer.x, pointer.y);
    if (pointer) pointer.picture.canvas.style.cursor = this.hovered ? "pointer" : "";
    return this.hovered !== hovered;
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

  renderPanel() {
    const { page, view } = this, { panel, source } = view.state, shows = panel === "source" ? `${panel} ${source}` : panel;
    if (panel === "table") this.table.show();
    else if (panel === "keys") page.panel.replaceChildren(keyTable(this.commands));
    else if (shows !== this.panelShows) page.panel.replaceChildren(...(panel === "source" ? sourcePanel(this) : panel === "findings" && page.findings ? findingsPanel(this) : []));
    page.panel.hidden = !page.panel.firstChild;
    page.panel.className = panel === "findings" ? "narrow" : "";
    if (shows !== this.panelShows) page.panel.scrollTo(0, 0);
    this.panelShows = shows;
    markChosenFinding(this);
  }

  /** @param {boolean} showZoom */
  render(showZoom) {
    const { page, view } = this, { search } = view.state;
    this.renderPanel();
    page.findings?.replaceChildren(findingsLabel(view));
    page.scrollers[1].hidden = view.panes.length < 2;
    page.legend.replaceChildren(legend(view.info));
    this.addition?.render();
    page.notes.replaceChildren(...notesOf(view));
    if (page.search.value !== search) page.search.value = search;
    this.describe();
    for (const picture of this.pictures) {
      picture.measure(this.selected);
      if (showZoom) picture.reveal(picture.pane.zoom, true);
      picture.draw([this.selected, this.hovered]);
    }
  }

  /** Redraws after the selection, the pointer or the scroll position has changed. */
  refresh() {
    this.describe();
    for (const picture of this.pictures) picture.draw([this.selected, this.hovered]);
  }

  describe() {
    const { page, view } = this;
    if (page.name.textContent !== this.shown.name.labels[0]) page.name.textContent = this.shown.name.labels[0];
    const offersSource = view.state.panel !== "source" && listingsOf(view, functionOf(this.shown.name).text).length;
    page.numbers.replaceChildren(...numbersOf(view, this.shown), ...spans([offersSource && "Press o for its source"]));
    if (!this.hovered) page.matched.textContent = matchSummary(view, this.selected);
    page.matched.classList.toggle("bad", Boolean(view.searchError));
    this.updateButtons();
    // Long details of a hovered frame lie over the graph, as making room for them would move the frames under the pointer.
    page.details.classList.toggle("passing", Boolean(this.hovered));
    if (this.hovered) return;
    page.footer.style.height = "";
    page.footer.style.height = `${page.details.offsetHeight}px`;
  }

  updateButtons() {
    for (const { key, label, pressed, enabled, differential } of this.allCommands) {
      const button = this.page.buttons.get(key);
      if (!button) continue;
      button.hidden = Boolean(differential) && !this.view.info.differential;
      if (label) button.textContent = label(this);
      if (pressed) button.ariaPressed = String(Boolean(pressed(this)));
      button.disabled = Boolean(enabled && !enabled(this));
    }
  }
}
