// What the reader has chosen, and its form in the URL's fragment.

/**
 * @typedef {object} State
 * @property {string} zoom A frame's depth, position and name, so that a link into a regenerated graph cannot mislead.
 * @property {string} search
 * @property {string} ignoreCase
 * @property {string} callers
 * @property {string} hide Names, one a line.
 * @property {string} icicle
 * @property {string} sort
 * @property {string} diffBy
 * @property {string} diffWidth
 */

/**
 * @param {import("./viewer_data.js").Description} info
 * @returns {State}
 */
export function initialState({ sort, diffBy, diffWidth, inverted }) {
  return { zoom: "", search: "", ignoreCase: "", callers: "", hide: "", icicle: inverted ? "1" : "", sort, diffBy, diffWidth };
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
