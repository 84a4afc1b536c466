// What the reader has chosen, and its form in the URL's fragment.

/**
 * @typedef {object} State
 * @property {string} zoom A key from graph/zoom_key.js.
 * @property {string} calleeZoom The same, for the lower half of the sandwich.
 * @property {string} search
 * @property {string} ignoreCase
 * @property {string} callers The function whose callers are shown.
 * @property {string} sandwich Its callees are shown too.
 * @property {string} hide Names, one a line.
 * @property {string} range The seconds that a timeline has selected, as `1.2-1.4`.
 * @property {string} baseline The same, for the range that it is compared with.
 * @property {string} value The name of the one that is shown, in a graph with several.
 * @property {string} icicle
 * @property {string} sort
 * @property {string} diffBy
 * @property {string} diffWidth
 * @property {string} finding The number of the one whose frames are lit, from 1.
 * @property {string} source The function whose lines that panel shows.
 * @property {string} panel `table`, `findings`, `source`, `keys` or nothing.
 * @property {string} tableSort A column's id, after a `-` for the opposite order.
 */

/** The part of the state that leads from the graph's root to what is shown. */
export const ROOT = { zoom: "", calleeZoom: "", callers: "", sandwich: "" };

/** The part of the state that Back undoes, as it is when the whole profile is shown. The rest are settings. */
export const HOME = { ...ROOT, hide: "", range: "", baseline: "" };

/** @param {State} state */
export function placeOf({ zoom, calleeZoom, callers, sandwich, hide, range, baseline }) {
  return { zoom, calleeZoom, callers, sandwich, hide, range, baseline };
}

/**
 * @param {import("./data/unpack.js").Description} info
 * @returns {State}
 */
export function initialState({ sort, diffBy, diffWidth, inverted, valueName = "" }) {
  return { ...HOME, value: valueName, search: "", ignoreCase: "", icicle: inverted ? "1" : "", sort, diffBy, diffWidth, finding: "", source: "", panel: "", tableSort: "" };
}

/**
 * @param {State} state
 * @param {State} initial
 */
export function toFragment(state, initial) {
  const changed = Object.entries(state).filter(([key, value]) => value !== initial[/** @type {keyof State} */ (key)]);
  return `#${new URLSearchParams(changed)}`;
}

/**
 * @param {string} fragment
 * @param {State} initial
 * @returns {State}
 */
export function fromFragment(fragment, initial) {
  const given = [...new URLSearchParams(fragment.slice(1))].filter(([key]) => Object.hasOwn(initial, key));
  // Links to graphs of flamegraph.pl carry their search as `?s=`.
  const search = new URLSearchParams(location.search).get("s");
  return { ...initial, ...(search && !fragment ? { search } : {}), ...Object.fromEntries(given) };
}
