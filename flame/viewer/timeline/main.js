// The script of a page with times.
import { App } from "../app.js";
import { Lanes } from "../chart/lanes.js";
import { ChartStage } from "../chart/stage.js";
import { readerOf } from "../data/unpack.js";
import { listen } from "../input.js";
import { start } from "../start.js";
import { Cells } from "./cells.js";
import { timeCommands } from "./commands.js";
import { HeatMap } from "./heat_map.js";
import { TimelinePanel } from "./panel.js";
import { narrow } from "./selection.js";

start(async (svg, profile, parts) => {
  // A drag with Shift would otherwise pan the whole image.
  svg.setAttribute("zoomAndPan", "disable");
  const cells = new Cells(parts.timeline ?? "", profile.info);
  cells.readWaits();
  const lanes = parts.lanes ? await readerOf(parts.lanes) : undefined;
  /** @type {import("../view.js").Times} */
  const times = {
    view: parts.view,
    narrow: (state, missing) => narrow(profile, cells, state, missing),
    makeChart: lanes && ((owner) => new ChartStage(owner, new Lanes(profile.tree, cells.nodes, lanes))),
  };
  const app = new App(svg, { ...profile, ...times }, (owner) => {
    const panel = new TimelinePanel(owner, cells, profile, (canvas) => new HeatMap(canvas, cells, profile.info));
    panel.commands.unshift(...timeCommands(cells));
    return panel;
  });
  listen(app, svg);
});
