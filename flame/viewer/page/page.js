// The elements of the page.
import { html, spans } from "./dom.js";
import { cssColor } from "../data/name.js";

/** @typedef {import("../data/unpack.js").Description} Description */
/** @typedef {import("../commands.js").Command} Command */

/**
 * A part of the page, under the toolbar, that only some graphs have.
 * @typedef {object} Addition
 * @property {HTMLElement} element
 * @property {HTMLElement} [tools] Gets the buttons of its commands.
 * @property {Command[]} commands
 * @property {() => void} render
 */

/**
 * Adds a scroller to the stage. It holds a sheet as large as all that can be scrolled to, which holds a canvas.
 * @param {{ stage: HTMLElement }} page
 */
export function addScroller({ stage }) {
  return stage.appendChild(html("div", { className: "scroller", tabIndex: 0 }, html("div", {}, html("canvas", {}))));
}

/** @param {Command[]} commands */
export function keyTable(commands) {
  const rows = commands.filter(({ help }) => help).map(({ key, help }) =>
    html("tr", {}, html("td", {}, key.replace("Arrow", "").replace("Escape", "Esc")), html("td", {}, help)));
  return html("table", { className: "keys" }, ...rows);
}

/**
 * What was doubtful in the input. The first line is in sight, and a click shows the others.
 * @param {Description} info
 */
function doubts(info) {
  const [first, ...rest] = info.doubts.split("\n").filter(Boolean);
  if (!first) return "";
  const summary = html("summary", { onmousedown: (event) => event.preventDefault() }, rest.length ? html("b", {}, `1 of ${rest.length + 1}. `) : "", first);
  return html("details", { className: "doubts" }, summary, ...rest.map((line) => html("p", {}, line)));
}

/**
 * @param {Description} info
 * @param {[string, number][]} colors
 */
export function legend(info, colors = info.legend) {
  const entries = colors.map(([label, color], position) => {
    const swatch = html("i", {});
    swatch.style.background = info.differential && position === 1 ? "var(--neutral)" : cssColor(color);
    return html("span", {}, swatch, label);
  });
  return html("span", { className: "legend" }, ...entries);
}

/**
 * @param {SVGSVGElement} svg
 * @param {Description} info
 * @param {Command[]} commands
 * @param {(key: string) => void} press
 * @param {Addition} [addition]
 */
export function buildPage(svg, info, commands, press, addition) {
  /** @type {Map<string, HTMLButtonElement>} */
  const buttons = new Map();
  const button = (/** @type {string} */ key, label = "", className = "") => {
    const title = `${[...commands, ...(addition?.commands ?? [])].find((command) => command.key === key)?.help} (${key})`;
    const made = html("button", { title, className, onclick: () => press(key) }, label);
    // The keys must keep working after a click.
    made.onmousedown = (event) => event.preventDefault();
    buttons.set(key, made);
    return made;
  };
  const page = {
    buttons,
    findings: commands.some(({ key }) => key === "!") ? button("!", "", "findings") : null,
    title: new Text(info.title),
    search: html("input", { placeholder: "Search (/)", spellcheck: false, ariaLabel: "Search by name or regular expression" }),
    matched: html("span", { className: "matched", role: "status" }),
    legend: html("span", {}),
    notes: html("span", { className: "notes" }),
    stage: html("div", { className: "panes" }),
    panel: html("aside", { hidden: true }),
    menu: html("div", { className: "menu", role: "menu", hidden: true }),
    toast: html("div", { className: "toast", role: "status" }),
    footer: html("footer", {}),
    details: html("div", { className: "details" }),
    name: html("span", { className: "name" }),
    numbers: html("div", { className: "numbers" }),
  };
  const buttonsOf = (/** @type {Command[]} */ list) => list.filter((command) => command.label).map((command) => button(command.key));
  const tools = buttonsOf(commands);
  addition?.tools?.append(...buttonsOf(addition.commands));
  const holder = document.createElementNS(svg.namespaceURI, "foreignObject");
  holder.setAttribute("width", "100%");
  holder.setAttribute("height", "100%");
  page.details.append(button("y", "Copy", "copy"), page.numbers, html("span", { className: "kind" }, `${info.nameType} `), page.name);
  page.footer.append(page.details);
  holder.append(html("div", { className: "page" },
    html("header", {},
      html("div", { className: "bar" }, html("h1", {}, page.title, html("small", {}, info.subtitle)), html("span", { className: "bar tools" }, ...tools),
        html("span", { className: "bar find" }, page.search, button("a", "Aa"), button("N", "\u2039"), button("n", "\u203a"))),
      addition?.element ?? "",
      html("div", { className: "bar about" }, ...spans([info.origin]), page.legend, page.notes, page.findings ?? "", "\u00a0", page.matched),
      doubts(info)),
    html("main", {}, page.stage, page.panel),
    page.footer, page.menu, page.toast));
  svg.append(holder);
  return page;
}
