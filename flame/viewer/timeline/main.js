// The script of a graph with a timeline.
import { App } from "../app.js";
import { listen } from "../input.js";
import { start } from "../start.js";
import { Cells } from "./cells.js";
import { HeatMap } from "./heat_map.js";
import { TimelinePanel } from "./panel.js";
import { narrow } from "./selection.js";

start((svg, profile, parts) => {
  // A drag with Shift would otherwise pan the whole image.
  svg.setAttribute("zoomAndPan", "disable");
  const cells = new Cells(parts.timeline ?? "", profile.info);
  cells.readWaits();
  const app = new App(svg, { ...profile, narrow: (state, missing) => narrow(profile, cells, state, missing) },
    (owner) => new TimelinePanel(owner, cells, profile, (canvas) => new HeatMap(canvas, cells, profile.info)));
  listen(app, svg);
});
