// Draws the rows that are in sight, so the cost follows the window's size and not the profile's.
import { MATCH_COLOR, colorNumber, colorOf, faded, inkOn } from "./colors.js";
import { deepestUnder, descend, pathTo, walk } from "./frame.js";
import { holdsMatch } from "./matches.js";

/** @typedef {import("./frame.js").Frame} Frame */
/** @typedef {import("../view.js").View} View */

const MARGIN = 10;
const THINNEST = 0.25;
const LABEL_INDENT = 3;
const MARK_WIDTH = 2;
const EDGE_MARK_HEIGHT = 4;
export const TYPICAL_NAME = "std::vector<Node>::push_back parseSourceFile do_syscall_64";

/**
 * @param {string[]} labels
 * @param {number} room In characters.
 */
export function fitLabel(labels, room) {
  return labels.find((label) => label.length <= room) ?? `${labels[labels.length - 1].slice(0, room - 1)}\u2026`;
}

export class Picture {
  /**
   * @param {HTMLElement} scroller Holds a sheet as large as the graph, which holds the canvas.
   * @param {View} view
   * @param {number} position Of its pane in the view.
   * @param {string} font
   */
  constructor(scroller, view, position, font) {
    this.scroller = scroller;
    this.sheet = /** @type {HTMLElement} */ (scroller.firstElementChild);
    this.canvas = /** @type {HTMLCanvasElement} */ (this.sheet.firstElementChild);
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.view = view;
    this.position = position;
    this.font = font;
    this.letterWidth = 0;
    this.row = view.info.rowHeight;
    this.height = 0;
    this.scale = 1;
    this.least = 0;
    /** How far the view is scrolled from the sheet's lower edge. */
    this.fromBottom = 0;
    /** The scroll position of the last drawing. */
    this.drawnAt = [0, 0];
  }

  /** Whether the scroller has changed its size since it was measured. */
  get isStale() {
    return this.canvas.clientWidth !== this.scroller.clientWidth || this.canvas.clientHeight !== this.scroller.clientHeight;
  }

  get hasScrolled() {
    return this.drawnAt[0] !== this.scroller.scrollTop || this.drawnAt[1] !== this.scroller.scrollLeft;
  }

  /** How far the view is scrolled from the root. */
  get scroll() {
    const { scrollTop, clientHeight } = this.scroller;
    return Math.max(Math.round(this.isIcicle ? scrollTop : this.height - scrollTop - clientHeight), 0);
  }

  set scroll(distance) {
    this.scroller.scrollTop = this.isIcicle ? distance : this.height - distance - this.scroller.clientHeight;
  }

  get pane() {
    return this.view.panes[this.position];
  }

  /** The second pane grows away from the first, so that their roots meet. */
  get isIcicle() {
    return this.view.panes.length > 1 ? this.position > 0 : Boolean(this.view.state.icicle);
  }

  /** @param {number} depth */
  top(depth) {
    return this.isIcicle ? depth * this.row : this.height - (depth + 1) * this.row;
  }

  /**
   * A frame's left edge and width on the sheet. The zoom's callers span all of it.
   * @param {Frame} frame
   */
  extent(frame) {
    const { zoom, span } = this.pane;
    return frame.depth <= zoom.depth ? [MARGIN, span * this.scale] : [MARGIN + (frame.x - zoom.x) * this.scale, frame.width * this.scale];
  }

  /**
   * Sizes the scrolled sheet, and keeps the scroll position's distance from the root.
   * @param {Frame | null} selected
   */
  measure(selected) {
    const { info } = this.view, { zoom, span } = this.pane;
    // A scroll bar takes width, which changes the depth, so a second round settles both.
    for (let round = 0, last = 0; round < 2; round++) {
      const width = info.width || this.scroller.clientWidth;
      if (width === last) break;
      last = width;
      this.scale = Math.max(width - 2 * MARGIN, 1) / (span || 1);
      this.least = Math.max(info.minWidthIsPercent ? (span * info.minWidth) / 100 : info.minWidth / this.scale, THINNEST / this.scale);
      const depth = Math.max(deepestUnder(zoom, this.least), selected?.growth === zoom.growth ? selected.depth : 0);
      this.height = Math.max((depth + 1) * this.row + 2, this.scroller.clientHeight);
      this.canvas.style.cssText = "width:0;height:0";
      this.sheet.style.cssText = `height:${this.height}px;width:${info.width ? `${width}px` : "auto"}`;
    }
    const { clientWidth, clientHeight } = this.scroller;
    this.canvas.style.cssText = `width:${clientWidth}px;height:${clientHeight}px`;
    this.canvas.width = clientWidth * devicePixelRatio;
    this.canvas.height = clientHeight * devicePixelRatio;
    if (!this.isIcicle) this.scroller.scrollTop = this.height - clientHeight - this.fromBottom;
  }

