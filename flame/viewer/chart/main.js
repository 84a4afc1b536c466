// The script of a flame chart.
import { App } from "../app.js";
import { readerOf } from "../data/unpack.js";
import { listen } from "../input.js";
import { html } from "../page/dom.js";
import { start } from "../start.js";
import { Lanes } from "./lanes.js";
import { ChartStage } from "./stage.js";

start(async (svg, profile, parts) => {
  const lanes = new Lanes(profile.tree, profile.tree.name.map((_, node) => node), await readerOf(parts.lanes ?? ""));
  const chart = (/** @type {App} */ app) => /** @type {ChartStage} */ (app.stage), fits = (/** @type {App} */ app) => app.view.showsLanes;
  /** @type {import("../commands.js").Command[]} */
  const commands = [
    { key: "+", help: "Zoom in, in time", fits, run: (app) => chart(app).zoom(0.5) },
    { key: "-", help: "Zoom out, in time", fits, run: (app) => chart(app).zoom(2) },
    { key: "[", help: "Pan to earlier", fits, run: (app) => chart(app).pan(-0.25) },
    { key: "]", help: "Pan to later", fits, run: (app) => chart(app).pan(0.25) },
    { key: "l", help: "Collapse or open all lanes", fits, run: (app) => app.change({ collapsed: app.view.state.collapsed === "all" ? "" : "all" }) },
  ];
  listen(new App(svg, { ...profile, view: "chart", makeChart: (app) => new ChartStage(app, lanes) }, () => ({ element: html("div", {}), commands, render() {} })), svg);
});
