// The elements of a chart's page.
import { html, spans } from "../page/dom.js";
import { legend } from "../page/page.js";
import { COMMANDS } from "./commands.js";

/**
 * @param {SVGSVGElement} svg
 * @param {import("./app.js").App} app
 */
export function buildPage(svg, app) {
  const { info, lanes } = app;
  const buttons = COMMANDS.filter(({ label }) => label).map((command) => ({
    command,
    // The keys must keep working after a click.
    element: html("button", { title: `${command.help} (${command.key})`, onclick: () => command.run(app), onmousedown: (event) => event.preventDefault() }, command.label ?? ""),
  }));
  const tools = buttons.map(({ element }) => element), finders = tools.splice(-3);
  const keys = COMMANDS.map(({ key, help }) => html("tr", {}, html("td", {}, key.replace(/Arrow|ape$/, "")), html("td", {}, help)));
  const page = {
    buttons,
    search: html("input", { placeholder: "Search (/)", spellcheck: false, ariaLabel: "Search by name or regular expression" }),
    matched: html("span", { className: "matched", role: "status" }),
    ruler: html("canvas", { className: "ruler" }),
    scroller: html("div", { className: "scroller", tabIndex: 0 }, html("div", {}, html("canvas", {}))),
    panel: html("aside", { hidden: true }, html("table", { className: "keys" }, ...keys)),
    name: html("span", { className: "name" }),
    numbers: html("div", { className: "numbers" }),
  };
  const notes = spans([...lanes.caveats, info.leftOut && "The rarest stacks are cut short to keep the file small; raise --detail"]);
  const holder = document.createElementNS(svg.namespaceURI, "foreignObject");
  for (const side of ["width", "height"]) holder.setAttribute(side, "100%");
  holder.append(html("div", { className: "page chart" },
    html("header", {},
      html("div", { className: "bar" }, html("h1", {}, info.title, html("small", {}, info.subtitle)), html("span", { className: "bar tools" }, ...tools),
        html("span", { className: "bar find" }, page.search, ...finders)),
      html("div", { className: "bar about" }, ...spans([info.origin]), legend(info), html("span", { className: "notes" }, ...notes), "\u00a0", page.matched)),
    html("main", {}, html("div", { className: "panes" }, page.ruler, page.scroller), page.panel),
    html("footer", {}, html("div", { className: "details" }, page.numbers, page.name))));
  svg.append(holder);
  return page;
}
