// The places that Back returns to, and the link to the present state.
// A graph that is the whole page keeps them in the browser's history, so that there is only one Back.
import { fromFragment, placeOf, toFragment } from "./state.js";

/** @typedef {import("./state.js").State} State */

/** Browsers refuse to change the address many times a second. */
const LINK_MILLISECONDS = 150;

export class Trail {
  /**
   * @param {SVGSVGElement} svg
   * @param {State} initial
   * @param {(changes: Partial<State>) => void} arrive Called when Back, Forward or a new link leads somewhere.
   */
  constructor(svg, initial, arrive) {
    this.svg = svg;
    this.initial = initial;
    this.arrive = arrive;
    this.ownsAddress = svg.parentNode === document && location.protocol !== "data:";
    // A frame shares its history with the page around it, where going back could undo something else.
    this.ownsHistory = this.ownsAddress && top === self;
    /** @type {Partial<State>[]} */
    this.places = [];
    /** The browser goes back in its own time, one step after another. */
    this.pendingSteps = 0;
    this.timer = 0;
    if (this.ownsAddress) addEventListener("popstate", () => this.follow());
  }

  /** How many times Back can be used. */
  get length() {
    return this.ownsHistory ? (history.state?.steps ?? 0) - this.pendingSteps : this.places.length;
  }

  get linkedState() {
    return fromFragment(this.ownsAddress ? location.hash : "", this.initial);
  }

  /**
   * Puts a state in the address.
   * @param {State} state
   * @param {State} [left] The state to which Back is to return, if this is a new place.
   */
  record(state, left) {
    clearTimeout(this.timer);
    if (left) this.record(left);
    const address = toFragment(state, this.initial), steps = history.state?.steps ?? 0;
    if (left && !this.ownsHistory) this.places.push(placeOf(left));
    if (left && this.ownsHistory) {
      if (!history.state) history.replaceState({ steps }, "");
      history.pushState({ steps: steps + 1 }, "", address);
    } else if (this.ownsAddress && address !== (location.hash || "#")) {
      history.replaceState({ steps }, "", address);
    }
  }

  /**
   * The same for one of many small steps.
   * @param {State} state
   */
  recordSoon(state) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.record(state), LINK_MILLISECONDS);
  }

  back() {
    if (!this.ownsHistory) return this.arrive(this.places.pop() ?? {});
    this.svg.ariaBusy = "true";
    if (!this.pendingSteps++) history.back();
  }

  follow() {
    this.pendingSteps = Math.max(this.pendingSteps - 1, 0);
    // Back and Forward keep the settings, such as the search. A link that was typed brings its own.
    this.arrive(history.state ? placeOf(this.linkedState) : this.linkedState);
    if (this.pendingSteps) history.back();
    else this.svg.ariaBusy = null;
  }
}