  /**
   * Scrolls a frame into sight. With `lead`, puts it near the root's side, to show what it calls.
   * @param {Frame} frame
   * @param {boolean} [lead]
   */
  reveal(frame, lead) {
    const { clientHeight, scrollTop } = this.scroller;
    const highest = this.top(frame.depth) - 2 * this.row;
    const lowest = this.top(frame.depth) + 3 * this.row - clientHeight;
    this.scroller.scrollTop = lead ? (this.isIcicle ? highest : lowest) : Math.max(lowest, Math.min(highest, scrollTop));
  }

  /**
   * The frame at a point of the canvas.
   * @param {number} x
   * @param {number} y
   */
  frameAt(x, y) {
    const down = y + this.scroller.scrollTop;
    const depth = Math.floor((this.isIcicle ? down : this.height - down) / this.row);
    const offset = (x + this.scroller.scrollLeft - MARGIN) / this.scale;
    const at = this.pane.zoom.x + offset;
    /** @type {Frame | null | undefined} */
    let frame = offset >= 0 && offset < this.pane.span ? this.pane.zoom : null;
    while (frame && frame.depth > depth) frame = frame.parent;
    const found = frame && descend(frame, depth, at);
    return found && found.width >= this.least ? found : null;
  }

  /**
   * @param {Frame} frame
   * @param {string} color
   */
  drawFrame(frame, color) {
    const { context } = this;
    const [x, width] = this.extent(frame);
    const y = this.top(frame.depth);
    // Read back, any colour has the form #rrggbb.
    context.fillStyle = color;
    if (frame.depth < this.pane.zoom.depth) context.fillStyle = faded(String(context.fillStyle));
    context.fillRect(x, y, width > 3 ? width - 0.5 : width, Math.max(this.row - 1, 1));
    const room = Math.floor((width - 2 * LABEL_INDENT) / this.letterWidth);
    if (room < 3) return;
    const label = fitLabel(frame.name.labels, room), widest = width - 2 * LABEL_INDENT;
    context.fillStyle = inkOn(String(context.fillStyle));
    context.fillText(label, x + LABEL_INDENT, y + this.row / 2, widest);
    if (frame.name.link) context.fillRect(x + LABEL_INDENT, y + this.row - 3, Math.min(context.measureText(label).width, widest), 1);
  }

  /**
   * Marks the matches that are too thin to see, and along the far edge those that are scrolled out of sight.
   * @param {number} last The depth of the last row that is wholly in sight.
   */
  markMatches(last) {
    const { context, scroller, view: { hits } } = this;
    if (!hits) return;
    const edge = scroller.scrollTop + (this.isIcicle ? scroller.clientHeight - EDGE_MARK_HEIGHT : 0);
    const least = Math.max(this.least, MARK_WIDTH / this.scale);
    context.fillStyle = MATCH_COLOR;
    walk(this.pane.zoom, (frame) => {
      if (!frame.width || !holdsMatch(hits, frame)) return false;
      const isThin = frame.width < least, isBeyond = frame.depth > last;
      if (!isThin && !(isBeyond && hits.has(frame))) return true;
      const [x, width] = this.extent(frame);
      context.fillRect(x, isBeyond ? edge : this.top(frame.depth), Math.max(width, MARK_WIDTH), isBeyond ? EDGE_MARK_HEIGHT : this.row - 1);
      return false;
    });
  }

  /** @param {(Frame | null)[]} outlined */
  draw(outlined) {
    const { context, view, pane, scroller } = this;
    const style = getComputedStyle(scroller);
    const neutral = colorNumber(style.getPropertyValue("--neutral").trim());
    const { scrollTop, scrollLeft, clientHeight } = scroller;
    // A browser scrolls by itself when the scroller grows, and that must not move the root.
    if (!this.isStale) this.fromBottom = Math.max(this.height - scrollTop - clientHeight, 0);
    this.drawnAt = [scrollTop, scrollLeft];
    context.resetTransform();
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.translate(-scrollLeft, -scrollTop);
    context.font = this.font;
    context.textBaseline = "middle";
    this.letterWidth ||= context.measureText(TYPICAL_NAME).width / TYPICAL_NAME.length;
    const first = Math.floor(this.scroll / this.row), last = Math.floor((this.scroll + clientHeight) / this.row);
    const draw = (/** @type {Frame} */ frame) => this.drawFrame(frame, colorOf(view, pane, frame, neutral));
    pathTo(pane.zoom).slice(Math.max(first, 0), pane.zoom.depth).forEach(draw);
    walk(pane.zoom, (frame) => {
      if (frame !== pane.zoom && frame.width < this.least) return false;
      if (frame.depth >= first) draw(frame);
      return frame.depth < last;
    });
    this.markMatches(last - 1);
    context.strokeStyle = style.color;
    context.lineWidth = 1.5;
    for (const frame of outlined) {
      if (frame?.growth !== pane.root.growth) continue;
      const [x, width] = this.extent(frame);
      context.strokeRect(x, this.top(frame.depth), Math.max(width - 0.5, 1), this.row - 1);
    }
  }
}
