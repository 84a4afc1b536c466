// The panel with the hot lines of a function, which `flame --source` embeds.
import { functionOf } from "../data/tiers.js";
import { wholeScope } from "./details.js";
import { html } from "./dom.js";

/** @typedef {import("../data/unpack.js").Listing} Listing */
/** @typedef {import("../view.js").View} View */

/**
 * A name can stand for several functions, and a function can have lines in several files.
 * @param {View} view
 * @param {string} text
 */
export function listingsOf({ hotLines, original }, text) {
  return hotLines?.listings.filter(({ names }) => names.some((id) => functionOf(original.tree.names[id]).text === text)) ?? [];
}

/** @param {string[]} labels */
function headings(...labels) {
  return html("thead", {}, html("tr", {}, ...labels.map((label) => html("th", {}, label))));
}

/** @param {Listing} listing */
function tableOf(listing) {
  const hottest = Math.max(...listing.lines.map(([, , total]) => parseFloat(total) || 0));
  const rows = listing.lines.map(([number, self, total, code], at) => {
    const previous = listing.lines[at - 1]?.[0] ?? number;
    const row = html("tr", { className: number > previous + 1 ? "after-gap" : "" },
      ...[self, total, number ? String(number) : "", number ? code : "[no line]"].map((text) => html("td", {}, text)));
    row.style.setProperty("--heat", String(parseFloat(total) / hottest || 0));
    return row;
  });
  const warning = listing.isNewer ? " The file is newer than the build, so its lines may have moved." : "";
  return html("table", { className: "lines" },
    html("caption", {}, html("b", {}, listing.function), `, ${listing.file}: ${listing.self} self, ${listing.total} with children.${warning}`),
    headings("Self", "Children", "Line", ""), html("tbody", {}, ...rows));
}

/**
 * The functions that have source.
 * @param {import("../app.js").App} app
 * @param {Listing[]} listings
 */
function indexOf(app, listings) {
  const rows = listings.filter(({ names }) => names.length).map((listing) => {
    const source = functionOf(app.view.original.tree.names[listing.names[0]]).text;
    const open = html("button", { onclick: () => { app.change({ source }); app.stage.scroller.focus(); } }, listing.function);
    return html("tr", {}, html("td", {}, listing.self), html("td", {}, listing.total), html("td", {}, open, ` ${listing.file}`));
  });
  return html("table", { className: "listings" }, headings("Self", "Children", "Function"), html("tbody", {}, ...rows));
}

/** @param {import("../app.js").App} app */
export function sourcePanel(app) {
  const { view } = app, { hotLines, state: { source } } = view;
  if (!hotLines) return [];
  const listings = listingsOf(view, source);
  const scope = `Shares are of ${wholeScope(view)}, over all of a function's callers.`;
  const limits = `The page has up to ${hotLines.mostLines} hot lines each of up to ${hotLines.mostFunctions} functions: ` +
    `those with ${hotLines.leastPercent}% or more whose files were under --source.`;
  if (listings.length) return [...listings.map(tableOf), html("p", {}, `${scope} ${limits}`)];
  return [html("p", {}, html("b", {}, source && `No source for ${source.slice(0, 80)}. `), `${limits} ${scope}`), indexOf(app, hotLines.listings)];
}
