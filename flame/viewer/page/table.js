// The table of functions: those in the zoom, or the direct callers and callees of one.
import { onlyStacks } from "../data/call_tree.js";
import { functionsUnder } from "../data/functions.js";
import { exactSearch } from "../data/search.js";
import { stacksThrough } from "../graph/frame.js";
import { plainColumns } from "./columns.js";
import { differentialColumns } from "./differential.js";
import { html } from "./dom.js";
import { counted } from "./numbers.js";

/** @typedef {import("../data/functions.js").FunctionSum} FunctionSum */
/** @typedef {import("./columns.js").Column} Column */

const MOST_ROWS = 200;
const LONGEST_FULL_NAME = 60;
const ROW_STEPS = new Map([["ArrowDown", 1], ["ArrowUp", -1], ["PageDown", 20], ["PageUp", -20], ["End", Infinity], ["Home", -Infinity]]);

export class Table {
  /**
   * @param {HTMLElement} panel
   * @param {import("../view.js").View} view
   * @param {(changes: Partial<import("../state.js").State>) => void} change
   */
  constructor(panel, view, change) {
    this.panel = panel;
    this.view = view;
    this.change = change;
    /** @type {Map<HTMLElement, FunctionSum>} */
    this.rows = new Map();
    /**
     * What the rows were made from. While it stays the same, so do they, and with them the focus and the scroll position.
     * @type {unknown[]}
     */
    this.madeFrom = [];
  }

  /** The function of the row that has the focus. */
  get focused() {
    return this.rows.get(/** @type {HTMLElement} */ (document.activeElement));
  }

  /** The function of the state's row. The sandwich's two tables may both have it. */
  get chosen() {
    const { panel, row } = this.view.state;
    return (panel === "table" && row && [this.focused, ...this.rows.values()].find((sum) => sum?.key === row)) || null;
  }

  markChosen() {
    const { chosen } = this;
    for (const [row, sum] of this.rows) {
      if (sum === chosen && !row.ariaSelected) row.scrollIntoView({ block: "nearest" });
      row.ariaSelected = sum === chosen ? "true" : null;
    }
  }

  show() {
    const { panes, state } = this.view;
    const madeFrom = [panes, panes[0].neighbours ?? panes[0].zoom, state.diffBy, state.tableSort];
    if (this.panel.querySelector(".functions") && madeFrom.every((part, i) => part === this.madeFrom[i])) return;
    this.madeFrom = madeFrom;
    const headings = () => [...this.panel.querySelectorAll("button")];
    const focused = headings().findIndex((heading) => heading === document.activeElement);
    this.rows.clear();
    this.panel.replaceChildren(...panes.map((pane) => this.tableOf(pane)));
    const [firstRow] = this.rows.keys();
    if (firstRow) firstRow.tabIndex = 0;
    headings()[focused]?.focus();
  }

  /** @param {import("../graph/pane.js").Pane} pane */
  tableOf(pane) {
    const { info, state, totals } = this.view, { zoom, neighbours, relation, root, source } = pane;
    const isZoomed = !neighbours && this.view.isZoomed(pane), byTotal = state.diffBy === "total" || Boolean(neighbours);
    const columns = info.differential
      ? differentialColumns(info, isZoomed ? zoom : totals, byTotal)
      : plainColumns(info, isZoomed ? zoom.after : this.view.whole);
    const usual = info.differential ? (info.leftOut ? "after" : "change") : neighbours ? "total" : "self";
    const column = columns.find(({ id }) => id === state.tableSort.replace("-", "")) ?? columns.find(({ id }) => id === usual) ?? columns[0];
    const direction = state.tableSort === `-${column.id}` ? -1 : 1;
    const under = () => (zoom.growth.isTurned ? functionsUnder(zoom.parent ? onlyStacks(source, stacksThrough(zoom)) : source, [0]) : functionsUnder(source, zoom.nodes));
    const sums = (neighbours?.sums ?? under()).filter((sum) => sum.after + sum.before);
    sums.sort((a, b) => direction * (column.key(b) - column.key(a)) || b.after - a.after || (a.name.text < b.name.text ? -1 : 1));
    const caption = [
      neighbours && `Direct ${relation} of ${root.name.labels[1]}.`,
      `${info.differential ? (byTotal ? "Total amounts, and shares" : "Self amounts, and shares") : "Shares"} of ${isZoomed ? "the zoom" : this.view.scope}${info.differential ? " on each side; pt is percentage points" : ""}.`,
      sums.length > MOST_ROWS && `The first ${MOST_ROWS} of ${counted(sums.length, "functions")}.`,
    ];
    return html("table", { className: info.differential ? "functions compared" : "functions" },
      html("caption", {}, caption.filter(Boolean).join(" ")),
      html("thead", {}, html("tr", {}, ...columns.map((each) => this.headingOf(each, each === column ? direction : 0)), html("th", {}, "Function"))),
      html("tbody", {}, ...sums.slice(0, MOST_ROWS).map((sum) => this.rowOf(sum, columns))));
  }

  /**
   * @param {Column} column
   * @param {number} direction 0 if the table is not sorted by it.
   */
  headingOf({ id, label, wide }, direction) {
    const button = label && html("button", { onclick: () => this.change({ tableSort: direction > 0 ? `-${id}` : id }) }, label);
    return html("th", { className: wide ? "wide" : "", ariaSort: direction ? (direction > 0 ? "descending" : "ascending") : null }, button);
  }

  /**
   * @param {FunctionSum} sum
   * @param {Column[]} columns
   */
  rowOf(sum, columns) {
    const { text, labels } = sum.name;
    const row = html("tr", { title: text, tabIndex: -1, onfocus: () => this.change({ row: sum.key }),
      onclick: () => this.change({ search: exactSearch(text), row: sum.key }) },
      ...columns.map(({ cell, wide }) => html("td", { className: wide ? "wide" : "" }, cell(sum))),
      html("td", {}, labels[text.length > LONGEST_FULL_NAME ? 1 : 0], sum.isKernel ? " [k]" : ""));
    this.rows.set(row, sum);
    return row;
  }

  /**
   * Moves the focus by some rows, or into the table.
   * @param {number} count
   */
  step(count) {
    const rows = [...this.rows.keys()], at = rows.findIndex((row) => row.ariaSelected);
    rows[Math.max(Math.min(at + count, rows.length - 1), 0)]?.focus();
  }

  /**
   * Returns whether the key was one for the row that has the focus.
   * @param {string} key
   */
  handleKey(key) {
    const { focused } = this, count = ROW_STEPS.get(key);
    if (!focused || (!count && key !== "Enter")) return false;
    if (count) this.step(count);
    else this.change({ search: exactSearch(focused.text) });
    return true;
  }
}
