// Colours by package, from what flame/svg/color_data.h describes.
import { cssColor } from "../data/unpack.js";

/** @typedef {import("../data/unpack.js").Name} Name */
/** @typedef {{ packages?: [string, number][], packageOf?: string, colors?: string }} PackageData */
/** @typedef {{ info: import("../data/unpack.js").Description & PackageData, state: object, source: { tree: { names: Name[] } } }} Shown */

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
  const legend = packageLegend(view), { names } = view.source.tree;
  if (!legend) return undefined;
  if (!known.has(names)) {
    const colors = legend.map(([, color]) => cssColor(color));
    const colorAt = (/** @type {number} */ id) => colors[Number(view.info.packageOf?.[id])] ?? colors[colors.length - 1];
    known.set(names, new Map(names.flatMap((own, id) => [[own.untiered ?? own, colorAt(id)], [own, colorAt(id)]])));
  }
  return known.get(names)?.get(name);
}
