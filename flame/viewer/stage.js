// The graph in the shell: its pictures, the frames that are selected and pointed at, and the moves between them.
import { functionAt } from "./data/functions.js";
import { Picture } from "./graph/canvas.js";
import { pathTo, walk } from "./graph/frame.js";
import { zoomKey } from "./graph/zoom_key.js";
import { matchSummary, numbersOf } from "./page/details.js";
import { followLink, openMenu } from "./page/menu.js";
import { addScroller } from "./page/page.js";
import { ZOOMS } from "./view.js";

/** @typedef {import("./graph/frame.js").Frame} Frame */

export class GraphStage {
  /** @type {Frame | null} */
  selected = null;
  /** @type {Frame | null} */
  hovered = null;
  /** @type {{ picture: Picture, x: number, y: number } | null} Where the pointer rests, until a key or a click chooses a frame. */
  pointer = null;
  /** @type {unknown[]} What was last placed. With any other, the zoom is scrolled into sight. */
  placed = [];
  hasMoved = true;

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.view = app.view;
    this.allPictures = [0, 1].map((position) => new Picture(addScroller(app.page), app.view, position, app.font));
    for (const picture of this.allPictures) this.listen(picture);
  }

  /** The pictures that are in use. */
  get pictures() {
    return this.allPictures.slice(0, this.view.panes.length);
  }

  /** The picture that the keys move in. */
  get picture() {
    return this.allPictures[this.selected ? this.view.panes.indexOf(this.view.paneOf(this.selected)) : 0];
  }

  get scroller() {
    return this.picture.scroller;
  }

  /** The frame that the details describe. */
  get shown() {
    return this.hovered ?? this.selected ?? this.view.panes[0].zoom;
  }

  get name() {
    return this.shown.name;
  }

  get subject() {
    const { name, nodes, growth: { source: { tree } } } = this.shown;
    return name === tree.names.at(-1) ? null : functionAt(tree, nodes[0]);
  }

  get scroll() {
    const isAtRest = this.pictures.every(({ scroll, pane, height, scroller }) => !scroll && (!pane.zoom.parent || height <= scroller.clientHeight));
    return isAtRest ? "" : this.pictures.map(({ scroll }) => scroll).join("_");
  }

  get isStale() {
    return this.pictures.some((picture) => picture.isStale);
  }

  /** @param {boolean} isShown */
  follow(isShown) {
    const { panes, state } = this.view, zooms = panes.map((pane) => pane.zoom);
    const placed = [zooms[0], zooms[1], panes[0].root.layout, state.icicle, isShown], same = placed.map((part, at) => part === this.placed[at]);
    if (same.slice(0, 3).includes(false)) this.selected = zooms.find((zoom) => zoom === this.selected) ?? null;
    this.hasMoved = same.includes(false);
    this.placed = placed;
    this.allPictures.forEach(({ scroller }, position) => (scroller.hidden = !isShown || position >= panes.length));
  }

  /** @param {string} [scroll] */
  place(scroll) {
    for (const picture of this.pictures) {
      picture.measure(this.selected);
      if (scroll) picture.scroll = Number(scroll.split("_")[picture.position]) || 0;
      else if (this.hasMoved) picture.reveal(picture.pane.zoom, true);
    }
  }

  reveal() {
    const { picture, selected } = this;
    if (!selected) return;
    if (this.isStale || (selected.depth + 1) * picture.row > picture.height) for (const each of this.pictures) each.measure(selected);
    picture.reveal(selected);
  }

  draw() {
    for (const picture of this.pictures) picture.draw([this.selected, this.hovered]);
  }

  dropPointer() {
    this.hovered = this.pointer = null;
  }

  describe() {
    return { title: this.name.labels[0], numbers: numbersOf(this.view, this.shown) };
  }

  matchSummary() {
    return matchSummary(this.view, this.selected);
  }

  /** @param {number} step */
  stepThroughMatches(step) {
    const { matches } = this.view, at = this.selected ? matches.indexOf(this.selected) : -1;
    this.app.select(matches.at(at < 0 ? Math.min(step, 0) : (at + step) % matches.length));
  }

  /**
   * Selects the caller or the widest callee.
   * @param {number} step Down the page.
   */
  moveVertically(step) {
    const { selected, picture: { pane: { zoom }, position, isIcicle } } = this;
    if (!selected) this.app.select(zoom);
    else if (step < 0 === isIcicle) this.app.select(selected.parent ?? this.view.panes[1 - position]?.root);
    else if (selected.depth < zoom.depth) this.app.select(pathTo(zoom)[selected.depth + 1]);
    else this.app.select([...selected.children].sort((a, b) => b.width - a.width).find((child) => child.width));
  }

  /**
   * Selects the nearest frame that is drawn at the same depth, to one side.
   * @param {number} step
   */
  moveSideways(step) {
    const { selected, picture: { pane: { zoom }, least } } = this;
    if (!selected || selected.depth <= zoom.depth) return;
    /** @type {Frame[]} */
    const row = [];
    walk(zoom, (frame) => (frame === selected || frame.width >= least) && (frame.depth < selected.depth || !row.push(frame)));
    if (row.includes(selected)) this.app.select(row[row.indexOf(selected) + step]);
  }

  /** @param {Frame | null} frame */
  zoomToSelected(frame = this.selected) {
    if (!frame) return;
    const { app, view } = this, pane = view.paneOf(frame);
    if (frame === pane.zoom) return app.select(frame);
    this.selected = frame;
    this.dropPointer();
    app.navigate({ [ZOOMS[view.panes.indexOf(pane)]]: zoomKey(frame), ...(view.state.panel === "source" && { source: this.subject?.text ?? "" }) });
  }

  /** Finds the frame under the pointer, and returns whether it is another than before. */
  findHovered() {
    const { pointer, hovered } = this;
    this.hovered = pointer && pointer.picture.frameAt(pointer.x, pointer.y);
    if (pointer) pointer.picture.canvas.style.cursor = this.hovered ? "pointer" : "";
    return this.hovered !== hovered;
  }

  /** @param {Picture} picture */
  listen(picture) {
    const { app } = this, { canvas, scroller } = picture;
    const point = (/** @type {GraphStage["pointer"]} */ pointer) => {
      this.pointer = app.page.menu.hidden ? pointer : null;
      if (this.findHovered()) app.refresh();
    };
    let closedMenu = false;
    canvas.onmousemove = (event) => point({ picture, x: event.offsetX, y: event.offsetY });
    canvas.onmouseleave = () => point(null);
    canvas.onmousedown = () => void (closedMenu = !app.page.menu.hidden);
    canvas.onclick = (event) => {
      // The first click of a double click has put another frame under the second.
      if (event.detail > 1 || closedMenu) return;
      const frame = picture.frameAt(event.offsetX, event.offsetY);
      if (frame?.name.link && !event.ctrlKey && !event.metaKey) followLink(frame.name);
      else this.zoomToSelected(frame);
    };
    canvas.oncontextmenu = (event) => openMenu(app, picture.frameAt(event.offsetX, event.offsetY), event);
    scroller.onscroll = () => {
      app.scrolled();
      if (this.findHovered() || picture.hasScrolled) app.refresh();
    };
  }
}
