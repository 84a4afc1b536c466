// The panel with the findings of `foldtop --explain`, and the line that leads to it.
import { wholeScope } from "./details.js";
import { html } from "./dom.js";

/** @typedef {import("../app.js").App} App */

/**
 * Lights a finding's frames in place of the search's, or puts them out if they are lit.
 * @param {App} app
 * @param {number} number From 1.
 */
export function chooseFinding(app, number) {
  const finding = app.view.state.finding === String(number) ? "" : String(number);
  app.change({ finding, search: "", panel: "findings", view: "graph" });
  const [widest] = app.view.matches;
  if (widest) app.select(widest);
}

/** @param {import("../view.js").View} view */
export function findingsLabel({ findings, finding }) {
  return `Findings (${findings.length}): ${(finding ?? findings[0]).text}`;
}

/** @param {App} app */
export function findingsPanel(app) {
  const items = app.view.findings.map(({ kind, text, evidence }, at) =>
    html("button", { className: "finding", onclick: () => chooseFinding(app, at + 1) },
      html("kbd", {}, String(at + 1)), html("b", {}, kind), html("span", {}, text), html("small", {}, evidence)));
  return [html("p", {}, `Findings are of ${wholeScope(app.view)}, whatever is zoomed, hidden or selected. Choose one to light its frames.`), ...items];
}

/** @param {App} app */
export function markChosenFinding({ page, view }) {
  page.panel.querySelectorAll(".finding").forEach((button, at) => (button.ariaPressed = String(view.findings[at] === view.finding)));
}
