// Colours by package, from what flame/svg/color_data.h describes.
import { cssColor } from "../data/unpack.js";

/** @typedef {import("../data/unpack.js").Name} Name */
/** @typedef {{ packages?: [string, number][], packageColors?: number[], colors?: string }} PackageData */
/** @typedef {{ info: import("../data/unpack.js").Description & PackageData, state: object, source: { tree: { names: Name[] } } }} Shown */

const NO_PACKAGE = "#c8c8c8";

/** @type {WeakMap<Name[], Map<Name, string>>} */
const known = new WeakMap();

/**
 * The legend of packages while they give the colours. In a differential the change does.
 * @param {Shown} view
 */
export function packageLegend({ info, state }) {
  return !info.differential && ("colors" in state ? state : info).colors === "package" ? info.packages : undefined;
}

/**
 * Nothing unless packages give the colours.
 * @param {Shown} view
 * @param {Name} name
 */
export function packageColor(view, name) {
  const { names } = view.source.tree, { packageColors = [] } = view.info;
  if (!packageLegend(view)) return undefined;
  if (!known.has(names)) known.set(names, new Map(packageColors.map((color, id) => [names[id], cssColor(color)])));
  return known.get(names)?.get(name) ?? NO_PACKAGE;
}
