// What the reader has chosen, and its form in the URL's fragment.

/**
 * @typedef {object} State
 * @property {string} zoom A key from graph/zoom_key.js.
 * @property {string} calleeZoom The same, for the lower half of the sandwich.
 * @property {string} within The same, in the graph of the other direction. Only the stacks through that frame are shown.
 * @property {string} view `graph` or `chart`.
 * @property {string} reverse The graph starts from what was running.
 * @property {string} search
 * @property {string} ignoreCase
 * @property {string} callers The function whose callers are shown, as a key of data/functions.js.
 * @property {string} sandwich Its callees are shown too.
 * @property {string} hide Such keys, one a line.
 * @property {string} range The seconds that are selected in the timeline, and that the chart shows, as `1.2-1.4`.
 * @property {string} baseline The same, for the range that it is compared with.
 * @property {string} gap The microseconds of a gap that does not end a frame of the chart, as the zoomed one has it.
 * @property {string} collapsed The chart's lanes that have one row, as `0-2`, or `all`.
 * @property {string} scroll In pixels from the root, with a `_` between those of two panes.
 * @property {string} value The name of the one that is shown, in a graph with several.
 * @property {string} colors `package`, or nothing for the palette.
 * @property {string} icicle
 * @property {string} sort
 * @property {string} diffBy
 * @property {string} diffWidth
 * @property {string} finding The number of the one whose frames are lit, from 1.
 * @property {string} source The function whose lines that panel shows.
 * @property {string} panel `table`, `findings`, `source`, `keys` or nothing.
 * @property {string} row The function that is chosen in the table.
 * @property {string} tableSort A column's id, after a `-` for the opposite order.
 */

/** The part of the state that leads from the graph's root to what is shown. */
export const ROOT = { zoom: "", calleeZoom: "", within: "", callers: "", sandwich: "" };

/** What Reset changes, as it is when the whole profile is shown. */
export const HOME = { ...ROOT, hide: "", range: "", baseline: "", gap: "" };

/**
 * The part of the state that Back undoes. The rest are settings.
 * @param {State} state
 * @returns {Partial<State>}
 */
export function placeOf(state) {
  return Object.fromEntries(Object.entries(state).filter(([key]) => key in HOME || ["view", "reverse", "scroll", "row"].includes(key)));
}

/**
 * @param {import("./view.js").Source} profile
 * @returns {State}
 */
export function initialState({ view = "graph", info: { sort, diffBy, diffWidth, inverted, reverse, valueName = "", colors = "" } }) {
  return { ...HOME, view, reverse: reverse ? "1" : "", value: valueName, search: "", ignoreCase: "", icicle: inverted ? "1" : "", sort, diffBy, diffWidth,
    colors, finding: "", source: "", panel: "", tableSort: "", row: "", collapsed: "", scroll: "" };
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
