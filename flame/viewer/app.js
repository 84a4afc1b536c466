// Ties the state, the picture and the page together.
import { Picture } from "./canvas.js";
import { buildPage, commandsFor, keyTable } from "./page.js";
import { functionTable, matchSummary, notesOf, numbersOf } from "./panels.js";
import { fromFragment, initialState, toFragment } from "./state.js";
import { View, zoomKey } from "./view.js";

/** @typedef {import("./tree.js").Frame} Frame */
/** @typedef {import("./state.js").State} State */

export class App {
  /**
   * @param {SVGSVGElement} svg
   * @param {import("./viewer_data.js").Profile} profile
   */
  constructor(svg, profile) {
    this.ownsPage = svg.parentNode === document;
    this.initial = initialState(profile.info);
    this.commands = commandsFor(profile.info);
    this.view = new View(profile, fromFragment(location.hash, this.initial));
    this.page = buildPage(svg, profile.info, (key) => this.press(key));
    this.picture = new Picture(this.page.scroller, this.view, `${svg.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`);
    /** @type {Frame | null} */
    this.selected = null;
    /** @type {Frame | null} */
    this.hovered = null;
    /** @type {Partial<State>[]} */
    this.history = [];
    /** @type {"" | "table" | "keys"} */
    this.panel = "";
    this.render(true);
  }

  /** The frame that the details describe. */
  get shown() {
    return this.hovered ?? this.selected ?? this.view.zoom;
  }

  /** The frame that a command acts on, or null if that would be the root. */
  get subject() {
    return this.shown === this.view.base ? null : this.shown;
  }

  get canGoBack() {
    return Boolean(this.panel || this.history.length || this.view.state.search || this.view.zoom !== this.view.profile.root);
  }

  /** @param {string} key */
  press(key) {
    const command = this.commands.find((candidate) => candidate.key === key);
    if (command && (!command.enabled || command.enabled(this))) command.run(this);
    return Boolean(command);
  }

  /** @param {Partial<State>} changes */
  change(changes) {
    const { zoom, root, state } = this.view;
    const hidesInZoom = changes.hide && !("zoom" in changes);
    this.view.update({ ...state, ...changes, ...(hidesInZoom ? { zoom: "" } : {}) });
    if (hidesInZoom) this.view.update({ ...this.view.state, zoom: zoomKey(counterpart(zoom, this.view.root)) });
    if (this.view.root !== root || this.view.zoom !== zoom || this.selected?.layout !== root.layout) this.selected = null;
    this.hovered = null;
    this.render(this.view.zoom !== zoom || "icicle" in changes);
    const fragment = toFragment(this.view.state, this.initial);
    if (this.ownsPage && fragment !== (location.hash || "#")) location.replace(fragment);
  }

  /**
   * Applies a change that Esc can undo.
   * @param {Partial<State>} changes
   */
  navigate(changes) {
    const { zoom, callers, hide, sort, diffWidth } = this.view.state;
    this.history.push({ zoom, callers, hide, sort, diffWidth });
    this.change(changes);
  }

  back() {
    const { state, zoom } = this.view;
    if (this.panel) this.togglePanel(this.panel);
    else if (this.history.length) this.change(this.history.pop() ?? {});
    else if (zoom.parent) this.change({ zoom: zoomKey(zoom.parent) });
    else this.change(state.callers ? { callers: "" } : state.hide ? { hide: "" } : { search: "" });
  }

  /** @param {Frame | null} frame */
  zoomTo(frame) {
    if (frame && frame !== this.view.zoom) this.navigate({ zoom: zoomKey(frame) });
    this.select(frame);
  }

  /** @param {Frame | null | undefined} frame */
  select(frame) {
    if (!frame) return;
    this.selected = frame;
    this.hovered = null;
    if ((frame.depth + 1) * this.picture.row > this.picture.height) this.picture.measure(frame);
    this.picture.reveal(frame);
    this.refresh();
  }

  /** @param {Frame | null} frame */
  hover(frame) {
    if (frame === this.hovered) return;
    this.hovered = frame;
    this.picture.canvas.style.cursor = frame ? "pointer" : "";
    this.refresh();
  }

  /** @param {"table" | "keys"} panel */
  togglePanel(panel) {
    this.panel = this.panel === panel ? "" : panel;
    this.render(false);
  }

  /** @param {boolean} showZoom */
  render(showZoom) {
    const { page, view } = this;
    const pick = (/** @type {string} */ text) => this.change({ search: `^${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$` });
    page.panel.hidden = !this.panel;
    page.panel.replaceChildren(!this.panel ? "" : this.panel === "table" ? functionTable(view, pick) : keyTable(view.info));
    page.notes.replaceChildren(...notesOf(view));
    if (page.search.value !== view.state.search) page.search.value = view.state.search;
    this.describe();
    this.picture.measure(this.selected);
    if (showZoom) this.picture.reveal(view.zoom, true);
    this.picture.draw([this.selected]);
  }

  /** Redraws after the selection, the pointer or the scroll position has changed. */
  refresh() {
    this.describe();
    this.picture.draw([this.selected, this.hovered]);
  }

  describe() {
    const { page, view } = this;
    if (page.name.textContent !== this.shown.name.text) page.name.textContent = this.shown.name.text;
    page.numbers.replaceChildren(...numbersOf(view, this.shown));
    page.matched.textContent = matchSummary(view, this.selected);
    page.matched.classList.toggle("bad", Boolean(view.searchError));
    for (const { key, label, pressed, enabled } of this.commands) {
      const button = page.buttons.get(key);
      if (!button) continue;
      if (label) button.textContent = label(this);
      if (pressed) button.ariaPressed = String(Boolean(pressed(this)));
      button.disabled = Boolean(enabled && !enabled(this));
    }
  }
}

/**
 * The frame of another tree that has the same callers, as far as that tree has them.
 * @param {Frame} frame
 * @param {Frame} root
 */
function counterpart(frame, root) {
  const names = [];
  for (let caller = frame; caller.parent; caller = caller.parent) names.push(caller.name);
  return names.reduceRight((found, name) => found.children.find((child) => child.name === name) ?? found, root);
}
